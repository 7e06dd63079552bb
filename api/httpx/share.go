package httpx

import (
	"io"
	"sync"

	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
)

// Traffic is a kind of request. Each kind has room of its own for bodies, so that none waits behind another.
type Traffic int

// The kinds of traffic. A request is of the first unless its handler says otherwise.
const (
	otherTraffic Traffic = iota
	Reports
	GatewayCalls
	Spans
)

// roomKey gives holders of tokens their own room, which no number of anonymous sources can fill.
type roomKey struct {
	traffic  Traffic
	verified bool
}

// rooms counts the bytes that requests under way have read.
type rooms struct {
	size int64

	mu       sync.Mutex
	used     map[roomKey]int64
	bySource map[holder]int64
}

type holder struct {
	roomKey
	source domain.Source
}

// take lets a source hold no more than it leaves free, so there is always room for one more source.
func (r *rooms) take(h holder, bytes int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bySource[h]+bytes > r.size-r.used[h.roomKey]-bytes {
		return false
	}
	r.used[h.roomKey] += bytes
	r.bySource[h] += bytes
	return true
}

func (r *rooms) release(h holder, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.used[h.roomKey] -= bytes
	if r.bySource[h] -= bytes; r.bySource[h] == 0 {
		delete(r.bySource, h)
	}
}

// LimitBodies bounds the bytes that requests of one kind have read while they are under way.
// Past its source's share, reading a body fails with a 503.
func LimitBodies(size int64) echo.MiddlewareFunc {
	shared := &rooms{size: size, used: map[roomKey]int64{}, bySource: map[holder]int64{}}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if r.ContentLength >= 0 && r.ContentLength <= smallBody {
				return next(c)
			}
			peer, _ := parseAddr(r.RemoteAddr)
			body := &meteredBody{ReadCloser: r.Body, rooms: shared, holder: holder{source: domain.AddressSource(peer)}}
			defer func() { shared.release(body.holder, body.held) }()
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
		body.holder = holder{roomKey{traffic, source.Verified()}, source}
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
	rooms      *rooms
	holder     holder
	read, held int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if owed := b.read - smallBody - b.held; owed > 0 {
		if !b.rooms.take(b.holder, owed) {
			return 0, Unavailable("Too many large requests are under way. Nothing was stored; try again.")
		}
		b.held += owed
	}
	return n, err
}
