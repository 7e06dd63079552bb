package intake

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// costlyBytes is the size from which redacting a request costs much more than asking Postgres about it first.
	costlyBytes = 8 << 10
	// maxUnderWay keeps one source from filling the queue of writes.
	maxUnderWay = 1024
	// maxCostlyWait is how long a costly request waits behind others of its source.
	maxCostlyWait = 20 * time.Second
)

// Admit refuses a large request whose source has no budget left, so that its body need not be kept.
// It needs no Submission, and takes a negative size for one that is unknown. The commit still decides.
func (s *Service) Admit(ctx context.Context, req Request, bodyBytes int64) error {
	if bodyBytes >= 0 && bodyBytes < costlyBytes {
		return nil
	}
	_, err := s.precheck(ctx, req, cost{short: bodyBytes < 0 && !req.Observation})
	return err
}

// precheck returns the first use of the request's idempotency key, or else whether its source can afford
// the least that it may cost.
func (s *Service) precheck(ctx context.Context, req Request, least cost) (*usedKey, error) {
	ctx, cancel := context.WithTimeout(ctx, StoreTimeout)
	defer cancel()
	// The budget is read first. A key that is stored in between is then still found.
	window, err := s.db.GetBudget(ctx, req.Source)
	if err != nil && !store.IsNotFound(err) {
		return nil, s.unavailable(fmt.Errorf("read the budget: %w", err))
	}
	if key := s.keyHash(req); key != nil {
		usedKeys, err := findUsedKeys(ctx, s.db.Queries, [][]byte{key})
		if err != nil {
			return nil, s.unavailable(err)
		}
		if first, used := usedKeys[string(key)]; used {
			return &first, nil
		}
	}
	_, err = spend(&window, s.cfg.Get().BudgetOf(req.Source), req.job(), least, time.Now())
	return nil, err
}

// senders holds the sources that have requests under way in this process.
type senders struct {
	// most is how many one source may have.
	most int

	mu     sync.Mutex
	active map[domain.Source]*sender
}

func newSenders(most int) *senders { return &senders{most: most, active: map[domain.Source]*sender{}} }

type sender struct {
	underWay int
	// costly admits one costly request at a time, so that one source keeps at most one core busy.
	costly *semaphore.Weighted
}

// enter counts a request until leave is called, or refuses it if its source has too many.
func (s *senders) enter(source domain.Source) (_ *sender, leave func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	one := s.active[source]
	if one == nil {
		one = &sender{costly: semaphore.NewWeighted(1)}
		s.active[source] = one
	}
	if one.underWay >= s.most {
		return nil, nil, ErrUnavailable
	}
	one.underWay++
	return one, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if one.underWay--; one.underWay == 0 {
			delete(s.active, source)
		}
	}, nil
}

// lockCostly waits until no other costly request of the source is being handled.
func (s *sender) lockCostly(ctx context.Context) (done func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, maxCostlyWait)
	defer cancel()
	if s.costly.Acquire(ctx, 1) != nil {
		return nil, ErrUnavailable
	}
	return func() { s.costly.Release(1) }, nil
}

// textBytes is about how much of a submission must be redacted.
func textBytes(sub domain.Submission) int {
	size := len(sub.Title) + len(sub.Summary) + len(sub.Hypothesis) + evidenceBytes(sub.Evidence)
	if sub.Tool != nil {
		size += len(sub.Tool.Expected) + len(sub.Tool.Actual)
	}
	return size
}

func evidenceBytes(evidence []domain.Evidence) (size int) {
	for _, piece := range evidence {
		size += len(piece.Content)
	}
	return size
}
