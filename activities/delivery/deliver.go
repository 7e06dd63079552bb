package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// clockSkew widens searches, since the service stamps a write by its own clock.
const clockSkew = 5 * time.Minute

// callLimit bounds all the requests of one call, and callLease adds the time to store before and after it.
func callLimit(p config.Publishing) time.Duration { return p.Timeout * 3 / 2 }
func callLease(p config.Publishing) time.Duration { return callLimit(p) + 2*storeTime }

// storeTime is allowed for storing the intent, and again for storing the outcome.
const storeTime = time.Second

// attempt is a call under way, and what came of it.
type attempt struct {
	*step
	to     Destination
	call   *Call
	marker string
	// intent is set when the call adds something, or looks for what was added.
	intent *domain.Intent
	// quoted is the report whose evidence the call's notice shows, if any.
	quoted string

	post Post
	// found is what a search turned up: the write itself, or duplicates that are still to be dropped.
	found int
	// followedUp is the change that a follow-up asks for.
	followedUp func(*store.Delivery)
	failure    *domain.Failure
}

// Deliver makes one call, if the write is still the next that its delivery needs. When the service fails, it
// returns a *domain.Failure that says when to try again.
func (p *Publisher) Deliver(ctx context.Context, write domain.Write) (domain.Written, error) {
	a, skipped, err := p.begin(ctx, write)
	if a == nil {
		return domain.Written{Outcome: skipped}, err
	}
	// Once begun, a call is seen through even at shutdown: an unknown outcome costs a search.
	ctx = context.WithoutCancel(ctx)
	callCtx, cancel := context.WithTimeout(ctx, callLimit(p.cfg.Get().Publishing))
	defer cancel()
	// A worker that was frozen or cut off can get here late, when another has made a newer write that this would undo.
	callCtx, cancel = context.WithDeadline(callCtx, a.call.Row.WritingUntil.Add(-storeTime))
	defer cancel()
	if callCtx.Err() != nil {
		return domain.Written{Outcome: "its lease ran out"}, nil
	}
	outcome := "ok"
	if err := a.run(callCtx); err != nil {
		a.failure = domain.AsFailure(err)
		outcome = string(a.failure.Class)
	}
	metrics.Deliveries.WithLabelValues(string(write.Destination.Kind()), outcome).Inc()
	return p.finish(ctx, a)
}

// begin waits a little for the rate limit, takes it, and stores the intent. With no attempt, it says why.
func (p *Publisher) begin(ctx context.Context, write domain.Write) (a *attempt, skipped string, err error) {
	const putOff = "put off by the rate limit"
	deadline := time.Now().Add(longestWait)
	due, a, err := p.try(ctx, write)
	if due != nil {
		leave := p.writeQueues.join(ctx, due, deadline)
		if leave == nil {
			return nil, putOff, ctx.Err()
		}
		defer leave()
	}
	for ; due != nil; due, a, err = p.try(ctx, write) {
		if free, err := due.limit.await(ctx, p.db.Queries, due.urgency, deadline); !free {
			return nil, putOff, err
		}
	}
	return a, "no longer needed", err
}

// try returns an attempt if the write's rate limit is free, and else the step that is still due, if any.
func (p *Publisher) try(ctx context.Context, write domain.Write) (due *step, a *attempt, err error) {
	err = p.withSubject(ctx, write.SubjectID, func(s *Subject) (err error) {
		if d := s.find(write.Destination); d != nil {
			due, a, err = d.begin(ctx, write.Activity)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return due, a, nil
}

// begin returns an attempt at the activity's step if its rate limit is free, and else the step, if there is one.
func (d *delivery) begin(ctx context.Context, activity string) (*step, *attempt, error) {
	next, err := d.next(ctx)
	if err != nil {
		return nil, nil, err
	}
	row, s := d.row, next.step
	if s == nil || row.Activity != activity {
		return nil, nil, d.save(ctx)
	}
	s.urgency = row.Urgency
	answer := s.separateAnswers()
	a := &attempt{step: s, to: d.to, call: &Call{Want: s.Want}, marker: publish.Marker(d.db, d.ID)}
	a.call.Notice = d.notice(s)
	if err := d.quote(ctx, a, answer); err != nil {
		return nil, nil, err
	}
	cause, restoredAt, err := d.restoredSince(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	// The lease runs from now, since the wait for the subject's lock may have been long.
	lease := callLease(d.Config.Publishing)
	until := time.Now().Add(lease).Truncate(time.Microsecond)
	if taken, err := s.limit.take(ctx, d.Q, s.urgency, lease); !taken || err != nil {
		return s, nil, errors.Join(err, d.save(ctx))
	}
	row.WritingUntil, row.RateLimit = &until, ""
	switch s.action {
	case Create, Notify:
		a.intent = d.newIntent(a)
		if !restoredAt.IsZero() {
			// The database that was lost may have made this write already.
			s.action, row.SearchedFor = Search, restoredAt
			a.intent.At, a.intent.GiveUpAt = cause, d.Now
		}
		if _, searchable := d.to.(Finder); searchable {
			row.Intent = a.intent
		}
	case Search:
		a.intent = row.Intent
		if a.intent.Notice {
			a.call.Notice = &domain.Notice{Marker: a.intent.Marker}
		}
	case Edit:
		// Forget the hash now. If the answer is lost and the problem changes back, the old hash would hide that an edit is needed.
		row.ContentHash, row.StateUnsure = "", s.changesState(row)
	case FollowUp, DropDuplicate, DeleteQuote:
	}
	a.call.Row = *row
	return nil, a, d.save(ctx)
}

// notice gathers the news that a step tells of. It is nil if the step makes the post itself.
func (d *delivery) notice(s *step) *domain.Notice {
	if s.action != Notify {
		return nil
	}
	row := d.row
	notice := &domain.Notice{
		Marker: publish.Marker(d.db, fmt.Sprintf("%s after %d and %d", d.ID, row.Alerted, row.Announced)), Loud: s.Alert != nil,
	}
	events := s.Notices
	if s.Alert != nil {
		events = append([]store.Event{*s.Alert}, events...)
	}
	for i, event := range events {
		notice.Items = append(notice.Items, publish.Item(&events[i]))
		if notice.Loud || event.Kind == domain.EventReminded {
			notice.Mention = d.Route.Alert.Mention
		}
	}
	return notice
}

// newIntent names a write and the events that it covers.
func (d *delivery) newIntent(a *attempt) *domain.Intent {
	intent := &domain.Intent{
		Marker: a.marker, Alerted: d.row.Alerted, Announced: d.row.Announced, Quoted: a.quoted,
		At: d.Now, GiveUpAt: d.row.WritingUntil.Add(d.Config.Publishing.Settle),
	}
	if a.Alert != nil {
		intent.Alerted = a.Alert.ID
	}
	if len(a.Notices) > 0 {
		intent.Announced = a.Notices[len(a.Notices)-1].ID
	}
	if notice := a.call.Notice; notice != nil {
		intent.Notice, intent.Marker = true, notice.Marker
	}
	return intent
}

// restoredSince returns the time of a restore that came after a write's cause, if the write has not been looked for since.
func (d *delivery) restoredSince(ctx context.Context, s *step) (cause, restoredAt time.Time, err error) {
	if _, searchable := d.to.(Finder); !searchable || !s.action.adds() {
		return cause, restoredAt, nil
	}
	switch {
	case s.action == Create:
		cause = d.created
	case s.Alert != nil:
		cause = s.Alert.At
	default:
		cause = s.Notices[0].At
	}
	if restoredAt, err = d.Q.RestoredAt(ctx); err != nil {
		return cause, restoredAt, fmt.Errorf("look for a restore: %w", err)
	}
	if cause.Before(restoredAt) && d.row.SearchedFor.Before(restoredAt) {
		return cause, restoredAt, nil
	}
	return cause, time.Time{}, nil
}

func (a *attempt) run(ctx context.Context) (err error) {
	switch a.action {
	case Create, Notify:
		a.post, err = a.to.Send(ctx, a.call)
	case Edit:
		a.post, err = a.to.(Editor).Edit(ctx, a.call)
	case FollowUp:
		a.followedUp, err = a.FollowUp(ctx)
	case Search:
		err = a.search(ctx, a.to.(Finder))
	case DropDuplicate:
		err = a.dropDuplicate(ctx, a.to.(Finder))
	case DeleteQuote:
		err = a.to.(Quoter).DeleteNotice(ctx, Post{Target: a.unwanted.Target, Ref: a.unwanted.Ref})
	}
	return err
}

func (a *attempt) search(ctx context.Context, finder Finder) error {
	posts, err := finder.Find(ctx, a.call, a.intent.Marker, a.intent.At.Add(-clockSkew))
	a.found = len(posts)
	if a.found > 0 {
		a.post = posts[0]
	}
	return err
}

func (a *attempt) dropDuplicate(ctx context.Context, finder Finder) error {
	row := &a.call.Row
	posts, err := finder.Find(ctx, a.call, a.marker, row.DuplicatesSince.Add(-clockSkew))
	duplicates := slices.DeleteFunc(posts, func(p Post) bool { return p.Ref == row.Ref || p.Closed })
	a.found = len(duplicates)
	if a.found == 0 || err != nil {
		return err
	}
	return finder.Drop(ctx, a.call, duplicates[0])
}
