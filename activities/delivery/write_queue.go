package delivery

import (
	"context"
	"sync"
	"time"
)

// writeQueues lets one write at a time, of those in this process that have the same urgency, try for a rate limit. Each try
// renders the whole post, so if all tried whenever the limit came free, a backlog of writes would starve triage.
type writeQueues struct{ heads sync.Map }

type queueKey struct {
	limit   string
	urgency int16
}

// join waits to be at the head of the step's queue. It returns nil if the deadline comes first.
func (l *writeQueues) join(ctx context.Context, s *step, deadline time.Time) (leave func()) {
	stored, _ := l.heads.LoadOrStore(queueKey{s.limit.key(), s.urgency}, make(chan struct{}, 1))
	head := stored.(chan struct{})
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	select {
	case head <- struct{}{}:
		return func() { <-head }
	case <-ctx.Done():
		return nil
	}
}
