package intake

import (
	"context"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

const (
	// maxWaiters bounds the connections held open. Past it, the receipt is returned as it stands.
	maxWaiters          = 2000
	maxWaitersOfASource = maxWaiters / 4
	// rereadGap keeps a busy problem from costing one read for every duplicate and every waiter.
	rereadGap = 250 * time.Millisecond
)

// Triaged is the usual thing to wait for.
func Triaged(receipt domain.Receipt) bool { return receipt.TriagedAt != nil }

// ReserveWait returns the wait that a source may have until done is called: none, once it has its share of waiters.
func (s *Service) ReserveWait(source domain.Source, wanted time.Duration) (wait time.Duration, done func()) {
	if wanted > 0 {
		if _, leave, err := s.waiting.enter(source); err == nil {
			return wanted, leave
		}
	}
	return 0, func() {}
}

// Await returns a receipt once it is as wanted, or as it stands when the wait (protocol.MaxWait at most) ends or
// the service stops. It holds no database connection while it waits.
func (s *Service) Await(ctx context.Context, id string, wait time.Duration, wanted func(domain.Receipt) bool) (domain.Receipt, error) {
	defer s.waiters.Add(-1)
	reportID, _, ok := domain.ReceiptSubjects(id)
	if s.waiters.Add(1) > maxWaiters || wait <= 0 || !ok {
		return s.Receipt(ctx, id)
	}
	waiting, cancel := context.WithTimeout(ctx, min(wait, protocol.MaxWait))
	defer cancel()

	topics := []string{reportID}
	woken, unsubscribe := s.hub.Subscribe(topics...)
	defer func() { unsubscribe() }()
	for last := false; ; {
		receipt, err := s.Receipt(ctx, id)
		if err != nil || last || receipt.FeedbackID == nil || wanted(receipt) {
			return receipt, err
		}
		if receipt.ProblemID != nil && !slices.Contains(topics, *receipt.ProblemID) {
			// Read again once subscribed: the problem may have changed in between.
			unsubscribe()
			topics = []string{reportID, *receipt.ProblemID}
			woken, unsubscribe = s.hub.Subscribe(topics...)
			continue
		}
		if receipt.ProblemID != nil {
			last = !waitFor(waiting, s.stopping, time.After(rereadGap))
		}
		last = last || !waitFor(waiting, s.stopping, woken)
	}
}

// waitFor reports whether the event came before the wait was over.
func waitFor[T any](ctx context.Context, stopping <-chan struct{}, event <-chan T) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
	case <-stopping:
	}
	return false
}
