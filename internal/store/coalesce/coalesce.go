// Package coalesce gathers the requests that arrive during one trip to Postgres into the next.
package coalesce

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"

	"earshot/internal/store"
)

// Past a queue's limits a request is refused at once, which bounds both memory and waiting.
const (
	maxQueued      = 4096
	maxQueuedBytes = 16 << 20
	maxBatch       = 256
	maxBatchBytes  = 4 << 20
)

// Why a request was not tried.
var (
	ErrFull   = errors.New("too many requests are waiting")
	ErrBehind = errors.New("the requests before this one failed")
)

// Queue runs one batch at a time. A request that finds it idle waits for nothing.
type Queue[In, Out any] struct {
	// Run returns a result for each request, or an error for all of them.
	Run func(context.Context, []In) ([]Out, error)
	// Timeout bounds one call of Run.
	Timeout time.Duration
	// Gather is how long to wait for more requests after a batch during which some arrived.
	Gather time.Duration

	mu       sync.Mutex
	waiters  []*waiter[In, Out]
	bytes    int
	draining bool
}

type waiter[In, Out any] struct {
	request   In
	bytes     int
	abandoned <-chan struct{}
	done      chan outcome[Out]
}

type outcome[Out any] struct {
	value Out
	err   error
}

// Do waits for the result of a request of the given size.
func (q *Queue[In, Out]) Do(ctx context.Context, request In, bytes int) (none Out, err error) {
	w := &waiter[In, Out]{request: request, bytes: bytes, abandoned: ctx.Done(), done: make(chan outcome[Out], 1)}
	added, first := q.push(w)
	if !added {
		return none, ErrFull
	}
	if first {
		// The batch is not this caller's alone, so it must not end with this request.
		go q.drain(context.WithoutCancel(ctx))
	}
	select {
	case result := <-w.done:
		return result.value, result.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// push adds a waiter if there is room, and says whether the caller must start draining.
func (q *Queue[In, Out]) push(w *waiter[In, Out]) (added, first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiters) >= maxQueued || q.bytes >= maxQueuedBytes {
		return false, false
	}
	q.waiters = append(q.waiters, w)
	q.bytes += w.bytes
	first, q.draining = !q.draining, true
	return true, first
}

// take removes the oldest waiters that have not given up. Once it returns none, the next push starts a new drain.
func (q *Queue[In, Out]) take(most, mostBytes int) []*waiter[In, Out] {
	q.mu.Lock()
	defer q.mu.Unlock()
	var batch []*waiter[In, Out]
	seen, size := 0, 0
	for ; seen < len(q.waiters) && len(batch) < most && size < mostBytes; seen++ {
		w := q.waiters[seen]
		q.bytes -= w.bytes
		select {
		case <-w.abandoned:
		default:
			batch, size = append(batch, w), size+w.bytes
		}
	}
	q.waiters = slices.Delete(q.waiters, 0, seen)
	q.draining = len(batch) > 0
	return batch
}

func (q *Queue[In, Out]) hasWaiters() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiters) > 0
}

func (q *Queue[In, Out]) drain(ctx context.Context) {
	for {
		batch := q.take(maxBatch, maxBatchBytes)
		if len(batch) == 0 {
			return
		}
		if q.runBatch(ctx, batch) {
			if q.Gather > 0 && q.hasWaiters() {
				time.Sleep(q.Gather)
			}
			continue
		}
		// Those who queued behind a failure would only wait as long again for the same answer.
		behind := q.take(math.MaxInt, math.MaxInt)
		if len(behind) == 0 {
			return
		}
		failAll(behind, ErrBehind)
	}
}

// runBatch answers every waiter of a batch, and reports whether the database works.
func (q *Queue[In, Out]) runBatch(ctx context.Context, batch []*waiter[In, Out]) bool {
	requests := make([]In, len(batch))
	for i, w := range batch {
		requests[i] = w.request
	}
	limited, cancel := context.WithTimeout(ctx, q.Timeout)
	defer cancel()
	results, err := q.Run(limited, requests)
	if err == nil {
		for i, w := range batch {
			w.done <- outcome[Out]{value: results[i]}
		}
		return true
	}
	if !isRowFault(err) || len(batch) == 1 {
		failAll(batch, err)
		return isRowFault(err)
	}
	// Halving finds the request that Postgres will not take, and serves the others.
	half := len(batch) / 2
	if !q.runBatch(ctx, batch[:half]) {
		failAll(batch[half:], ErrBehind)
		return false
	}
	return q.runBatch(ctx, batch[half:])
}

func failAll[In, Out any](waiters []*waiter[In, Out], err error) {
	for _, w := range waiters {
		w.done <- outcome[Out]{err: err}
	}
}

// isRowFault reports whether Postgres rolled back because of what it was given, not because of its own state.
func isRowFault(err error) bool {
	code := store.ErrorCode(err)
	return pgerrcode.IsDataException(code) || pgerrcode.IsIntegrityConstraintViolation(code) ||
		pgerrcode.IsProgramLimitExceeded(code) || pgerrcode.IsTransactionRollback(code)
}
