package delivery

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	firstRetry, slowestRetry             = time.Second, 2 * time.Minute
	firstParkedRetry, slowestParkedRetry = 10 * time.Second, 10 * time.Minute
)

func (r *review) fail(ctx context.Context, row *store.Delivery, a *attempt) error {
	intended := a.action.adds()
	if changed, ok := errors.AsType[visibilityChanged](a.err); ok {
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

func outcomeOf(err error) string {
	if err == nil || errors.As(err, new(visibilityChanged)) {
		return "ok"
	}
	return string(classify(err).Class)
}

func classify(err error) *domain.Failure {
	if failure, ok := errors.AsType[*domain.Failure](err); ok {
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
