package delivery

import (
	"context"
	"sync"
	"time"
)

// lines lets one write at a time, of those in this process that have the same urgency, try for a rate limit. Each try
// renders the whole post, so if all tried whenever the limit came free, a backlog of writes would starve triage.
type lines struct{ fronts sync.Map }

type line struct {
	limit   string
	urgency int16
}

// join waits to be at the front of the step's line. It returns nil if the deadline comes first.
func (l *lines) join(ctx context.Context, s *step, deadline time.Time) (leave func()) {
	stored, _ := l.fronts.LoadOrStore(line{s.limit.key(), s.urgency}, make(chan struct{}, 1))
	front := stored.(chan struct{})
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	select {
	case front <- struct{}{}:
		return func() { <-front }
	case <-ctx.Done():
		return nil
	}
}
