package httpx

import (
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/config"
)

// proxyMemory is how long a proxy is reported after its last request.
const proxyMemory = time.Hour

// carrierNAT holds the addresses of overlay networks such as Tailscale's.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// ProxyWatch notices a proxy that trusted_proxies does not name. Every agent behind one shares its budget.
type ProxyWatch struct {
	Config *config.Live
	last   atomic.Pointer[proxyRequest]
}

type proxyRequest struct {
	proxy netip.Addr
	at    time.Time
}

// Middleware looks at each request.
func (w *ProxyWatch) Middleware(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if proxy, ok := untrustedProxy(c.Request(), w.Config.Get()); ok {
			if _, known := w.Untrusted(); !known {
				slog.Warn("requests come through a proxy that trusted_proxies does not name, "+
					"so all agents behind it share one budget", "proxy", proxy)
			}
			w.last.Store(&proxyRequest{proxy, time.Now()})
		}
		return next(c)
	}
}

// Untrusted returns a proxy that was seen lately and is still not trusted.
func (w *ProxyWatch) Untrusted() (proxy netip.Addr, seen bool) {
	last := w.last.Load()
	if last == nil || time.Since(last.at) > proxyMemory || trusted(w.Config.Get(), last.proxy) {
		return netip.Addr{}, false
	}
	return last.proxy, true
}

func untrustedProxy(r *http.Request, cfg *config.Config) (netip.Addr, bool) {
	h := r.Header
	if h.Get(echo.HeaderXForwardedFor) == "" && h.Get(echo.HeaderXRealIP) == "" && h.Get("Forwarded") == "" {
		return netip.Addr{}, false
	}
	peer, ok := parseAddr(r.RemoteAddr)
	// Anyone on the internet can send these headers. A public peer counts only when there must be a proxy,
	// since Earshot itself serves no HTTPS, and none is named.
	near := peer.IsLoopback() || peer.IsPrivate() || peer.IsLinkLocalUnicast() || carrierNAT.Contains(peer)
	expected := strings.HasPrefix(cfg.Env.PublicURL, "https:") && len(cfg.TrustedProxies) == 0
	return peer, ok && !trusted(cfg, peer) && (near || expected)
}
