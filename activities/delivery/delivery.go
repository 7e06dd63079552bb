// Package delivery makes each destination show what a problem or a digest calls for. It names no destination.
//
// Plan compares what each should show with what it was last sent, and Deliver makes one call. The subject's
// workflow runs both. Both start from Postgres alone, so either may run twice, late, or on another worker.
package delivery

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/route"
	"earshot/internal/store"
)

// Publisher plans and delivers.
type Publisher struct {
	db           *store.DB
	cfg          *config.Live
	router       *route.Router
	destinations []Destination
	writeQueues  writeQueues
}

// New returns a publisher. It plans the destinations in the order given, so a later one can depend on an earlier.
func New(db *store.DB, cfg *config.Live, router *route.Router, destinations ...Destination) *Publisher {
	return &Publisher{db: db, cfg: cfg, router: router, destinations: destinations}
}

// Activities lists the names under which Deliver must be registered.
func (p *Publisher) Activities() (names []string) {
	for _, destination := range p.destinations {
		names = slices.AppendSeq(names, maps.Values(destination.Describe().Activities))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// delivery is a locked row, with the destination and the target that it belongs to.
type delivery struct {
	*Subject
	Description
	to  Destination
	row *store.Delivery
	// stored is the row as it was read.
	stored store.Delivery
	// routedTo is the target that the subject's route names now.
	routedTo string
}

// withSubject locks a subject and its deliveries for one transaction. It does nothing if the subject is gone.
func (p *Publisher) withSubject(ctx context.Context, id string, fn func(*Subject) error) error {
	return p.db.InTx(ctx, func(q *store.Queries) error {
		s, err := p.lockSubject(ctx, q, id)
		if err != nil {
			return err
		}
		if s == nil {
			return q.ForgetSubject(ctx, id)
		}
		if err := p.lockDeliveries(ctx, s); err != nil {
			return err
		}
		return fn(s)
	})
}

// lockDeliveries gives the subject a delivery for each target that it has now, or had before.
func (p *Publisher) lockDeliveries(ctx context.Context, s *Subject) error {
	rows, err := s.Q.LockDeliveries(ctx, s.ID)
	if err != nil {
		return fmt.Errorf("lock deliveries: %w", err)
	}
	for _, to := range p.destinations {
		description := to.Describe()
		targets, known := map[domain.Destination]string{}, map[domain.Destination]store.Delivery{}
		for _, row := range rows {
			if row.Destination.Kind() == description.Name {
				targets[row.Destination], known[row.Destination] = "", row
			}
		}
		for key, target := range to.Targets(s) {
			targets[domain.Destination(strings.TrimSuffix(string(description.Name)+":"+key, ":"))] = target
		}
		for _, name := range slices.Sorted(maps.Keys(targets)) {
			row, exists := known[name]
			if !exists {
				if row, err = s.Q.AddDelivery(ctx, s.ID, name, s.Workspace); err != nil {
					return fmt.Errorf("add delivery: %w", err)
				}
			}
			s.deliveries = append(s.deliveries, &delivery{
				Subject: s, Description: description, to: to, row: &row, stored: row, routedTo: targets[name],
			})
		}
	}
	return nil
}

// save stores the row. A changed decision goes on the timeline, which is how that answers "why did it not alert?".
func (d *delivery) save(ctx context.Context) error {
	row := d.row
	if row.Reason != d.stored.Reason && row.State != domain.DeliveryPending && row.State != domain.DeliverySent {
		kind := domain.EventDecided
		if row.State == domain.DeliveryParked {
			kind = domain.EventParked
		}
		if err := d.note(ctx, kind, row.Reason); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(*row, d.stored) {
		return nil
	}
	if left := d.stored.StormID; left != "" && (row.StormID != left || row.RoutedFor != d.stored.RoutedFor) {
		if err := d.wakeDigest(ctx, left); err != nil {
			return err
		}
	}
	d.stored = *row
	if err := d.Q.SaveDelivery(ctx, store.SaveDeliveryParams{
		SubjectID: row.SubjectID, Destination: row.Destination, State: row.State, Reason: row.Reason,
		Content: row.Content, ContentHash: row.ContentHash, OutlineHash: row.OutlineHash, NextEditAt: row.NextEditAt,
		RoutedTo: row.RoutedTo, RoutedFor: row.RoutedFor, Target: row.Target, Ref: row.Ref, URL: row.URL,
		Closed: row.Closed, SyncedAt: row.SyncedAt, StateUnsure: row.StateUnsure,
		FollowedUp: row.FollowedUp, GoneAt: row.GoneAt, Overwrite: row.Overwrite,
		Admitted: row.Admitted, EditAdmitted: row.EditAdmitted, LastCommand: row.LastCommand, StormID: row.StormID,
		Alerted: row.Alerted, AlertedAt: row.AlertedAt, Announced: row.Announced,
		Intent: row.Intent, SearchedFor: row.SearchedFor, WritingUntil: row.WritingUntil,
		DuplicatesSince: row.DuplicatesSince, DuplicatesAt: row.DuplicatesAt,
		Activity: row.Activity, RateLimit: row.RateLimit, Urgency: row.Urgency,
		Failures: row.Failures, RetryAt: row.RetryAt, Resumed: row.Resumed,
	}); err != nil {
		return fmt.Errorf("save delivery: %w", err)
	}
	return nil
}

// wakeDigest has a storm's digest drop a problem that has left it. The lock keeps a plan that is under way from
// answering the signal with the old list.
func (d *delivery) wakeDigest(ctx context.Context, id string) error {
	if _, err := d.Q.LockDigest(ctx, id); err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("lock the digest: %w", err)
	}
	return problem.WakeWorkflows(ctx, d.Q, []string{id})
}

// note adds to the timeline, which only a problem has.
func (d *delivery) note(ctx context.Context, kind domain.EventKind, detail string) error {
	if d.Problem == nil {
		return nil
	}
	return d.Q.AddEvent(ctx, store.AddEventParams{
		Workspace: d.Workspace, ProblemID: d.ID, At: d.Now, Kind: kind, Detail: d.Title + ": " + detail,
	})
}
