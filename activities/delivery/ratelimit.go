package delivery

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/wait"
)

const (
	// A write that expects to wait less than shortWait is started at once, and gives up after longestWait.
	shortWait, longestWait = 2 * time.Second, 5 * time.Second
	// quickestCall is how long a call is taken to last, however short the interval.
	quickestCall = 50 * time.Millisecond
	// spareSlack stretches the wait of an edit of counts. Newer writes overtake it, and to come too early costs as much as to write.
	spareSlack = 2
	pollEvery  = 20 * time.Millisecond
	// No service limits over more than an hour, so a longer demand is a mistake that must not stop alerts for good.
	longestThrottle = time.Hour
)

// RateLimit paces calls for all workers. One call is under way at a time.
type RateLimit struct {
	// Name is what the service throttles. When it says to wait, every call of that name waits.
	Name string
	// Scope, such as a channel, has a pace of its own.
	Scope string
	// Interval is the least time from the end of one call to the start of the next.
	Interval time.Duration
	// PerHour, if set, bounds the writes in any hour. Edits of counts may use half.
	PerHour int
}

func (l RateLimit) key() string { return l.Name + " " + l.Scope }

// wait returns how long until a write of this urgency may try the limit, and whether a call has it now.
func (l RateLimit) wait(ctx context.Context, q *store.Queries, urgency int16) (wait time.Duration, busy bool, err error) {
	row, err := q.ReadRateLimit(ctx, l.key(), store.ThrottleName(l.Name))
	if err != nil {
		return 0, false, fmt.Errorf("read rate limit: %w", err)
	}
	// A more urgent write has a head start, and so wins a limit that several wait for.
	wait = time.Duration(row.Seconds*float64(time.Second)) + time.Duration(urgency)*l.Interval/20
	if l.PerHour == 0 {
		return wait, row.Busy, nil
	}
	quota := publish.Quota{Name: l.tally(), Most: l.PerHour, Window: time.Hour}
	if urgency == urgencySpare {
		quota.Most = (l.PerHour + 1) / 2
	}
	room, err := quota.RoomAt(ctx, q, time.Now())
	return max(wait, time.Until(room)), row.Busy, err
}

func (l RateLimit) tally() string { return "writes to " + l.Name }

// estimate guesses when a delivery's write can go. It only spreads a backlog over timers: nothing is reserved, so a
// write that never comes holds up no other.
func (l RateLimit) estimate(ctx context.Context, q *store.Queries, row *store.Delivery) (time.Duration, error) {
	wait, _, err := l.wait(ctx, q, row.Urgency)
	if err != nil {
		return 0, err
	}
	ahead, err := q.CountWritesAhead(ctx, l.key(), row.Urgency, row.SubjectID)
	if err != nil {
		return 0, fmt.Errorf("count waiting writes: %w", err)
	}
	each := max(l.Interval, quickestCall)
	if row.Urgency == urgencySpare {
		each *= spareSlack
	}
	return max(wait, 0) + time.Duration(ahead)*each, nil
}

// take gets the limit for one call, if it is free. The lease lapses by itself, in case the worker dies.
func (l RateLimit) take(ctx context.Context, q *store.Queries, urgency int16, lease time.Duration) (bool, error) {
	if wait, busy, err := l.wait(ctx, q, urgency); wait > 0 || busy || err != nil {
		return false, err
	}
	taken, err := q.TakeRateLimit(ctx, l.key(), lease)
	if err != nil {
		return false, fmt.Errorf("take rate limit: %w", err)
	}
	return taken > 0, nil
}

// await returns true when the limit looks free, and false if it will not be by the deadline.
func (l RateLimit) await(ctx context.Context, q *store.Queries, urgency int16, deadline time.Time) (bool, error) {
	for {
		delay, busy, err := l.wait(ctx, q, urgency)
		if busy {
			delay = max(delay, pollEvery)
		}
		if err != nil || delay > time.Until(deadline) {
			return false, err
		}
		if delay <= 0 {
			return true, nil
		}
		if err := wait.For(ctx, delay); err != nil {
			return false, err
		}
	}
}

// release ends a call, and applies the pace and any demand of the service to wait.
func (l RateLimit) release(ctx context.Context, q *store.Queries, action Action, failure *domain.Failure, leaseEnd time.Time) error {
	if failure != nil && failure.Class == domain.FailureThrottled {
		if err := q.Throttle(l.Name).Extend(ctx, min(failure.RetryAfter, longestThrottle)); err != nil {
			return fmt.Errorf("store the throttle: %w", err)
		}
	}
	if l.PerHour > 0 && action != Search {
		if err := q.AddTallies(ctx, []string{l.tally()}, time.Now(), domain.AllWorkspaces); err != nil {
			return fmt.Errorf("count write: %w", err)
		}
	}
	if time.Now().After(leaseEnd) {
		// Another call may have the limit by now.
		return nil
	}
	return q.PauseRateLimit(ctx, l.key(), l.Interval)
}
