package dashboard

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/api/dashboard/session"
	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/domain"
)

const (
	attemptLife      = 10 * time.Minute
	maxProviderError = 500
)

type loginForm struct {
	// Code is a one-time link's. Showing the page does not spend it, since chat programs fetch links to preview them.
	Code  string
	Next  string
	OIDC  bool
	Error string
}

func (d *dashboard) showLogin(c echo.Context) error {
	form := loginForm{Code: c.QueryParam("code"), Next: localPath(c.QueryParam("next"))}
	if _, err := d.principal(c); err == nil && form.Code == "" {
		return c.Redirect(http.StatusSeeOther, form.Next)
	}
	return d.renderLogin(c, http.StatusOK, form)
}

func (d *dashboard) renderLogin(c echo.Context, status int, form loginForm) error {
	form.OIDC = d.Config.Get().Env.OIDC.Issuer != ""
	return render(c, status, loginPage(form))
}

func (d *dashboard) login(c echo.Context) error {
	ctx, form := c.Request().Context(), c.Request().PostForm
	start, secret, refused := d.Sessions.WithToken, form.Get("token"), "That is not an operator's token, or it has been revoked."
	if form.Has("code") {
		start, secret, refused = d.Sessions.WithLink, form.Get("code"), "That link has been used or has expired. Run “earshot login” for another."
	}
	started, err := start(ctx, secret)
	if errors.Is(err, auth.ErrUnauthorized) {
		return d.renderLogin(c, http.StatusUnauthorized, loginForm{Next: localPath(form.Get("next")), Error: refused})
	}
	if err != nil {
		return err
	}
	return d.enter(c, started, form.Get("next"))
}

// enter replaces whatever session the browser had.
func (d *dashboard) enter(c echo.Context, started session.Session, next string) error {
	if err := d.Sessions.End(c.Request().Context(), d.cookie(c, sessionCookie)); err != nil {
		return err
	}
	d.setCookie(c, sessionCookie, started.Secret, started.ExpiresAt)
	return c.Redirect(http.StatusSeeOther, localPath(next))
}

func (d *dashboard) logout(c echo.Context) error {
	if err := d.Sessions.End(c.Request().Context(), d.cookie(c, sessionCookie)); err != nil {
		return err
	}
	d.clearCookie(c, sessionCookie)
	return c.Redirect(http.StatusSeeOther, "/login")
}

func (d *dashboard) beginOIDC(c echo.Context) error {
	if d.Config.Get().Env.OIDC.Issuer == "" {
		return httpx.NotFound("Single sign-on is not set up.")
	}
	next := localPath(c.QueryParam("next"))
	attempt, page, err := d.Sessions.Begin(c.Request().Context())
	if err != nil {
		return d.providerFailed(c, next, err)
	}
	d.setCookie(c, attemptCookie, string(attempt)+":"+url.QueryEscape(next), time.Now().Add(attemptLife))
	return c.Redirect(http.StatusSeeOther, page)
}

func (d *dashboard) finishOIDC(c echo.Context) error {
	attempt, escaped, _ := strings.Cut(d.cookie(c, attemptCookie), ":")
	next, _ := url.QueryUnescape(escaped) // It is empty when it cannot be read.
	refuse := func(status int, why string) error {
		return d.renderLogin(c, status, loginForm{Next: localPath(next), Error: why})
	}
	d.clearCookie(c, attemptCookie)
	// Without the state, anyone could make a link that puts their words on this page.
	if code := c.QueryParam("error"); code != "" && session.Attempt(attempt).Matches(c.QueryParam("state")) {
		said := domain.Shorten(cmp.Or(c.QueryParam("error_description"), code), maxProviderError)
		return refuse(http.StatusUnauthorized, "The identity provider did not sign you in. It said: "+said)
	}
	ctx := c.Request().Context()
	identity, err := d.Sessions.Finish(ctx, session.Attempt(attempt), c.QueryParam("state"), c.QueryParam("code"))
	if errors.Is(err, session.ErrOtherAttempt) {
		return refuse(http.StatusUnauthorized, "That sign-in has expired, or began in another browser. Try again.")
	}
	if err != nil {
		return d.providerFailed(c, localPath(next), err)
	}
	started, err := d.Sessions.WithIdentity(ctx, identity)
	if errors.Is(err, session.ErrNoRole) {
		return refuse(http.StatusForbidden, identity.WhyNoRole())
	}
	if err != nil {
		return err
	}
	return d.enter(c, started, next)
}

func (d *dashboard) providerFailed(c echo.Context, next string, err error) error {
	slog.Warn("OpenID Connect sign-in failed", "error", err)
	return d.renderLogin(c, http.StatusBadGateway, loginForm{Next: next, Error: "Single sign-on failed. Earshot's log has the cause."})
}

// mintLink takes no cookie, so it needs no guard against forgery.
func (d *dashboard) mintLink(c echo.Context) error {
	token, _ := httpx.Bearer(c.Request())
	page, err := d.Sessions.Link(c.Request().Context(), token)
	if errors.Is(err, auth.ErrUnauthorized) {
		return httpx.Unauthorized("Send an operator's token as Authorization: Bearer.")
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return c.JSON(http.StatusOK, map[string]map[string]string{"data": {"url": page}})
}

// localPath keeps a "next" parameter from leading to another site. Browsers read "\" as "/", and skip tabs and line ends.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
