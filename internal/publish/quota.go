package publish

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/store"
)

const day = 24 * time.Hour

// Quota allows Most entries under its name in any Window.
type Quota struct {
	Name   string
	Most   int
	Window time.Duration
	// Why is what an operator is told when it is full.
	Why string
}

// RoomAt returns when the quota next has room: the zero time if it has now.
func (c Quota) RoomAt(ctx context.Context, q *store.Queries, now time.Time) (time.Time, error) {
	at, err := q.NthTally(ctx, c.Name, now.Add(-c.Window), int64(c.Most))
	if store.IsNotFound(err) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("count tally: %w", err)
	}
	return at.Add(c.Window), nil
}

// Hold says why a problem must wait, and the soonest that there can be room.
type Hold struct {
	Why   string
	Until time.Time
	// ForAll means that the cap holds whichever anonymous source reports the problem next.
	ForAll bool
}

// full returns the hold of the first quota that has no room, or nil.
func (g Gate) full(ctx context.Context, quotas ...Quota) (*Hold, error) {
	for _, quota := range quotas {
		at, err := quota.RoomAt(ctx, g.Q, g.Now)
		if err != nil {
			return nil, err
		}
		if !at.IsZero() {
			return &Hold{Why: "Held until there is room or an operator accepts it: " + quota.Why + ".", Until: at}, nil
		}
	}
	return nil, nil
}

// count adds one entry under every quota, whether or not it has room.
func (g Gate) count(ctx context.Context, quotas ...Quota) error {
	var names []string
	for _, quota := range quotas {
		names = append(names, quota.Name)
	}
	if err := g.Q.AddTallies(ctx, names, g.Now, g.Problem.Workspace); err != nil {
		return fmt.Errorf("count admission: %w", err)
	}
	return nil
}

// charge counts one entry under every quota, or under none if any is full.
func (g Gate) charge(ctx context.Context, quotas ...Quota) (*Hold, error) {
	if hold, err := g.full(ctx, quotas...); hold != nil || err != nil {
		return hold, err
	}
	return nil, g.count(ctx, quotas...)
}

// lock serialises admissions until the transaction ends, so that two cannot share the last of a quota.
func (g Gate) lock(ctx context.Context) error {
	if err := g.Q.LockName(ctx, "admissions"); err != nil {
		return fmt.Errorf("lock the caps: %w", err)
	}
	return nil
}
