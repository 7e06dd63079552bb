// Package agent serves the feedback protocol's six endpoints, the list of known issues, and their OpenAPI description.
package agent

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/customer"
	"earshot/internal/intake/protocol"
)

type handlers struct {
	intake *intake.Service
	tokens *auth.Service
	cfg    *config.Live
	key    customer.Signer
}

// Register adds the protocol's routes.
func Register(e *echo.Echo, service *intake.Service, tokens *auth.Service, cfg *config.Live, key customer.Signer) {
	h := &handlers{intake: service, tokens: tokens, cfg: cfg, key: key}
	read, write := []string{http.MethodGet, http.MethodHead}, []string{http.MethodPost}
	for _, route := range []struct {
		methods []string
		path    string
		handle  echo.HandlerFunc
	}{
		{read, protocol.DiscoveryPath, h.discovery},
		{read, protocol.PolicyPath, h.policy},
		{read, protocol.KnownIssuesPath, h.knownIssues},
		{write, protocol.ObservationsPath, h.submitObservation},
		{write, protocol.FeedbackPath, h.submitFeedback},
		{write, protocol.AttachmentsPath, h.attach},
		{read, protocol.ReceiptPath, h.receipt},
	} {
		path := strings.Replace(route.path, "{id}", ":id", 1)
		for _, spelling := range []string{path, path + "/"} {
			e.Match(route.methods, spelling, route.handle, allowAnyOrigin, translateErrors)
			e.OPTIONS(spelling, preflight(route.methods), allowAnyOrigin)
		}
	}
	e.Match(read, protocol.OpenAPIPath, serveOpenAPI)
}

// allowAnyOrigin is safe here because no cookie counts. It does not depend on the request, so caches need no Vary.
func allowAnyOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderAccessControlAllowOrigin, "*")
		header.Set(echo.HeaderAccessControlExposeHeaders, "ETag, Location, Retry-After")
		return next(c)
	}
}

func preflight(methods []string) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderAccessControlAllowMethods, strings.Join(methods, ", "))
		// Browsers do not count Authorization under the wildcard.
		header.Set(echo.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, Idempotency-Key, If-None-Match, *")
		header.Set(echo.HeaderAccessControlMaxAge, "86400")
		return c.NoContent(http.StatusNoContent)
	}
}

func translateErrors(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := next(c)
		if limited, ok := errors.AsType[*intake.RateLimitError](err); ok {
			return httpx.RateLimited(err.Error(), limited.RetryAfter)
		}
		switch {
		case errors.Is(err, intake.ErrNotFound):
			return httpx.NotFound(err.Error())
		case errors.Is(err, intake.ErrConflict):
			return httpx.Conflict(err.Error())
		case errors.Is(err, intake.ErrTokenRequired), errors.Is(err, auth.ErrUnauthorized):
			return httpx.Unauthorized(err.Error())
		case errors.Is(err, intake.ErrUnavailable):
			return httpx.Unavailable(err.Error())
		}
		return err
	}
}

// customerHeader names the customer for whom an API's server reports.
const customerHeader = "Earshot-Customer"

// caller returns who is counted for a request, and the workspace to which its token confines it.
// A wrong token is an error. The source is empty for a service token that names no customer.
func (h *handlers) caller(r *http.Request) (source domain.Source, origin string, err error) {
	cfg := h.cfg.Get()
	token, offered := httpx.Bearer(r)
	if !offered {
		return httpx.Source(r, cfg, h.key), "", nil
	}
	if !auth.IsService(token) {
		agent, err := httpx.TokenHolder(r.Context(), h.tokens.Agent, token)
		return domain.TokenSource(agent.ID), agent.Workspace, err
	}
	server, err := httpx.TokenHolder(r.Context(), h.tokens.Server, token)
	id := strings.TrimSpace(cmp.Or(r.Header.Get(customerHeader), r.Header.Get(cfg.SourceHeader)))
	if err != nil || id == "" {
		return "", "", err
	}
	return customer.Stored(domain.CustomerSource(id), cfg.Redact.Patterns, h.key), server.Workspace, nil
}

// The two documents ignore tokens: an API's own domain redirects here, and its clients may carry its token along.
func (h *handlers) discovery(c echo.Context) error {
	cfg := h.cfg.Get()
	return c.JSON(http.StatusOK, newDiscovery(cfg, cfg.BudgetOf(httpx.Source(c.Request(), cfg, h.key))))
}

func (h *handlers) policy(c echo.Context) error {
	cfg := h.cfg.Get()
	return c.JSON(http.StatusOK, newPolicy(cfg, cfg.BudgetOf(httpx.Source(c.Request(), cfg, h.key))))
}
