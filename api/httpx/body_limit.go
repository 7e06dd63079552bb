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
func (p *bodyPools) take(key shareKey, bytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bySource[key]+bytes > p.size-p.used[key.poolKey]-bytes {
		return false
	}
	p.used[key.poolKey] += bytes
	p.bySource[key] += bytes
	return true
}

func (p *bodyPools) release(key shareKey, bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used[key.poolKey] -= bytes
	if p.bySource[key] -= bytes; p.bySource[key] == 0 {
		delete(p.bySource, key)
	}
}

// LimitBodies bounds the bytes that requests of one kind have read while they are under way.
// Past its source's share, reading a body fails with a 503.
func LimitBodies(size int64) echo.MiddlewareFunc {
	pools := &bodyPools{size: size, used: map[poolKey]int64{}, bySource: map[shareKey]int64{}}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if r.ContentLength >= 0 && r.ContentLength <= smallBody {
				return next(c)
			}
			peer, _ := parseAddr(r.RemoteAddr)
			body := &meteredBody{ReadCloser: r.Body, pools: pools, key: shareKey{source: domain.AddressSource(peer)}}
			defer func() { pools.release(body.key, body.held) }()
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
		body.key = shareKey{poolKey{traffic, source.Verified()}, source}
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
	pools      *bodyPools
	key        shareKey
	read, held int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if owed := b.read - smallBody - b.held; owed > 0 {
		if !b.pools.take(b.key, owed) {
			return 0, Unavailable("Too many large requests are under way. Nothing was stored; try again.")
		}
		b.held += owed
	}
	return n, err
}
