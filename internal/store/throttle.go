package store

import (
	"context"
	"time"
)

// Throttle is a service's demand to wait, kept where every process sees it and a restart does not forget it.
// It is a lane in which nothing queues.
type Throttle struct {
	q    *Queries
	lane string
}

// Throttle returns the throttle of a service.
func (q *Queries) Throttle(service string) Throttle { return Throttle{q, "throttle of " + service} }

// Remaining returns how long callers must still wait.
func (t Throttle) Remaining(ctx context.Context) (time.Duration, error) {
	seconds, err := t.q.SecondsOfRest(ctx, t.lane)
	return time.Duration(seconds * float64(time.Second)), err
}

// Extend makes callers wait at least that long from now.
func (t Throttle) Extend(ctx context.Context, wait time.Duration) error {
	if err := t.q.OpenLane(ctx, t.lane); err != nil {
		return err
	}
	return t.q.RestLanes(ctx, wait, 0, t.lane)
}
