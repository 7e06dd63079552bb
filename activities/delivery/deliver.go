package delivery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/publish"
	"earshot/internal/store"
)

const (
	// clockSkew widens searches, since the service stamps a write by its own clock.
	clockSkew = 5 * time.Minute
	// recordTime is what a worker is allowed for storing an outcome.
	recordTime = 2 * time.Second
)

// StepLimit bounds all the calls of one step.
func StepLimit(p config.Publishing) time.Duration { return p.Timeout * 3 / 2 }

// attempt is a step under way: the delivery as it was when the step began, and what came of it.
type attempt struct {
	*step
	row    store.Delivery
	notice domain.Notice

	place place
	// found is what a search turned up: the write itself, or twins that are still to be dropped.
	found int
	err   error
}

// Deliver makes the next call that one destination needs, if its lane is free. A failure of the
// service is stored with the time of the next try, which all workers honour, and is no error here.
func (p *Publisher) Deliver(ctx context.Context, subjectID string, to domain.Destination) error {
	var a *attempt
	err := p.withSubject(ctx, subjectID, func(r *review) (err error) {
		a, err = r.begin(ctx, subjectID, to)
		return err
	})
	if a == nil || err != nil {
		return err
	}
	// Once begun, a write is seen through even at shutdown: an unknown outcome costs a search.
	ctx = context.WithoutCancel(ctx)
	callCtx, cancel := context.WithTimeout(ctx, StepLimit(p.cfg.Get().Publishing))
	defer cancel()
	a.err = a.call(callCtx, p.outlets[to])
	metrics.Deliveries.WithLabelValues(string(to), outcomeOf(a.err)).Inc()
	return p.withSubject(ctx, subjectID, func(r *review) error { return r.finish(ctx, a) })
}

// begin takes the lane and stores the intent. It returns nil if there is nothing to do now.
func (r *review) begin(ctx context.Context, subjectID string, to domain.Destination) (*attempt, error) {
	if err := r.settle(ctx); err != nil {
		return nil, err
	}
	row, s := r.row(to), r.steps[to]
	if row.WritingUntil != nil {
		return nil, nil
	}
	hold := StepLimit(r.Publishing) + recordTime
	var taken int64
	if s != nil {
		var err error
		if taken, err = r.q.TakeLane(ctx, subjectID, hold, row.Lane); err != nil {
			return nil, fmt.Errorf("take lane: %w", err)
		}
	}
	if taken == 0 {
		return nil, r.releaseLane(ctx, row)
	}
	a := &attempt{step: s}
	until := r.now.Add(hold)
	row.WritingUntil = &until
	if s.action.adds() {
		row.Intent = r.intend(row, a)
		row.Intent.At, row.Intent.GiveUpAt = r.now, until.Add(r.Publishing.Settle)
		if err := r.searchIfRestored(ctx, row, a); err != nil {
			return nil, err
		}
	}
	if s.action == edit {
		// Should the answer be lost and the problem change back, what was last stored would pass for what is shown.
		row.ContentHash, row.StateUnsure = "", s.setsState(row)
	}
	a.row = *row
	if to == domain.GitHub && s.action != search {
		if err := r.q.AddTallies(ctx, []string{githubWrites}, r.now, domain.AllWorkspaces); err != nil {
			return nil, fmt.Errorf("count write: %w", err)
		}
	}
	return a, save(ctx, r.q, row)
}

// intend names the write and the events that it will cover.
func (r *review) intend(row *store.Delivery, a *attempt) *domain.Intent {
	intent := &domain.Intent{Marker: a.content.marker(), Alerted: row.Alerted, Announced: a.newest}
	if a.alert != nil {
		intent.Alerted = a.alert.ID
	}
	if a.action == create {
		return intent
	}
	intent.Notice = true
	intent.Marker = publish.Marker(r.db, fmt.Sprintf("%s after %d and %d", row.SubjectID, row.Alerted, row.Announced))
	a.notice = domain.Notice{Marker: intent.Marker, Loud: a.alert != nil}
	if a.alert != nil {
		a.notice.Items = append(a.notice.Items, publish.Item(a.alert))
		if card := a.content.card; card != nil {
			a.notice.Mention = card.Route.Alert.Mention
		}
	}
	for i := range a.notices {
		a.notice.Items = append(a.notice.Items, publish.Item(&a.notices[i]))
	}
	return intent
}

// searchIfRestored turns a write into a search for it when its cause predates a restore: the
// database that was lost may have made it already.
func (r *review) searchIfRestored(ctx context.Context, row *store.Delivery, a *attempt) error {
	restoredAt, err := r.q.RestoredAt(ctx)
	if err != nil {
		return fmt.Errorf("look for a restore: %w", err)
	}
	cause := a.since
	if a.action == notice && a.alert != nil {
		cause = a.alert.At
	} else if a.action == notice {
		cause = a.notices[0].At
	}
	if cause.Before(restoredAt) && row.SearchedFor.Before(restoredAt) {
		a.action, row.SearchedFor = search, restoredAt
		row.Intent.At, row.Intent.GiveUpAt = cause, r.now
	}
	return nil
}

func (a *attempt) call(ctx context.Context, out outlet) (err error) {
	switch a.action {
	case create:
		a.place, err = out.create(ctx, &a.row, a.step)
	case edit, retire:
		a.place, err = out.edit(ctx, &a.row, a.step)
	case assign:
		err = out.(githubOutlet).assign(ctx, &a.row, a.assignees)
	case notice:
		err = out.notify(ctx, &a.row, a.notice)
	case search:
		err = a.search(ctx, out)
	case dropTwin:
		err = a.dropTwin(ctx, out)
	}
	return err
}

func (a *attempt) search(ctx context.Context, out outlet) error {
	intent := a.row.Intent
	since := intent.At.Add(-clockSkew)
	if intent.Notice {
		there, err := out.notified(ctx, &a.row, intent.Marker, since)
		if there {
			a.found = 1
		}
		return err
	}
	places, err := out.find(ctx, &a.row, intent.Marker, since)
	if a.found = len(places); a.found > 0 {
		a.place = places[0]
	}
	return err
}

func (a *attempt) dropTwin(ctx context.Context, out outlet) error {
	places, err := out.find(ctx, &a.row, a.content.marker(), a.row.TwinsSince.Add(-clockSkew))
	if err != nil {
		return err
	}
	twins := slices.DeleteFunc(places, func(p place) bool { return p.ref == a.row.Ref || p.closed })
	if a.found = len(twins); a.found == 0 {
		return nil
	}
	return out.drop(ctx, &a.row, twins[0])
}
