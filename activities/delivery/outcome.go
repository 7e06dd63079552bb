package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	// twinWatch is how long after a given-up write its twin is looked for.
	twinWatch = 30 * time.Minute
	// A write is given up only after this many searches, since a list can come back empty by mistake.
	missesToGiveUp = 2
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
		row.EditAdmitted = false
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
		row.EditAdmitted = row.EditAdmitted && a.alert != nil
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
	return r.subject.note(ctx, r.q, domain.EventPublished, fmt.Sprintf("GitHub: opened %s#%s. %s", row.Target, row.Ref, a.reason))
}

func (r *review) noteAlert(ctx context.Context, a *attempt) error {
	if a.alert == nil {
		return nil
	}
	return r.subject.note(ctx, r.q, domain.EventPublished, fmt.Sprintf("Slack: alerted %s: %s", a.row.RoutedTo, a.alert.Detail))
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
