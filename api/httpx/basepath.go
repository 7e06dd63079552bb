package httpx

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

type basePathKey struct{}

// ServeUnder makes the server answer under the path of its public URL, if that has one. Handlers go on thinking
// that they are at the root: the path is taken off each request, and put on each Location. A request without
// the path is served too, since a proxy may have taken it off, and probes never had it.
func ServeUnder(e *echo.Echo, publicURL string) {
	public, err := url.Parse(publicURL)
	if err != nil || public.Path == "" {
		return
	}
	base := public.EscapedPath()
	e.Pre(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			r = r.WithContext(context.WithValue(r.Context(), basePathKey{}, base))
			if inner, ok := withoutBase(r.URL, base); ok && hasRoute(e, r.Method, inner.Path) {
				// Echo routes by the request that it was first given, which shares this URL.
				*r.URL = *inner
				r.RequestURI = inner.RequestURI()
			}
			c.SetRequest(r)
			header := c.Response().Header()
			c.Response().Before(func() {
				if to := header.Get(echo.HeaderLocation); strings.HasPrefix(to, "/") && !strings.HasPrefix(to, "//") {
					header.Set(echo.HeaderLocation, base+to)
				}
			})
			return next(c)
		}
	})
}

// BasePath is what a browser must put before Earshot's own paths. It is empty, or has no trailing slash.
func BasePath(r *http.Request) string {
	base, _ := r.Context().Value(basePathKey{}).(string)
	return base
}

func withoutBase(u *url.URL, base string) (*url.URL, bool) {
	rest, found := strings.CutPrefix(u.RequestURI(), base)
	if rest == "" || rest[0] == '?' {
		rest = "/" + rest
	}
	inner, err := url.ParseRequestURI(rest)
	return inner, found && err == nil && rest[0] == '/'
}

// hasRoute keeps a base such as /api from being taken off twice, once by the proxy and once here.
func hasRoute(e *echo.Echo, method, path string) bool {
	probe := e.NewContext(nil, nil)
	e.Router().Find(method, path, probe)
	return probe.Path() == path || len(probe.ParamValues()) > 0
}
