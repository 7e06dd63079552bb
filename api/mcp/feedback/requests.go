package feedback

import (
	"context"
	"encoding/hex"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	// maxCallersToTell bounds the memory for requests that wait. Past it, the oldest stay only on their receipts.
	maxCallersToTell = 20_000
	// requestWait is how long a result is held for its request, which otherwise goes with a later one.
	requestWait = time.Second
	// reloadGap spaces out readings of the callers while requests keep coming.
	reloadGap = 100 * time.Millisecond
)

// callersToTell holds the callers that have a request for evidence waiting. Every tool result looks here, so
// that only those callers' results cost any I/O.
type callersToTell struct {
	// loading keeps an earlier reading from replacing a later one.
	loading sync.Mutex
	set     atomic.Pointer[map[string]bool]
	// stale asks for another reading.
	stale chan struct{}
}

// replyTo identifies a caller of one deployment. Many agents can share an address, so the client's name counts there.
func (s *Service) replyTo(scope Scope, caller Caller) string {
	const bytes = 16
	who := []string{scope.Workspace, scope.Deployment, caller.ID}
	if caller.ID == string(caller.Source) && !caller.Source.Verified() {
		who = append(who, caller.Agent.Product)
	}
	return hex.EncodeToString(s.db.Sign("reply-to", fmt.Appendf(nil, "%q", who))[:bytes])
}

// WatchRequests keeps track of who has a request for evidence waiting, until the context ends.
func (s *Service) WatchRequests(ctx context.Context, hub *notify.Hub) {
	woken, unsubscribe := hub.Subscribe(notify.EvidenceRequests)
	defer unsubscribe()
	for ctx.Err() == nil {
		s.loadCallersToTell(ctx)
		gap := time.After(reloadGap)
		select {
		case <-ctx.Done():
		case <-woken:
		case <-s.toTell.stale:
		}
		<-gap
	}
}

func (s *Service) loadCallersToTell(ctx context.Context) {
	s.toTell.loading.Lock()
	defer s.toTell.loading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, commitWait)
	defer cancel()
	callers, err := s.db.ListCallersToTell(ctx, maxCallersToTell)
	if err != nil {
		s.forgetCallersToTell(err)
		return
	}
	set := make(map[string]bool, len(callers))
	for _, caller := range callers {
		set[caller] = true
	}
	s.toTell.set.Store(&set)
}

// forgetCallersToTell keeps an outage of the database from slowing further calls, and asks for a new reading.
func (s *Service) forgetCallersToTell(cause error) {
	s.warn("pass on requests for evidence", cause)
	s.toTell.set.Store(nil)
	s.toTell.markStale()
}

func (c *callersToTell) markStale() {
	select {
	case c.stale <- struct{}{}:
	default:
	}
}

// OpenRequest returns a request for evidence that the caller has not been told of, or nil.
func (s *Service) OpenRequest(ctx context.Context, scope Scope, caller Caller) *tool.Request {
	set := s.toTell.set.Load()
	if set == nil || len(*set) == 0 || ctx.Err() != nil {
		return nil
	}
	replyTo := s.replyTo(scope, caller)
	if !(*set)[replyTo] {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestWait)
	defer cancel()
	request, err := s.nextRequest(ctx, replyTo)
	switch {
	case store.IsNotFound(err):
		s.toTell.markStale()
	case err != nil:
		s.forgetCallersToTell(err)
	}
	return request
}

// nextRequest goes by the receipt, which knows every reason for which a request may have closed.
func (s *Service) nextRequest(ctx context.Context, replyTo string) (*tool.Request, error) {
	for {
		untold, err := s.db.NextUntoldRequest(ctx, replyTo)
		if err != nil {
			return nil, err
		}
		receipt, err := s.intake.Receipt(ctx, domain.ReceiptID(untold.ID))
		if err != nil {
			return nil, err
		}
		if receipt.EvidenceRequest != nil {
			return &tool.Request{FeedbackID: untold.ID, EvidenceRequest: *receipt.EvidenceRequest}, nil
		}
		if _, err := s.db.MarkRequestTold(ctx, untold.ID, replyTo, untold.Due); err != nil {
			return nil, err
		}
	}
}

// MarkTold notes that the caller has been given a request. It reports whether that was the first time.
func (s *Service) MarkTold(ctx context.Context, scope Scope, caller Caller, reportID string, expiresAt time.Time) bool {
	if !domain.IsID(domain.ReportPrefix, reportID) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestWait)
	defer cancel()
	marked, err := s.db.MarkRequestTold(ctx, reportID, s.replyTo(scope, caller), expiresAt)
	if err != nil {
		s.forgetCallersToTell(err)
	}
	return marked > 0
}

// TakeRequest is OpenRequest for a result that is about to be sent. Of several calls at once, one gets the request.
func (s *Service) TakeRequest(ctx context.Context, scope Scope, caller Caller) *tool.Request {
	request := s.OpenRequest(ctx, scope, caller)
	if request == nil || !s.MarkTold(ctx, scope, caller, request.FeedbackID, request.ExpiresAt) {
		return nil
	}
	return request
}

// WithRequest gives a result what TakeRequest returns.
func (s *Service) WithRequest(
	ctx context.Context, scope Scope, caller Caller, result *sdk.CallToolResult,
) *sdk.CallToolResult {
	return tool.AddRequest(result, s.TakeRequest(ctx, scope, caller))
}
