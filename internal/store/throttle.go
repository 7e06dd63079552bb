package store

import (
	"context"
	"time"
)

// Throttle is a service's demand to wait, kept where every process sees it and a restart does not forget it.
type Throttle struct {
	q    *Queries
	name string
}

// ThrottleName names the row of a service's throttle among the rate limits.
func ThrottleName(service string) string { return "throttle of " + service }

// Throttle returns the throttle of a service.
func (q *Queries) Throttle(service string) Throttle { return Throttle{q, ThrottleName(service)} }

// Remaining returns how long callers must still wait.
func (t Throttle) Remaining(ctx context.Context) (time.Duration, error) {
	row, err := t.q.ReadRateLimit(ctx, t.name, t.name)
	return max(time.Duration(row.Seconds*float64(time.Second)), 0), err
}

// Extend makes callers wait at least that long from now.
func (t Throttle) Extend(ctx context.Context, wait time.Duration) error {
	return t.q.PauseRateLimit(ctx, t.name, wait)
}
