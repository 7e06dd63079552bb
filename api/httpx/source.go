package httpx

import (
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/customer"
)

// Source returns who is counted for a request that shows no agent token. Only a trusted proxy's headers are believed.
func Source(r *http.Request, cfg *config.Config, key customer.Signer) domain.Source {
	client, _ := parseAddr(r.RemoteAddr)
	if !trusted(cfg, client) {
		return domain.AddressSource(client)
	}
	// The last value is the proxy's own, if it adds to what the client sent.
	if ids := r.Header.Values(cfg.SourceHeader); len(ids) > 0 {
		if id := strings.TrimSpace(ids[len(ids)-1]); id != "" {
			return customer.Stored(domain.CustomerSource(id), cfg.Redact.Patterns, key)
		}
	}
	// Each proxy appends its peer, so whatever stands left of the first stranger is the stranger's own claim.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values(echo.HeaderXForwardedFor), ","), ",")) {
		addr, ok := parseAddr(hop)
		if !ok {
			break
		}
		if client = addr; !trusted(cfg, client) {
			break
		}
	}
	return domain.AddressSource(client)
}

// Bearer returns the request's bearer token, and whether it offered one at all.
func Bearer(r *http.Request) (token string, offered bool) {
	scheme, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", false
	}
	return strings.TrimSpace(token), true
}

func trusted(cfg *config.Config, addr netip.Addr) bool {
	return slices.ContainsFunc(cfg.TrustedProxies, func(network netip.Prefix) bool { return network.Contains(addr) })
}

func parseAddr(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap().WithZone(""), true
	}
	addr, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return addr.Unmap().WithZone(""), err == nil
}

// Operator returns the operator whose token a request bears. The advice ends the message of a refusal.
func Operator(r *http.Request, tokens *auth.Service, advice string) (auth.Principal, error) {
	token, _ := Bearer(r)
	who, err := tokens.Operator(r.Context(), token)
	if errors.Is(err, auth.ErrUnauthorized) {
		err = Unauthorized("Send an operator's token as Authorization: Bearer. " + advice)
	}
	return who, err
}
