package httpx_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"

	"earshot/api/httpx"
)

func TestAPathInThePublicURLIsHonouredWhetherOrNotTheProxyTakesItOff(t *testing.T) {
	for _, base := range []string{"/earshot", "/tools/ear%20shot", "/api", "/api/v1", "/ap"} {
		e := echo.New()
		httpx.ServeUnder(e, "https://example.com"+base)
		echoPath := func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, c.Request().URL.RequestURI()) }
		e.GET("/", echoPath)
		e.GET("/api/v1/receipts/:id", echoPath)
		e.GET("/away", func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, "https://example.org/in") })
		for asked, want := range map[string]string{
			base + "/api/v1/receipts/a%2Fb?wait=1": base + "/api/v1/receipts/a%2Fb?wait=1",
			"/api/v1/receipts/r1":                  base + "/api/v1/receipts/r1",
			base + "?q=x":                          base + "/?q=x",
			base + "/":                             base + "/",
			base + "/away":                         "https://example.org/in",
		} {
			answer := httptest.NewRecorder()
			e.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://example.com"+asked, nil))
			assert.Equal(t, want, answer.Header().Get("Location"), "%s under %s", asked, base)
		}
	}
}
