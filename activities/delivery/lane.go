package delivery

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	githubWrites = "writes to github"
	// Neither service limits over more than an hour, so a longer demand is a mistake that must not stop alerts for good.
	longestThrottle = time.Hour
)

// restLane applies the pace, the service's own demand to wait, and GitHub's hourly budget.
func (r *review) restLane(ctx context.Context, a *attempt) error {
	to := a.row.Destination
	if a.err != nil {
		if failure := classify(a.err); failure.Class == domain.FailureThrottled {
			// A throttle is on the token, so every channel waits.
			if err := r.q.RestLanes(ctx, min(failure.RetryAfter, longestThrottle), 0, string(to)); err != nil {
				return fmt.Errorf("rest lanes: %w", err)
			}
		}
	}
	rest, spareRest := r.outlets[to].interval(r.Publishing, a.action), time.Duration(0)
	if to == domain.GitHub {
		// Edits of counts may use half of the budget, so that a new issue always finds room.
		budget := r.Publishing.GitHubWritesPerHour
		full, err := publish.Quota{Name: githubWrites, Most: budget, Window: time.Hour}.RoomAt(ctx, r.q, r.now)
		if err != nil {
			return err
		}
		half, err := publish.Quota{Name: githubWrites, Most: (budget + 1) / 2, Window: time.Hour}.RoomAt(ctx, r.q, r.now)
		if err != nil {
			return err
		}
		// Writes are tallied as they begin, and GitHub counts them as they arrive.
		if !full.IsZero() {
			rest = max(rest, full.Sub(r.now)+StepLimit(r.Publishing))
		}
		if !half.IsZero() {
			spareRest = half.Sub(r.now)
		}
	}
	if err := r.q.RestLanes(ctx, rest, spareRest, a.row.Lane); err != nil {
		return fmt.Errorf("rest lane: %w", err)
	}
	return nil
}

func (r *review) releaseLane(ctx context.Context, row *store.Delivery) error {
	if err := r.q.ReleaseLanes(ctx, row.SubjectID, string(row.Destination)); err != nil {
		return fmt.Errorf("release lane: %w", err)
	}
	return r.q.Notify(ctx, []string{notify.Lanes})
}
