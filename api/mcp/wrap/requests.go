package wrap

import (
	"context"
	"time"

	"earshot/api/mcp/tool"
	"earshot/internal/domain"
)

// pollShare spaces out an idle wrapper's questions: it waits this fraction of the time since it last gave feedback.
const pollShare = 60

// requests holds a request for evidence until the agent's next result, so that no successful call waits for Earshot.
// Earshot offers a request in every Answer until a Batch says that it was told, so a wrapper that ends loses none.
type requests struct {
	held *tool.Request
	// told is the last that the agent was given, and unconfirmed is the same until Earshot has heard so.
	told, unconfirmed *tool.Request

	filedAt, heardAt time.Time
}

// TakeRequest does no I/O.
func (r *reporter) TakeRequest(context.Context, domain.Agent) *tool.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := &r.requests
	request := q.held
	if request != nil {
		q.held, q.told, q.unconfirmed = nil, request, request
	}
	return request
}

// heard takes in what Earshot offered in answer to a batch.
func (q *requests) heard(batch Batch, offered *tool.Request) {
	q.heardAt, q.held = time.Now(), offered
	if q.unconfirmed == batch.Told {
		q.unconfirmed = nil
	}
	if offered != nil && q.told != nil &&
		offered.FeedbackID == q.told.FeedbackID && offered.ExpiresAt.Equal(q.told.ExpiresAt) {
		q.held, q.unconfirmed = nil, q.told
	}
}

// due reports whether a Batch is worth sending even with no calls in it.
func (q *requests) due() bool {
	return q.unconfirmed != nil || !q.filedAt.IsZero() && time.Since(q.heardAt) >= time.Since(q.filedAt)/pollShare
}
