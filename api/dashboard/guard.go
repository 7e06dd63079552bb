package dashboard

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/api/dashboard/session"
	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/operator/refusal"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxForm leaves room for the simulator's evidence once it is percent-encoded.
	maxForm = 512 << 10
)

// guard gives a page its security headers, refuses forged requests, and shows errors as HTML.
func (d *dashboard) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, contentPolicy)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		// URLs hold report ids, which are capabilities.
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		header.Set(echo.HeaderCacheControl, "no-store")
		err := d.readForm(c)
		if err == nil {
			err = next(c)
		}
		// Leaving a page cuts its requests short, and the server logs no cancellation.
		if gone := c.Request().Context().Err(); err == nil || gone != nil {
			return gone
		}
		return showError(c, err)
	}
}

func (d *dashboard) readForm(c echo.Context) error {
	r := c.Request()
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	// Behind a proxy that rewrites Host, only the public URL says which origin is ours.
	public, err := url.Parse(d.Config.Get().Env.PublicURL)
	ours := err == nil && r.Header.Get(echo.HeaderOrigin) == public.Scheme+"://"+public.Host
	if !ours && new(http.CrossOriginProtection).Check(r) != nil {
		return refusal.Forbidden("this request came from another site")
	}
	if strings.HasPrefix(c.Path(), TemporalPath) {
		// Its bodies are JSON, which it reads itself.
		return nil
	}
	body, err := httpx.ReadBody(c, maxForm)
	if err != nil {
		return err
	}
	if r.PostForm, err = url.ParseQuery(string(body)); err != nil {
		return refusal.Invalid("the form cannot be read")
	}
	return nil
}

// signedIn is guard for pages that need a session. Signing in comes back to the page that was asked for.
func (d *dashboard) signedIn(next handler) echo.HandlerFunc {
	return d.guard(func(c echo.Context) error {
		who, err := d.principal(c)
		switch {
		case err == nil:
			return next(c, who)
		case !errors.Is(err, auth.ErrUnauthorized) && !errors.Is(err, session.ErrNoRole):
			return err
		case isFragment(c):
			return httpx.Unauthorized("You are signed out. Reload the page to sign in again.")
		case c.Request().RequestURI == "/":
			return c.Redirect(http.StatusSeeOther, "/login")
		}
		return c.Redirect(http.StatusSeeOther, link("/login", "next", c.Request().URL.RequestURI()))
	})
}

func (d *dashboard) principal(c echo.Context) (auth.Principal, error) {
	secret := d.cookie(c, sessionCookie)
	if secret == "" {
		return auth.Principal{}, auth.ErrUnauthorized
	}
	return d.Sessions.Principal(c.Request().Context(), secret)
}

// isFragment reports whether the answer goes into a page that is already shown.
func isFragment(c echo.Context) bool {
	path := c.Path()
	return path == "/live" || strings.HasPrefix(path, "/parts/") || strings.HasPrefix(path, "/commands") || strings.HasPrefix(path, "/simulator/") ||
		strings.HasPrefix(c.Request().URL.Path, TemporalPath+"/api/")
}

// withErrorPage shows a page to a browser that asks for an unknown URL. Programs still get JSON.
func (d *dashboard) withErrorPage(next echo.HTTPErrorHandler) echo.HTTPErrorHandler {
	notFound := d.guard(func(echo.Context) error { return refusal.NotFound("page") })
	return func(err error, c echo.Context) {
		isBrowser := strings.Contains(c.Request().Header.Get(echo.HeaderAccept), echo.MIMETextHTML)
		if isBrowser && errors.Is(err, echo.ErrNotFound) {
			err = notFound(c)
		}
		if err != nil {
			next(err, c)
		}
	}
}

func showError(c echo.Context, err error) error {
	answer := httpx.AnswerFor(err)
	if answer == nil {
		slog.Error("page failed", "route", c.Path(), "error", err)
		answer = httpx.NewError(http.StatusInternalServerError, "internal", "Earshot could not do that. Its log has the cause.")
	}
	if isFragment(c) {
		return render(c, answer.Status, failure(sentence(answer.Message)))
	}
	return render(c, answer.Status, errorPage(answer.Status, sentence(answer.Message)))
}
