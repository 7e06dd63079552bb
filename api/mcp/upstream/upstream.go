// Package upstream is how the gateway reaches the server behind a deployment.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"earshot/internal/domain"
)

// Limits on one message.
const (
	MaxRequestBytes = 4 << 20
	MaxReplyBytes   = 16 << 20
)

const (
	maxRedirects   = 5
	maxIdleConns   = 256
	maxHeaderBytes = 256 << 10
)

// Reasons why a call got no usable reply. Their text is shown to the agent.
var (
	ErrTimeout  = errors.New("the server did not answer in time; it may or may not have acted on the request")
	ErrTooLarge = fmt.Errorf("the reply is larger than the gateway's limit of %d MiB; ask for less", MaxReplyBytes>>20)
)

// Target is the server behind one deployment.
type Target struct {
	URL    *url.URL
	Client *http.Client
	// Headers are the deployment's own, and replace a caller's.
	Headers http.Header
	Timeout time.Duration
}

// NewClient returns a client that follows a redirect only within its scheme, host and port, and only if the method
// stays the same or the server says "see other": a write replayed as a GET would look as if it had succeeded.
func NewClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = maxIdleConns, maxIdleConns
	transport.MaxResponseHeaderBytes = maxHeaderBytes
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		first := via[0]
		sameOrigin := next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host
		sameMeaning := next.Method == first.Method || next.Response.StatusCode == http.StatusSeeOther
		if !sameOrigin || !sameMeaning || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// Do sends a request with the deployment's own headers.
func (t Target) Do(request *http.Request) (*http.Response, error) {
	maps.Copy(request.Header, t.Headers)
	return t.Client.Do(request)
}

// ReadReply reads a whole body of at most MaxReplyBytes.
func ReadReply(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, MaxReplyBytes+1))
	if len(data) > MaxReplyBytes {
		return nil, ErrTooLarge
	}
	return data, err
}

// Explain says how a call that failed with this error ended, and what to tell the agent. The context must have
// ErrTimeout as its cause if its time ran out. The error's own text is withheld: it can hold a URL with a key in it.
func Explain(ctx context.Context, err error) (domain.Outcome, string) {
	switch {
	case errors.Is(err, ErrTooLarge):
		return domain.OutcomeGatewayError, ErrTooLarge.Error()
	case errors.Is(context.Cause(ctx), ErrTimeout):
		return domain.OutcomeTimeout, ErrTimeout.Error()
	case ctx.Err() != nil:
		return domain.OutcomeHungUp, "the caller hung up"
	default:
		return domain.OutcomeUnreachable, "the server could not be reached, or closed the connection before it had answered"
	}
}
