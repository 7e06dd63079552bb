package mcp

import (
	"encoding/hex"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/api/mcp/feedback"
	"earshot/api/mcp/session"
	"earshot/internal/auth"
	"earshot/internal/domain"
)

// TokenHeader carries an Earshot token when Authorization is taken by the caller's own credential for the upstream.
const TokenHeader = "X-Earshot-Token"

// clientRequest is a request, and who made it.
type clientRequest struct {
	// request has lost all that was meant for Earshot alone, and so is safe to pass on.
	request *http.Request
	// reply is the response's headers.
	reply  http.Header
	caller feedback.Caller
	// workspace is the one to which its token is confined, if any.
	workspace string
	// hasCredential means that it brought a credential for the upstream.
	hasCredential bool
}

// guard keeps web pages out. The SDK's own checks do not serve: one refuses every request through a proxy on the same
// machine, and the other trusts any Origin that equals Host, as it does after DNS rebinding.
func (g *Gateway) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		public, err := url.Parse(g.deps.Config.Get().Env.PublicURL)
		if err != nil {
			return err
		}
		host := (&url.URL{Host: r.Host}).Hostname()
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if local != nil && local.IP.IsLoopback() && !isLoopback(host) && !strings.EqualFold(host, public.Hostname()) {
			return httpx.Forbidden("This Host is not Earshot's. Behind a proxy, set EARSHOT_PUBLIC_URL to the address that clients use.")
		}
		if origin := r.Header.Get(echo.HeaderOrigin); origin != "" &&
			!strings.EqualFold(origin, public.Scheme+"://"+public.Host) && (!isLoopback(host) || origin != "http://"+r.Host) {
			return httpx.Forbidden("Pages of another origin may not call MCP endpoints.")
		}
		// An upstream's reply is served from the dashboard's origin, so no browser may run it.
		c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "sandbox; default-src 'none'")
		return next(c)
	}
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// identify finds who is calling. The headers are those that may hold the caller's credential for an upstream.
// With none, there is no upstream, and any bearer token is meant for Earshot.
func (g *Gateway) identify(c echo.Context, credentialHeaders []string) (*clientRequest, error) {
	cfg, r := g.deps.Config.Get(), c.Request()
	in := &clientRequest{request: r.Clone(r.Context()), reply: c.Response().Header()}
	token, credential := g.takeToken(in.request.Header, credentialHeaders)
	in.hasCredential = credential != ""
	in.request.Header.Del(echo.HeaderCookie)
	in.request.Header.Del(cfg.SourceHeader)
	current := session.Parse(r.Header.Get(session.Header))
	in.caller = feedback.Caller{Source: httpx.Source(r, cfg, g.deps.DB), Agent: current.Agent}
	switch {
	case token != "":
		agent, err := httpx.TokenHolder(r.Context(), g.deps.Tokens.Agent, token)
		if errors.Is(err, auth.ErrUnauthorized) {
			return nil, httpx.Unauthorized("The Earshot token is unknown, revoked, or not an agent's.")
		}
		if err != nil {
			return nil, err
		}
		if agent.Workspace != domain.AllWorkspaces {
			in.workspace = agent.Workspace
		}
		in.caller.Source = domain.TokenSource(agent.ID)
		in.caller.ID = string(in.caller.Source)
	case current.Nonce != "":
		in.caller.ID = g.hashed("session", current.Nonce)
	case credential != "":
		in.caller.ID = g.hashed("credential", credential)
	default:
		in.caller.ID = string(in.caller.Source)
	}
	return in, nil
}

// takeToken removes every Earshot token from the headers. It returns one, and the credentials that are left.
func (g *Gateway) takeToken(header http.Header, credentialHeaders []string) (token, credential string) {
	names := credentialHeaders
	if len(names) == 0 {
		names = []string{echo.HeaderAuthorization}
	}
	for _, name := range names {
		for _, value := range header.Values(name) {
			scheme, secret := splitCredential(value)
			if g.deps.Tokens.IsOwn(secret) || len(credentialHeaders) == 0 && strings.EqualFold(scheme, "Bearer") {
				token = secret
				header.Del(name)
			}
		}
		if value := header.Get(name); value != "" {
			credential += name + ": " + value + "\n"
		}
	}
	if _, secret := splitCredential(header.Get(TokenHeader)); secret != "" {
		token = secret
	}
	header.Del(TokenHeader)
	return token, credential
}

func splitCredential(value string) (scheme, secret string) {
	scheme, secret, found := strings.Cut(value, " ")
	if !found {
		return "", value
	}
	return scheme, strings.TrimSpace(secret)
}

func (g *Gateway) hashed(kind, secret string) string {
	return kind + ":" + hex.EncodeToString(g.deps.DB.Sign("caller-"+kind, []byte(secret))[:16])
}
