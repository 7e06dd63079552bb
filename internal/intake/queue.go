package intake

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

// Past the queue's limits a submission is refused at once, which bounds both memory and waiting.
const (
	maxQueued      = 2048
	maxQueuedBytes = 16 << 20
	maxBatch       = 256
	maxBatchBytes  = 4 << 20
)

// queue gathers what arrives during one commit into the next. An entry that finds it idle waits for nothing.
type queue struct {
	mu       sync.Mutex
	entries  []*entry
	bytes    int
	draining bool
}

// push adds an entry if there is room, and says whether the caller must start draining.
func (q *queue) push(e *entry) (added, first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) >= maxQueued || q.bytes >= maxQueuedBytes {
		return false, false
	}
	q.entries = append(q.entries, e)
	q.bytes += len(e.body)
	first, q.draining = !q.draining, true
	return true, first
}

// take removes the oldest entries whose callers still wait. Once it returns none, the next push starts a new drain.
func (q *queue) take(most, mostBytes int) []*entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	var batch []*entry
	seen, size := 0, 0
	for ; seen < len(q.entries) && len(batch) < most && size < mostBytes; seen++ {
		e := q.entries[seen]
		q.bytes -= len(e.body)
		select {
		case <-e.abandoned:
		default:
			batch, size = append(batch, e), size+len(e.body)
		}
	}
	q.entries = slices.Delete(q.entries, 0, seen)
	q.draining = len(batch) > 0
	return batch
}

// commit waits until the entry is stored or refused.
func (s *Service) commit(ctx context.Context, e *entry) (Accepted, error) {
	e.abandoned, e.done = ctx.Done(), make(chan outcome, 1)
	added, first := s.queue.push(e)
	if !added {
		return Accepted{}, ErrUnavailable
	}
	if first {
		// The batch is not this caller's alone, so it must not end with this request.
		go s.drain(context.WithoutCancel(ctx))
	}
	select {
	case result := <-e.done:
		return result.accepted, result.err
	case <-ctx.Done():
		return Accepted{}, ctx.Err()
	}
}

func (s *Service) drain(ctx context.Context) {
	for {
		batch := s.queue.take(maxBatch, maxBatchBytes)
		if len(batch) == 0 {
			return
		}
		if s.settle(ctx, batch) {
			continue
		}
		// Those who queued behind a failure would only wait as long again for the same answer.
		behind := s.queue.take(math.MaxInt, math.MaxInt)
		if len(behind) == 0 {
			return
		}
		refuse(behind, ErrUnavailable)
	}
}

// settle answers every entry of a batch, and reports whether the database works.
func (s *Service) settle(ctx context.Context, batch []*entry) bool {
	outcomes, err := s.store(ctx, batch)
	if err == nil {
		for i, e := range batch {
			e.done <- outcomes[i]
		}
		return true
	}
	if !isRowFault(err) || len(batch) == 1 {
		refuse(batch, s.unavailable("store submissions", err))
		return isRowFault(err)
	}
	// Halving finds the entry that Postgres will not take, and stores the others.
	half := len(batch) / 2
	if !s.settle(ctx, batch[:half]) {
		refuse(batch[half:], ErrUnavailable)
		return false
	}
	return s.settle(ctx, batch[half:])
}

func refuse(entries []*entry, err error) {
	for _, e := range entries {
		e.done <- outcome{err: err}
	}
}

// isRowFault reports whether Postgres rolled back because of what it was given, not because of its own state.
func isRowFault(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (pgerrcode.IsDataException(refusal.Code) || pgerrcode.IsIntegrityConstraintViolation(refusal.Code) ||
		pgerrcode.IsProgramLimitExceeded(refusal.Code) || pgerrcode.IsTransactionRollback(refusal.Code))
}
