// Package delivery makes Slack and GitHub show what each problem and bulletin calls for.
//
// Review compares what a destination should show with what it was last sent, and queues any
// difference in that destination's lane. Deliver, when the lane is offered, makes one write. Both
// start from Postgres alone, so either may run twice, late, or on another worker.
package delivery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"earshot/integrations/github"
	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// Publisher reviews and delivers.
type Publisher struct {
	db      *store.DB
	cfg     *config.Live
	router  *route.Router
	outlets map[domain.Destination]outlet
}

// New returns a publisher. Where a client is nil, it stores previews.
func New(db *store.DB, cfg *config.Live, router *route.Router, slackClient *slack.Client, githubClient *github.Client) *Publisher {
	return &Publisher{db: db, cfg: cfg, router: router, outlets: map[domain.Destination]outlet{
		domain.Slack:  slackOutlet{slackClient},
		domain.GitHub: githubOutlet{githubClient},
	}}
}

// Review decides what each destination needs for a problem or bulletin, and calls neither.
func (p *Publisher) Review(ctx context.Context, subjectID string) error {
	return p.withSubject(ctx, subjectID, func(r *review) error { return r.settle(ctx) })
}

// review is one transaction's look at a locked subject and its deliveries.
type review struct {
	*Publisher
	q   *store.Queries
	now time.Time
	*config.Config

	subject subject
	// rows has Slack first: whether its alert went into a digest decides whether an issue is due.
	rows   []*store.Delivery
	stored []store.Delivery
	steps  map[domain.Destination]*step
}

// subject is a problem or a bulletin.
type subject interface {
	// want says what the destination should show. It may admit the delivery under the caps.
	want(ctx context.Context, row *store.Delivery) (want, error)
	// note adds to the subject's timeline, if it has one.
	note(ctx context.Context, q *store.Queries, kind domain.EventKind, detail string) error
}

func (p *Publisher) withSubject(ctx context.Context, id string, fn func(*review) error) error {
	return p.db.InTx(ctx, func(q *store.Queries) (err error) {
		r := &review{Publisher: p, q: q, now: time.Now(), Config: p.cfg.Get()}
		if strings.HasPrefix(id, domain.BulletinPrefix) {
			r.subject, err = lockBulletin(ctx, r, id)
		} else {
			r.subject, err = lockProblem(ctx, r, id)
		}
		if store.IsNotFound(err) {
			return q.DeleteDeliveries(ctx, id)
		}
		if err != nil {
			return err
		}
		if r.stored, err = q.LockDeliveries(ctx, id); err != nil {
			return fmt.Errorf("lock deliveries: %w", err)
		}
		for _, row := range r.stored {
			r.rows = append(r.rows, &row)
		}
		return fn(r)
	})
}

func (r *review) row(to domain.Destination) *store.Delivery {
	for _, row := range r.rows {
		if row.Destination == to {
			return row
		}
	}
	panic("a subject has a delivery for every destination")
}

// settle works out and stores the next step of every delivery.
func (r *review) settle(ctx context.Context) error {
	r.steps = map[domain.Destination]*step{}
	for _, row := range r.rows {
		if err := r.plan(ctx, row); err != nil {
			return err
		}
	}
	var err error
	for i, row := range r.rows {
		if row.Lane != "" && row.Lane != r.stored[i].Lane {
			err = errors.Join(err, r.q.OpenLane(ctx, row.Lane), r.q.Notify(ctx, []string{notify.Lanes}))
		}
		err = errors.Join(err, r.explain(ctx, r.q, row, &r.stored[i]), save(ctx, r.q, row))
		r.stored[i] = *row
	}
	if err != nil {
		return fmt.Errorf("store the review: %w", err)
	}
	return nil
}

// explain puts a changed decision on the timeline, which is how it answers "why did it not alert?".
func (r *review) explain(ctx context.Context, q *store.Queries, row, was *store.Delivery) error {
	if row.Reason == was.Reason || row.State == domain.DeliveryPending || row.State == domain.DeliverySent {
		return nil
	}
	kind := domain.EventDecided
	if row.State == domain.DeliveryParked {
		kind = domain.EventParked
	}
	return r.subject.note(ctx, q, kind, r.outlets[row.Destination].name()+": "+row.Reason)
}

func save(ctx context.Context, q *store.Queries, d *store.Delivery) error {
	if err := q.SaveDelivery(ctx, store.SaveDeliveryParams{
		SubjectID: d.SubjectID, Destination: d.Destination, State: d.State, Reason: d.Reason,
		Content: d.Content, ContentHash: d.ContentHash, GistHash: d.GistHash,
		RoutedTo: d.RoutedTo, RoutedFor: d.RoutedFor, Target: d.Target, Ref: d.Ref, URL: d.URL, Closed: d.Closed,
		SyncedAt: d.SyncedAt, StateUnsure: d.StateUnsure, Assigned: d.Assigned, GoneAt: d.GoneAt, Overwrite: d.Overwrite,
		Admitted: d.Admitted, Alerted: d.Alerted, Announced: d.Announced, StormID: d.StormID,
		EditAdmitted: d.EditAdmitted, LastCommand: d.LastCommand,
		Intent: d.Intent, SearchedFor: d.SearchedFor, TwinsSince: d.TwinsSince, TwinsAt: d.TwinsAt, WritingUntil: d.WritingUntil,
		Failures: d.Failures, RetryAt: d.RetryAt, DueAt: d.DueAt, CalmAt: d.CalmAt, Lane: d.Lane, Urgency: d.Urgency,
	}); err != nil {
		return fmt.Errorf("save delivery: %w", err)
	}
	return nil
}
