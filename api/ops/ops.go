// Package ops serves the operator API, and the part of it that MCP offers.
// One table of routes gives both the handlers and their OpenAPI description.
package ops

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

const principalKey = "operator"

// API holds the services that the routes are a thin front on.
type API struct {
	Auth     *auth.Service
	Queries  *query.Service
	Commands *command.Service
	Doctor   *doctor.Service
}

// route is one operation. The services check its role; here it is only described.
type route struct {
	method, path, summary string
	role                  domain.Role
	// params are the names that its query may hold.
	params []string
	// spec is set when its body is a command, which with bulk also holds ids.
	spec *command.Spec
	bulk bool
	// data is the type of its answer's data, or with list of each item.
	data reflect.Type
	list bool
	// handle returns the whole body of the answer.
	handle func(request) (any, error)
}

// request is a call whose token and query have been checked.
type request struct {
	echo.Context
	who    auth.Principal
	filter query.Filter
}

// markdown is an answer that is served as it is.
type markdown string

const markdownType = "text/markdown"

type item[T any] struct {
	Data T `json:"data"`
}

// Register adds the routes. Everything under /ops, known or not, needs an operator's token.
func (a *API) Register(e *echo.Echo) {
	all := e.Group("/ops", a.authenticate)
	all.Match([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, "/mcp", a.serveMCP())
	v1 := all.Group(strings.TrimPrefix(domain.OperatorAPIPath, "/ops"))
	routes := slices.Concat(a.readRoutes(), a.commandRoutes())
	for _, r := range routes {
		v1.Add(r.method, strings.ReplaceAll(r.path, "{id}", ":id"), r.serve)
	}
	v1.GET("/openapi.json", serveDescription(routes))
}

func (a *API) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		c.Response().Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
		who, err := httpx.Operator(c.Request(), a.Auth, "This one is missing, unknown or revoked.")
		if err != nil {
			return err
		}
		c.Set(principalKey, who)
		return next(c)
	}
}

func (r route) serve(c echo.Context) error {
	// A misspelt filter that was ignored would pass the whole list off as the filtered one.
	for name := range c.QueryParams() {
		if !slices.Contains(r.params, name) {
			return unknown("parameter", name, r.params)
		}
	}
	filter, err := query.ParseFilter(c.QueryParams(), time.Now().UTC())
	if err != nil {
		return err
	}
	who, _ := c.Get(principalKey).(auth.Principal)
	body, err := r.handle(request{Context: c, who: who, filter: filter})
	if err != nil {
		return err
	}
	if text, ok := body.(markdown); ok {
		return c.Blob(http.StatusOK, markdownType+"; charset=utf-8", []byte(text))
	}
	if isPending(body) {
		return c.JSON(http.StatusAccepted, body)
	}
	return c.JSON(http.StatusOK, body)
}

func unknown(kind, name string, known []string) error {
	const longestName = 64
	if len(known) == 0 {
		known = []string{"none"}
	}
	return refusal.Invalid("unknown %s %q: this request takes %s", kind, domain.Shorten(name, longestName), strings.Join(known, ", "))
}
