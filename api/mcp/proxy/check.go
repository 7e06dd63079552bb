package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

// probeTimeout is how long a stream may take to show that it is of the old transport, which says so at once.
const probeTimeout = 2 * time.Second

// errOldTransport is told to the client, the log and doctor.
var errOldTransport = errors.New("the MCP server speaks the old HTTP+SSE transport of 2024-11-05, and Earshot needs " +
	"Streamable HTTP: use the server's endpoint for that, usually /mcp in place of /sse, or run it under earshot wrap")

// Check asks the server for a ping, and says why it could not be served. One that wants a credential passes.
func (p *Proxy) Check(ctx context.Context) error {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.target.URL.String(), strings.NewReader(ping))
	if err != nil {
		return errors.New("its URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := p.target.Do(request)
	if err != nil {
		// The error would quote the URL, which can hold a key.
		return errors.New("the MCP server cannot be reached, or does not answer")
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status < http.StatusMultipleChoices {
		return nil
	}
	body, _ := upstream.ReadReply(response.Body) // The status tells enough without it.
	switch refused := isRefusal(status, body); {
	case refused && p.offersOldTransport(ctx, http.Header{}):
		return errOldTransport
	case refused && status != http.StatusBadRequest, status/100 != 4:
		return fmt.Errorf("the MCP server answers %d %s at this URL", status, http.StatusText(status))
	}
	return nil
}

// isRefusal is true of the ways in which a URL that takes no messages answers one.
func isRefusal(status int, body []byte) bool {
	refused := status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed
	return refused && !bytes.Contains(body, []byte(`"jsonrpc"`))
}

// offersOldTransport opens a stream with those headers, as a client that falls back on the old transport would.
func (p *Proxy) offersOldTransport(ctx context.Context, header http.Header) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.target.URL.String(), nil)
	if err != nil {
		return false
	}
	request.Header = header.Clone()
	request.Header.Set("Accept", "text/event-stream")
	response, err := p.target.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	for events := newEventReader(response.Body); response.StatusCode == http.StatusOK; {
		next, err := events.next()
		if err != nil || len(next.field("data")) > 0 {
			return next.opensOldTransport()
		}
	}
	return false
}

// opensOldTransport is true of the event that tells a client where to post.
func (e event) opensOldTransport() bool { return string(e.field("event")) == "endpoint" }

// refuseOldTransport answers 502, since on the server's own 4xx a client would try the old transport here.
func (x *exchange) refuseOldTransport() {
	x.logOldTransport()
	x.fail(domain.OutcomeGatewayError, errOldTransport.Error())
}

func (p *Proxy) logOldTransport() {
	p.oldTransport.Do(func() { slog.Error(errOldTransport.Error(), "host", p.target.URL.Host) })
}
