// Package proxy stands in front of an MCP server that speaks Streamable HTTP.
package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/time/rate"

	"earshot/api/httpx"
	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/session"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

const (
	// longestCall ends a call that the server keeps alive with progress or questions, unless the timeout is longer.
	longestCall = 15 * time.Minute
	// maxSuspended bounds the streams that are remembered while their clients reconnect.
	maxSuspended = 1000
)

// Proxy serves one deployment.
type Proxy struct {
	target upstream.Target
	// stopping ends the streams that would otherwise hold up a shutdown.
	stopping  context.Context
	suspended *lru.Cache[resumePoint, *rewrite.Conversation]
	// underWay holds the exchange of each requestName that is being served.
	underWay sync.Map
	// oldTransport logs errOldTransport now and then, since clients try again and again.
	oldTransport rate.Sometimes
}

// requestName is how a client of the 2025 revisions names the request that it cancels.
type requestName struct {
	session string
	id      any
}

// resumePoint is what a client shows to take up a stream that the server closed early.
type resumePoint struct{ session, lastEvent string }

// New returns a proxy whose long-lived streams end with the context.
func New(stopping context.Context, target upstream.Target) *Proxy {
	suspended, _ := lru.New[resumePoint, *rewrite.Conversation](maxSuspended) // It refuses only a size under 1.
	return &Proxy{
		target: target, stopping: stopping, suspended: suspended, oldTransport: rate.Sometimes{Interval: time.Minute},
	}
}

// exchange is one HTTP request on its way through.
type exchange struct {
	*Proxy
	w            http.ResponseWriter
	r            *http.Request
	session      session.Session
	conversation *rewrite.Conversation
	plan         rewrite.Plan
	// own holds the answers that the gateway gave itself, to be sent along with the server's.
	own    [][]byte
	timer  *time.Timer
	began  time.Time
	cancel context.CancelCauseFunc
	// asked is set while the server's last word is a question to the client.
	asked bool
}

// Serve answers a request from which Earshot's own credentials have been removed.
func (p *Proxy) Serve(w http.ResponseWriter, r *http.Request, host rewrite.Host) {
	id := r.Header.Get(session.Header)
	x := &exchange{Proxy: p, w: w, r: r, session: session.Parse(id), began: time.Now()}
	x.conversation = rewrite.New(host, x.session.Agent)
	if r.Method == http.MethodPost {
		if !x.readPlan() {
			return
		}
		if x.plan.Forward == nil {
			x.reply(http.StatusOK, nil)
			return
		}
	} else {
		point := resumePoint{id, r.Header.Get("Last-Event-Id")}
		// Of two requests that resume one stream, only the one that removes it gets it.
		if resumed, ok := p.suspended.Peek(point); ok && p.suspended.Remove(point) {
			x.conversation = resumed
		}
	}
	x.forward()
}

func (x *exchange) readPlan() bool {
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, upstream.MaxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		x.reply(http.StatusRequestEntityTooLarge, rewrite.ErrorAnswer(nil, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("a request is at most %d MiB", upstream.MaxRequestBytes>>20)))
		return false
	}
	if busy, ok := errors.AsType[*httpx.Error](err); ok {
		x.reply(busy.Status, rewrite.ErrorAnswer(nil, jsonrpc.CodeInternalError, busy.Message))
		return false
	}
	if err == nil {
		x.plan, err = x.conversation.FromClient(body)
	}
	if err != nil {
		x.reply(http.StatusBadRequest, rewrite.ErrorAnswer(nil, jsonrpc.CodeParseError, rewrite.ErrNotJSON.Error()))
		return false
	}
	for _, own := range x.plan.Own {
		if answer := own(x.r.Context()); answer != nil {
			x.own = append(x.own, answer)
		}
	}
	return true
}

func (x *exchange) forward() {
	ctx, cancel := context.WithCancelCause(x.r.Context())
	defer cancel(nil)
	x.cancel = cancel
	defer x.followCancellations()()
	x.timer = time.AfterFunc(x.target.Timeout, func() { cancel(upstream.ErrTimeout) })
	defer x.timer.Stop()
	defer context.AfterFunc(x.stopping, func() {
		if !x.conversation.Waiting() {
			cancel(nil)
		}
	})()
	if x.r.Method == http.MethodGet && !x.conversation.Waiting() {
		// Some servers send the headers of a long-lived stream only with its first event.
		x.timer.Stop()
	}
	response, err := x.send(ctx)
	if err != nil {
		x.fail(upstream.Explain(ctx, err))
		return
	}
	defer response.Body.Close()
	x.conversation.Identify(upstream.Identify(response.Header, nil))
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch encoding := response.Header.Get("Content-Encoding"); {
	case response.StatusCode/100 == 3:
		// The client would follow it, with its credentials.
		x.fail(domain.OutcomeUnreachable, "the server redirected the request to where the gateway does not follow")
	case encoding != "" && encoding != "identity":
		x.fail(domain.OutcomeWrongShape, "the server compressed its reply in a way that the gateway did not offer")
	case mediaType == "text/event-stream" && response.StatusCode == http.StatusOK:
		x.stream(ctx, response)
	default:
		x.whole(ctx, response)
	}
}

// followCancellations ends the request that this one cancels, and lets this one be ended likewise until the function
// that it returns is called. A server need not answer a cancelled request, which would then be taken for a timeout.
func (x *exchange) followCancellations() (stop func()) {
	if x.session.Nonce != "" && x.plan.Cancels != nil {
		if cancelled, ok := x.underWay.Load(requestName{x.session.Nonce, x.plan.Cancels}); ok {
			cancelled.(*exchange).cancel(nil)
		}
	}
	if x.session.Nonce == "" || x.plan.Opens == nil {
		return func() {}
	}
	name := requestName{x.session.Nonce, x.plan.Opens}
	x.underWay.Store(name, x)
	return func() { x.underWay.CompareAndDelete(name, x) }
}

func (x *exchange) send(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, x.r.Method, x.target.URL.String(), bytes.NewReader(x.plan.Forward))
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	copyHeaders(request.Header, x.r.Header, requestOnlyHeaders)
	request.Header.Del(session.Header)
	if x.session.Upstream != "" {
		request.Header.Set(session.Header, x.session.Upstream)
	}
	if x.plan.Restored != "" && request.Header.Get("Mcp-Name") != "" {
		request.Header.Set("Mcp-Name", x.plan.Restored)
	}
	return x.target.Do(request)
}

func (x *exchange) passHeaders(response *http.Response) {
	header := x.w.Header()
	for _, values := range response.Header {
		for i, value := range values {
			values[i] = string(x.target.ConcealInData([]byte(value)))
		}
	}
	copyHeaders(header, response.Header, replyOnlyHeaders)
	header.Set("X-Content-Type-Options", "nosniff")
	switch theirs := header.Get(session.Header); {
	case x.plan.Initializes && response.StatusCode == http.StatusOK:
		header.Set(session.Header, session.NewID(x.conversation.Agent(), theirs))
	case theirs != "" && x.session.Nonce != "":
		header.Set(session.Header, x.r.Header.Get(session.Header))
	}
}

// whole passes on a reply that is not a stream.
func (x *exchange) whole(ctx context.Context, response *http.Response) {
	body, err := upstream.ReadReply(response.Body)
	if err != nil {
		x.fail(upstream.Explain(ctx, err))
		return
	}
	body, status := x.target.ConcealInData(body), response.StatusCode
	if x.r.Method == http.MethodPost && x.session.Upstream == "" && isRefusal(status, body) &&
		x.offersOldTransport(ctx, response.Request.Header) {
		x.refuseOldTransport()
		return
	}
	if status >= http.StatusBadRequest {
		x.conversation.Identify(upstream.Identify(response.Header, body))
	}
	if status < http.StatusInternalServerError {
		body = x.conversation.FromServer(ctx, body, status).Data
	}
	if x.conversation.Waiting() {
		outcome, reason := domain.OutcomeHTTPError, fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))
		if status < http.StatusBadRequest {
			outcome, reason = domain.OutcomeWrongShape, "the server's reply did not answer the request"
		}
		// An HTTP error has no room for a workaround, so one that has it becomes a tool error. But clients act on
		// a 4xx themselves, by signing in or opening a new session.
		abandoned := x.conversation.Abandon(ctx, outcome, status, reason)
		if abandoned.Workaround && (status/100 != 4 || status == http.StatusTooManyRequests) {
			x.reply(http.StatusOK, abandoned.Answers...)
			return
		}
	}
	x.passHeaders(response)
	if len(x.own) > 0 && status < http.StatusMultipleChoices {
		x.reply(http.StatusOK, body)
		return
	}
	x.w.WriteHeader(status)
	_, _ = x.w.Write(body) // Only a client that has left makes a write fail.
}

// fail answers in the server's place.
func (x *exchange) fail(outcome domain.Outcome, reason string) {
	abandoned := x.conversation.Abandon(x.r.Context(), outcome, 0, reason)
	status := http.StatusBadGateway
	switch {
	case abandoned.ToolCall && x.r.Method == http.MethodPost:
		status = http.StatusOK
	case outcome == domain.OutcomeTimeout:
		status = http.StatusGatewayTimeout
	}
	if len(abandoned.Answers) == 0 {
		abandoned.Answers = [][]byte{rewrite.ErrorAnswer(nil, jsonrpc.CodeInternalError, reason)}
	}
	x.reply(status, abandoned.Answers...)
}

// reply sends the messages, with the gateway's own answers, as JSON.
func (x *exchange) reply(status int, messages ...[]byte) {
	body := rewrite.Join(x.plan.Batch, append(messages, x.own...)...)
	if body == nil {
		x.w.WriteHeader(http.StatusAccepted)
		return
	}
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(status)
	_, _ = x.w.Write(body)
}
