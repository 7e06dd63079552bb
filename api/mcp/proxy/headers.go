package proxy

import (
	"net/http"
	"slices"
	"strings"
)

var (
	// hopHeaders describe one connection, or a body that the proxy may change.
	hopHeaders = []string{
		"Connection", "Keep-Alive", "Proxy-", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Content-Length",
		"Content-Encoding", "Content-Digest", "Repr-Digest",
	}
	// Leaving Accept-Encoding to the transport makes it decompress the reply. The upstream would compare the
	// browser's headers with its own host, and might believe the forwarding ones.
	requestOnlyHeaders = []string{
		"Accept-Encoding", "Expect", "Origin", "Referer", "Sec-", "Forwarded", "X-Forwarded-", "X-Real-Ip",
		"X-Original-Url", "X-Rewrite-Url",
	}
	// The upstream shares an origin with the dashboard here, so it may set nothing for that origin.
	replyOnlyHeaders = []string{
		"Set-Cookie", "Clear-Site-Data", "Strict-Transport-Security", "Alt-Svc", "Access-Control-", "Refresh",
		"Service-Worker-Allowed", "Content-Security-Policy", "Etag",
	}
)

// copyHeaders copies all but the hop's own headers and those listed. A name that ends in a dash is a prefix.
func copyHeaders(to, from http.Header, except []string) {
	named := strings.Split(strings.Join(from.Values("Connection"), ","), ",")
	for name, values := range from {
		matches := func(entry string) bool {
			return strings.EqualFold(strings.TrimSpace(entry), name) || (strings.HasSuffix(entry, "-") && strings.HasPrefix(name, entry))
		}
		if !slices.ContainsFunc(hopHeaders, matches) && !slices.ContainsFunc(except, matches) && !slices.ContainsFunc(named, matches) {
			to[name] = values
		}
	}
}
