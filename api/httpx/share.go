package httpx

import (
	"io"
	"sync"

	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
)

// Traffic is a kind of request. Each kind has its own pool of memory for bodies, so that none waits behind another.
type Traffic int

// The kinds of traffic. A request is of the first unless its handler says otherwise.
const (
	otherTraffic Traffic = iota
	Reports
	GatewayCalls
	Spans
)

// poolKey gives holders of tokens their own pool, which no number of anonymous sources can fill.
type poolKey struct {
	traffic  Traffic
	verified bool
}

// bodyPools counts the bytes that requests under way have read.
type bodyPools struct {
	size int64

	mu       sync.Mutex
	used     map[poolKey]int64
	bySource map[shareKey]int64
}

type shareKey struct {
	poolKey
	source domain.Source
}

// take lets a source hold no more than it leaves free, so there is always room for one more source.
func (r *bodyPools) take(h shareKey, bytes int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bySource[h]+bytes > r.size-r.used[h.poolKey]-bytes {
		return false
	}
	r.used[h.poolKey] += bytes
	r.bySource[h] += bytes
	return true
}

func (r *bodyPools) release(h shareKey, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.used[h.poolKey] -= bytes
	if r.bySource[h] -= bytes; r.bySource[h] == 0 {
		delete(r.bySource, h)
	}
}

// LimitBodies bounds the bytes that requests of one kind have read while they are under way.
// Past its source's share, reading a body fails with a 503.
func LimitBodies(size int64) echo.MiddlewareFunc {
	shared := &bodyPools{size: size, used: map[poolKey]int64{}, bySource: map[shareKey]int64{}}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if r.ContentLength >= 0 && r.ContentLength <= smallBody {
				return next(c)
			}
			peer, _ := parseAddr(r.RemoteAddr)
			body := &meteredBody{ReadCloser: r.Body, bodyPools: shared, shareKey: shareKey{source: domain.AddressSource(peer)}}
			defer func() { shared.release(body.shareKey, body.held) }()
			// On a copy, because the server inspects its own request's body to decide how to close the connection.
			metered := *r
			metered.Body = body
			c.SetRequest(&metered)
			return next(c)
		}
	}
}

// ChargeBody says whose share a request's body takes. It comes before any of the body is read.
func ChargeBody(c echo.Context, traffic Traffic, source domain.Source) {
	if body, ok := c.Request().Body.(*meteredBody); ok {
		body.shareKey = shareKey{poolKey{traffic, source.Verified()}, source}
	}
}

// DiscardBody reads a refused request's body and keeps none of it. Many clients would otherwise see a broken
// connection and not the refusal.
func DiscardBody(c echo.Context, limit int64) {
	body := c.Request().Body
	if metered, ok := body.(*meteredBody); ok {
		body = metered.ReadCloser
	}
	_, _ = io.CopyN(io.Discard, body, limit) // The refusal stands however the body ends.
}

type meteredBody struct {
	io.ReadCloser
	bodyPools  *bodyPools
	shareKey   shareKey
	read, held int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if owed := b.read - smallBody - b.held; owed > 0 {
		if !b.bodyPools.take(b.shareKey, owed) {
			return 0, Unavailable("Too many large requests are under way. Nothing was stored; try again.")
		}
		b.held += owed
	}
	return n, err
}
