package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/session"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

// stream passes on events as they come.
func (x *exchange) stream(ctx context.Context, response *http.Response) {
	x.passHeaders(response)
	x.w.Header().Set("X-Accel-Buffering", "no")
	x.w.WriteHeader(http.StatusOK)
	x.emit(x.own)
	events, lastEvent := newEventReader(response.Body), x.r.Header.Get("Last-Event-Id")
	// The headers of a stream that owes an answer go with its first event, which usually is the answer.
	for flush := len(x.own) > 0; ; flush = true {
		if !x.conversation.Waiting() {
			x.timer.Stop()
			flush = true
		}
		if flush {
			_ = http.NewResponseController(x.w).Flush() // A client that has left also ends the context.
		}
		next, err := events.next()
		if err != nil {
			x.endStream(ctx, err, lastEvent)
			return
		}
		if next.opensOldTransport() {
			// The client would post to the address in it, which is not served here.
			x.logOldTransport()
			x.emit([][]byte{rewrite.ErrorAnswer(nil, jsonrpc.CodeInternalError, errOldTransport.Error())})
			return
		}
		if id := next.field("id"); len(id) > 0 {
			lastEvent = string(id)
		}
		_, _ = x.w.Write(x.relay(ctx, next).bytes())
	}
}

// endStream deals with the requests that a stream leaves unanswered. Only what a caller cannot bring about is
// recorded as a timeout or a lost connection, since those count as outages.
func (x *exchange) endStream(ctx context.Context, err error, lastEvent string) {
	outcome, reason := upstream.Explain(ctx, err)
	switch {
	case !x.conversation.Waiting():
	case errors.Is(err, io.EOF) && lastEvent != "":
		point := resumePoint{x.r.Header.Get(session.Header), lastEvent}
		x.suspended.Add(point, x.conversation)
	case errors.Is(err, io.EOF):
		// The server chose to end it, as it does when the session is ended. The client sees just that.
		x.conversation.Abandon(ctx, domain.OutcomeRPCError, 0, reason)
	case outcome == domain.OutcomeHungUp:
		x.conversation.Abandon(ctx, outcome, 0, reason)
	case outcome == domain.OutcomeTimeout && x.asked:
		x.emit(x.conversation.Abandon(ctx, domain.OutcomeHungUp, 0, "the server's question was not answered in time").Answers)
	default:
		x.emit(x.conversation.Abandon(ctx, outcome, 0, reason).Answers)
	}
}

// relay rewrites an event. A message from the server shows that it is at work, and gives it more time.
func (x *exchange) relay(ctx context.Context, e event) event {
	data := e.field("data")
	if len(data) == 0 {
		return e
	}
	relayed := x.conversation.FromServer(ctx, x.target.ConcealInData(data), http.StatusOK)
	left := max(longestCall, x.target.Timeout) - time.Since(x.began)
	if x.asked = relayed.Asks; !x.asked {
		left = min(left, x.target.Timeout)
	}
	x.timer.Reset(left)
	if !bytes.Equal(relayed.Data, data) {
		return e.withData(relayed.Data)
	}
	return e
}

func (x *exchange) emit(messages [][]byte) {
	for _, message := range messages {
		_, _ = x.w.Write(event{[]byte("event: message")}.withData(message).bytes())
	}
}
