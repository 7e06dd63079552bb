package dashboard

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	sessionCookie = "session"
	attemptCookie = "attempt"
)

func (d *dashboard) isHTTPS() bool { return strings.HasPrefix(d.Config.Get().Env.PublicURL, "https:") }

func (d *dashboard) cookieName(kind string) string {
	name := "earshot_" + kind + "_" + d.installation
	if d.isHTTPS() {
		// Browsers let no sibling domain set a cookie with this prefix.
		return "__Host-" + name
	}
	return name
}

func (d *dashboard) cookie(c echo.Context, kind string) string {
	cookie, err := c.Cookie(d.cookieName(kind))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie is Lax, not Strict, so that a link from Slack or GitHub arrives signed in.
func (d *dashboard) setCookie(c echo.Context, kind, value string, until time.Time) {
	c.SetCookie(&http.Cookie{
		Name: d.cookieName(kind), Value: value, Path: "/", Expires: until,
		HttpOnly: true, Secure: d.isHTTPS(), SameSite: http.SameSiteLaxMode,
	})
}

func (d *dashboard) clearCookie(c echo.Context, kind string) {
	d.setCookie(c, kind, "", time.Unix(0, 0))
}
