package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	firstRetry, slowestRetry             = time.Second, 2 * time.Minute
	firstParkedRetry, slowestParkedRetry = 10 * time.Second, 10 * time.Minute

	// duplicateWatch is how long after a given-up write a second post is looked for.
	duplicateWatch = 30 * time.Minute
	// A write is given up only after this many searches, since a list can come back empty by mistake.
	missesToGiveUp = 2
)

// finish stores what came of an attempt. It returns a failure if the write must be tried again.
func (p *Publisher) finish(ctx context.Context, a *attempt) (written domain.Written, err error) {
	begun := &a.call.Row
	var again *domain.Failure
	err = p.withSubject(ctx, begun.SubjectID, func(s *Subject) (err error) {
		d := s.find(begun.Destination)
		// If the lease lapsed and another worker has taken over, its search will find this write.
		if d.row.WritingUntil == nil || !d.row.WritingUntil.Equal(*begun.WritingUntil) {
			return nil
		}
		d.row.WritingUntil = nil
		if a.failure == nil {
			again, err = d.succeed(ctx, a)
		} else {
			again = d.fail(a)
		}
		if again != nil {
			d.row.RetryAt = new(d.Now.Add(again.RetryAfter))
		}
		written = domain.Written{Outcome: "done", URL: d.row.URL}
		if a.failure != nil {
			written.Outcome = a.failure.Cause
		}
		return errors.Join(err, d.save(ctx), a.limit.release(ctx, s.Q, a.action, a.failure, *begun.WritingUntil))
	})
	if err == nil && again != nil {
		return written, again
	}
	return written, err
}

func (d *delivery) succeed(ctx context.Context, a *attempt) (again *domain.Failure, err error) {
	row := d.row
	row.State = domain.DeliveryPending
	if a.action == Search && a.found == 0 {
		return d.recordMiss(), nil
	}
	if row.Failures > 0 {
		// Whatever was wrong with this target may be fixed for the others too.
		if err := errors.Join(d.Q.UnparkDeliveries(ctx, row.RoutedTo, d.ID), d.Q.Notify(ctx, []string{notify.Deliveries})); err != nil {
			return nil, fmt.Errorf("unpark deliveries: %w", err)
		}
	}
	row.Failures, row.RetryAt = 0, nil
	switch a.action {
	case Create:
		d.recordContent(a)
		err = d.recordAdded(ctx, a)
	case Notify, Search:
		err = errors.Join(d.recordAdded(ctx, a), d.rememberQuote(ctx, a))
	case DeleteQuote:
		err = d.forgetQuote(ctx, a.unwanted)
	case Edit:
		d.recordEdit(a)
	case FollowUp:
		a.followedUp(row)
	case DropDuplicate:
		d.watchDuplicates(a.found > 1)
	}
	return nil, err
}

// recordContent notes what the post now shows.
func (d *delivery) recordContent(a *attempt) {
	row := d.row
	row.Content, row.ContentHash, row.OutlineHash = a.rendered.json, a.rendered.hash, a.rendered.outline
	row.NextEditAt = d.Now.Add(d.editInterval())
}

func (d *delivery) recordEdit(a *attempt) {
	row := d.row
	if a.leaving {
		d.abandonPost()
		return
	}
	d.recordContent(a)
	row.Target, row.Ref, row.URL, row.EditAdmitted = a.post.Target, a.post.Ref, a.post.URL, false
	if a.post.ChangedAt != nil {
		row.Closed, row.SyncedAt, row.StateUnsure = a.Closed, a.post.ChangedAt, false
	}
	// An erasure during the write needs a write of its own.
	row.Overwrite = row.Overwrite && !a.call.Row.Overwrite
}

// abandonPost leaves a post behind, so that the problem starts afresh in its new workspace.
func (d *delivery) abandonPost() {
	clearPost(d.row)
	d.row.Admitted, d.row.StormID = 0, ""
}

// recordAdded notes a post or a notice that was made or found, and the events that it covered.
func (d *delivery) recordAdded(ctx context.Context, a *attempt) error {
	row, intent := d.row, a.intent
	alerted := intent.Alerted != row.Alerted && a.Alert != nil
	row.Alerted, row.Announced, row.Intent = intent.Alerted, intent.Announced, nil
	if intent.Notice {
		row.EditAdmitted = row.EditAdmitted && alerted
	} else {
		row.Target, row.Ref, row.URL, row.GoneAt = a.post.Target, a.post.Ref, a.post.URL, nil
		if a.found > 1 {
			row.DuplicatesSince = cmp.Or(row.DuplicatesSince, &intent.At)
		}
		if row.DuplicatesSince != nil {
			d.watchDuplicates(a.found > 1)
		}
	}
	switch {
	case alerted:
		row.AlertedAt = &d.Now
		return d.note(ctx, domain.EventPublished, fmt.Sprintf("alerted %s: %s", row.RoutedTo, a.Alert.Detail))
	case intent.Notice:
		return nil
	case a.post.Note != "":
		return d.note(ctx, domain.EventPublished, a.post.Note)
	}
	return d.note(ctx, domain.EventPublished, fmt.Sprintf("opened %s#%s. %s", row.Target, row.Ref, a.Reason))
}

// recordMiss handles a search that did not find the write.
func (d *delivery) recordMiss() *domain.Failure {
	row, intent := d.row, *d.row.Intent
	intent.Misses++
	if row.Failures == 0 {
		row.Reason = "The outcome of a write is unknown, so Earshot is looking for it."
	}
	if intent.Misses < missesToGiveUp || d.Now.Before(intent.GiveUpAt) {
		row.Intent = &intent
		wait := min(backoff(firstRetry, slowestRetry, int32(intent.Misses)+1), intent.GiveUpAt.Sub(d.Now))
		return retryIn(wait, domain.FailureUncertain, row.Reason)
	}
	row.Intent = nil
	if !intent.Notice {
		row.DuplicatesSince = cmp.Or(row.DuplicatesSince, &intent.At)
	}
	return retryIn(0, domain.FailureRetry, row.Reason)
}

// watchDuplicates schedules the next look for a second post, at growing intervals, or ends the watch.
func (d *delivery) watchDuplicates(more bool) {
	row, next := d.row, d.Now
	switch age := d.Now.Sub(*row.DuplicatesSince); {
	case more:
	case row.DuplicatesAt == nil:
		next = next.Add(d.Config.Publishing.Settle / 3)
	case age > duplicateWatch:
		row.DuplicatesSince, row.DuplicatesAt = nil, nil
		return
	default:
		next = next.Add(age / 2)
	}
	row.DuplicatesAt = &next
}

// fail returns the failure to retry, or nil if the post is gone and the workflow should plan again.
func (d *delivery) fail(a *attempt) *domain.Failure {
	row, failure := d.row, a.failure
	if failure.Class == domain.FailureGone && row.Ref != "" {
		switch {
		case a.action == DropDuplicate:
			d.watchDuplicates(false)
		case a.leaving:
			d.abandonPost()
		default:
			clearPost(row)
			row.GoneAt = &d.Now
		}
		return nil
	}
	if a.action.adds() && row.Intent != nil {
		intent := *row.Intent
		intent.GiveUpAt = d.Now.Add(d.Config.Publishing.Settle)
		row.Intent = nil
		if failure.Class == domain.FailureUncertain {
			row.Intent = &intent
		}
	}
	row.Failures++
	row.State, row.Reason = domain.DeliveryPending, failure.Cause
	wait := backoff(firstRetry, slowestRetry, row.Failures)
	switch failure.Class {
	case domain.FailureThrottled:
		wait = min(failure.RetryAfter, longestThrottle)
	case domain.FailureOperator, domain.FailureGone:
		row.State, wait = domain.DeliveryParked, backoff(firstParkedRetry, slowestParkedRetry, row.Failures)
	case domain.FailureRetry, domain.FailureUncertain:
	}
	return retryIn(wait, failure.Class, failure.Cause)
}

// Park sets aside a write that keeps failing on Earshot's side. It is shown, and tried again at the slowest pace.
func (p *Publisher) Park(ctx context.Context, write domain.Write, cause string) error {
	const longest = 500
	return p.db.ParkDelivery(ctx, store.ParkDeliveryParams{
		SubjectID: write.SubjectID, Destination: write.Destination, Reason: domain.Shorten(cause, longest), Wait: slowestParkedRetry,
	})
}

// retryIn never says zero, which Temporal would take for "by the retry policy".
func retryIn(wait time.Duration, class domain.FailureClass, cause string) *domain.Failure {
	return &domain.Failure{Class: class, Cause: cause, RetryAfter: max(wait, time.Millisecond)}
}

// backoff doubles the wait with each failure, up to a limit.
func backoff(first, slowest time.Duration, failures int32) time.Duration {
	const mostDoublings = 16
	return min(first<<min(failures-1, mostDoublings), slowest)
}
