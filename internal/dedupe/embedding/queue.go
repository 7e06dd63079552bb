package embedding

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// fairQueue shares workers among sources. Each source has one place in the queue, however many texts it sends.
type fairQueue struct {
	workers *semaphore.Weighted

	mu      sync.Mutex
	sources map[string]*place
}

// place is held by one of a source's texts at a time. Users counts that one and those behind it.
type place struct {
	*semaphore.Weighted
	users int
}

func newFairQueue(workers int) *fairQueue {
	return &fairQueue{workers: semaphore.NewWeighted(int64(workers)), sources: map[string]*place{}}
}

// enter waits for a worker, and returns the function that frees it.
func (q *fairQueue) enter(ctx context.Context, source string) (leave func(), err error) {
	own := q.use(source, 1)
	if err := own.Acquire(ctx, 1); err != nil {
		q.use(source, -1)
		return nil, err
	}
	vacate := func() {
		own.Release(1)
		q.use(source, -1)
	}
	if err := q.workers.Acquire(ctx, 1); err != nil {
		vacate()
		return nil, err
	}
	return func() {
		q.workers.Release(1)
		vacate()
	}, nil
}

// use changes the count of a source's users, and forgets a source that has none.
func (q *fairQueue) use(source string, change int) *place {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.sources[source]
	if own == nil {
		own = &place{Weighted: semaphore.NewWeighted(1)}
		q.sources[source] = own
	}
	own.users += change
	if own.users == 0 {
		delete(q.sources, source)
	}
	return own
}
