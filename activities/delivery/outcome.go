package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"earshot/internal/domain"
	"earshot/internal/notify"
	"earshot/internal/publish"
	"earshot/internal/store"
)

const (
	githubWrites = "writes to github"
	// twinWatch is how long after a given-up write its twin is looked for.
	twinWatch = 30 * time.Minute
	// A write is given up only after this many searches, since a list can come back empty by mistake.
	missesToGiveUp = 2

	// Neither service limits over more than an hour, so a longer demand is a mistake that must not stop alerts for good.
	longestThrottle = time.Hour

	firstRetry, slowestRetry             = time.Second, 2 * time.Minute
	firstParkedRetry, slowestParkedRetry = 10 * time.Second, 10 * time.Minute
)

// finish stores what came of an attempt, rests the lane, and plans the next step.
func (r *review) finish(ctx context.Context, a *attempt) error {
	row := r.row(a.row.Destination)
	// If the turn lapsed and another worker has taken over, its search will find this write.
	if row.WritingUntil == nil || !row.WritingUntil.Equal(a.row.WritingUntil.Truncate(time.Microsecond)) {
		return nil
	}
	row.WritingUntil = nil
	var err error
	if a.err == nil {
		err = r.succeed(ctx, row, a)
	} else {
		err = r.fail(ctx, row, a)
	}
	if err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	return errors.Join(r.restLane(ctx, a), r.releaseLane(ctx, row))
}

func (r *review) succeed(ctx context.Context, row *store.Delivery, a *attempt) error {
	if row.State == domain.DeliveryParked || row.Failures > 0 {
		// Whatever was wrong with this channel or repository may be mended for the others too.
		if err := errors.Join(r.q.UnparkDeliveries(ctx, row.RoutedTo), r.q.Notify(ctx, []string{notify.Deliveries})); err != nil {
			return fmt.Errorf("unpark deliveries: %w", err)
		}
	}
	row.State, row.Failures, row.RetryAt = domain.DeliveryPending, 0, nil
	switch a.action {
	case create:
		r.sent(row, a)
		return r.created(ctx, row, a)
	case edit:
		r.sent(row, a)
		row.Target, row.Ref, row.URL = a.place.target, a.place.ref, a.place.url
		if a.place.changedAt != nil {
			row.Closed, row.SyncedAt, row.StateUnsure = a.place.closed, a.place.changedAt, false
		}
		// An erasure during the write needs a write of its own.
		row.Overwrite = row.Overwrite && !a.row.Overwrite
	case retire:
		forget(row)
		row.Admitted, row.StormID = 0, ""
	case assign:
		row.Assigned = true
	case notice:
		fulfil(row)
		return r.noteAlert(ctx, a)
	case search:
		return r.searched(ctx, row, a)
	case dropTwin:
		r.watchTwins(row, a.found > 1)
	}
	return nil
}

func (r *review) sent(row *store.Delivery, a *attempt) {
	row.Content, row.ContentHash, row.GistHash = a.digest.rendered, a.digest.hash, a.digest.gist
	row.CalmAt = r.now.Add(r.outlets[row.Destination].editInterval(r.Publishing))
}

func (r *review) created(ctx context.Context, row *store.Delivery, a *attempt) error {
	row.Target, row.Ref, row.URL, row.GoneAt = a.place.target, a.place.ref, a.place.url, nil
	fulfil(row)
	if row.TwinsSince != nil {
		r.watchTwins(row, a.found > 1)
	}
	if row.Destination == domain.Slack {
		return r.noteAlert(ctx, a)
	}
	return r.subject.note(ctx, domain.EventPublished, fmt.Sprintf("GitHub: opened %s#%s. %s", row.Target, row.Ref, a.reason))
}

func (r *review) noteAlert(ctx context.Context, a *attempt) error {
	if a.alert == nil {
		return nil
	}
	return r.subject.note(ctx, domain.EventPublished, fmt.Sprintf("Slack: alerted %s. %s", a.row.RoutedTo, a.alert.Detail))
}

// fulfil marks the events that the intended write covered as sent.
func fulfil(row *store.Delivery) {
	row.Alerted, row.Announced, row.Intent = row.Intent.Alerted, row.Intent.Announced, nil
}

// forget lets go of a message or issue.
func forget(row *store.Delivery) {
	row.Ref, row.URL, row.ContentHash, row.GistHash, row.Alerted = "", "", "", "", 0
	row.Closed, row.StateUnsure, row.Assigned, row.Overwrite = false, false, false, false
	row.Intent, row.SyncedAt, row.TwinsSince, row.TwinsAt = nil, nil, nil, nil
}

func (r *review) searched(ctx context.Context, row *store.Delivery, a *attempt) error {
	intent := *row.Intent
	switch {
	case a.found > 0 && intent.Notice:
		fulfil(row)
		return r.noteAlert(ctx, a)
	case a.found > 0:
		if a.found > 1 && row.TwinsSince == nil {
			row.TwinsSince = &intent.At
		}
		return r.created(ctx, row, a)
	case intent.Misses+1 >= missesToGiveUp && !r.now.Before(intent.GiveUpAt):
		if row.Intent = nil; !intent.Notice && row.TwinsSince == nil {
			row.TwinsSince = &intent.At
		}
	default:
		intent.Misses++
		next := r.now.Add(min(backoff(firstRetry, slowestRetry, int32(intent.Misses)+1), max(intent.GiveUpAt.Sub(r.now), 0)))
		row.Intent, row.RetryAt = &intent, &next
	}
	return nil
}

// watchTwins schedules the next look for a twin, at growing intervals, or ends the watch.
func (r *review) watchTwins(row *store.Delivery, more bool) {
	next := r.now
	switch age := r.now.Sub(*row.TwinsSince); {
	case more:
	case row.TwinsAt == nil:
		next = next.Add(r.Publishing.Settle / 3)
	case age > twinWatch:
		row.TwinsSince, row.TwinsAt = nil, nil
		return
	default:
		next = next.Add(age / 2)
	}
	row.TwinsAt = &next
}

func (r *review) fail(ctx context.Context, row *store.Delivery, a *attempt) error {
	intended := a.action.adds()
	var changed visibilityChanged
	if errors.As(a.err, &changed) {
		if intended {
			row.Intent = nil
		}
		return r.q.SetRepositoryPublic(ctx, row.Target, changed.public)
	}
	failure := classify(a.err)
	slog.Warn("delivery failed", "subject", row.SubjectID, "destination", row.Destination, "class", failure.Class, "cause", failure.Cause)
	if failure.Class == domain.FailureGone && row.Ref != "" {
		r.gone(row, a)
		return nil
	}
	if intended && failure.Class == domain.FailureUncertain {
		intent := *row.Intent
		intent.GiveUpAt = r.now.Add(r.Publishing.Settle)
		row.Intent = &intent
	} else if intended {
		row.Intent = nil
	}
	row.Failures++
	row.State, row.Reason = domain.DeliveryPending, failure.Cause
	wait := backoff(firstRetry, slowestRetry, row.Failures)
	switch failure.Class {
	case domain.FailureThrottled:
		// The whole lane waits, and this delivery keeps its place in it.
		wait = 0
	case domain.FailureOperator, domain.FailureGone:
		row.State, wait = domain.DeliveryParked, backoff(firstParkedRetry, slowestParkedRetry, row.Failures)
	case domain.FailureRetry, domain.FailureUncertain:
	}
	next := r.now.Add(wait)
	row.RetryAt = &next
	return nil
}

// gone handles a message or issue that can no longer be written to.
func (r *review) gone(row *store.Delivery, a *attempt) {
	switch {
	case a.action == dropTwin:
		r.watchTwins(row, false)
	case a.action == retire:
		forget(row)
		row.Admitted = 0
	case row.Destination == domain.Slack:
		forget(row)
	case row.Intent != nil:
		// The issue takes no more comments. Its body still shows the news.
		fulfil(row)
	case a.action == assign:
		row.Assigned = true
	default:
		forget(row)
		row.GoneAt = &r.now
	}
}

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

func outcomeOf(err error) string {
	if err == nil || errors.As(err, new(visibilityChanged)) {
		return "ok"
	}
	return string(classify(err).Class)
}

func classify(err error) *domain.Failure {
	var failure *domain.Failure
	if errors.As(err, &failure) {
		return failure
	}
	return &domain.Failure{Class: domain.FailureUncertain, Cause: err.Error()}
}

// harmless marks the failure of a read, which cannot have left a write behind.
func harmless(err error) error {
	failure := *classify(err)
	if failure.Class == domain.FailureUncertain {
		failure.Class = domain.FailureRetry
	}
	return &failure
}

// backoff doubles the wait with each failure, up to a limit.
func backoff(first, slowest time.Duration, failures int32) time.Duration {
	const mostDoublings = 16
	return min(first<<min(failures-1, mostDoublings), slowest)
}
