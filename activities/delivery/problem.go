package delivery

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/route"
	"earshot/internal/store"
)

type problemSubject struct {
	*review
	problem store.Problem
	card    domain.Card
	news    []store.Event
}

func lockProblem(ctx context.Context, r *review, id string) (subject, error) {
	s := &problemSubject{review: r}
	var err error
	if s.problem, err = r.q.LockProblem(ctx, id); err != nil {
		return nil, fmt.Errorf("lock problem: %w", err)
	}
	if s.news, err = r.q.ListNews(ctx, id); err != nil {
		return nil, fmt.Errorf("read the problem's news: %w", err)
	}
	if s.card, err = publish.Card(ctx, r.q, &s.problem); err != nil {
		// Not wrapped: a missing report must not be taken for a missing problem.
		return nil, fmt.Errorf("gather card: %s", err.Error())
	}
	s.card.URL, s.card.Marker = publish.ProblemURL(r.Env.PublicURL, id), publish.Marker(r.db, id)
	if i := slices.IndexFunc(s.news, func(e store.Event) bool { return e.Kind.Alerts() }); i >= 0 {
		item := publish.Item(&s.news[i])
		s.card.Alert = &item
	}
	return s, s.reroute(ctx)
}

// reroute applies the routes to the problem as it now stands. An emptied problem keeps its last route.
func (s *problemSubject) reroute(ctx context.Context) error {
	p := &s.problem
	if p.BestID == "" && (p.ObservationCount == 0 || p.ExpiredReports+p.ExpiredObservations > 0) && p.Route.Reason != "" {
		return nil
	}
	routed, err := s.router.Route(ctx, s.q, route.Case{
		Workspace: p.Workspace, Report: s.card.Report, Gateway: s.card.Gateway, Criticality: p.Criticality,
		Adjustment: p.Adjustment,
	})
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	if reflect.DeepEqual(routed, p.Route) {
		return nil
	}
	p.Route, s.card.Route = routed, routed
	return s.q.SetProblemRoute(ctx, p.ID, routed)
}

func (s *problemSubject) note(ctx context.Context, q *store.Queries, kind domain.EventKind, detail string) error {
	return q.AddEvent(ctx, store.AddEventParams{
		Workspace: s.problem.Workspace, ProblemID: s.problem.ID, At: s.now, Kind: kind, Detail: detail,
	})
}

func (s *problemSubject) want(ctx context.Context, row *store.Delivery) (want, error) {
	p, card := &s.problem, s.card
	w := s.routed(row, p.Route, p.Workspace)
	w.since = p.FirstSeen
	w.content.card, w.critical = &card, p.Criticality > domain.NotCritical
	w.notices = publish.Notices(p, s.news, row.Destination, row.Announced)
	if len(s.news) > 0 {
		w.newest = s.news[0].ID
	}
	if row.Ref != "" && row.RoutedFor != p.Workspace {
		if w.retire = row.RoutedTo != w.target; w.retire {
			// Earshot lets go of it, so it must keep no text that a later erasure could not reach.
			card = publish.Withhold(card, "It was handed to another workspace.")
			card.MovedTo, w.preview = p.Workspace, !s.outlets[row.Destination].connected()
		} else {
			row.RoutedFor = p.Workspace
		}
	}
	if row.Destination == domain.Slack {
		card.IssueURL = s.row(domain.GitHub).URL
		decision, err := s.gate(&w).PlanAlert(ctx, row)
		s.apply(&w, decision)
		return w, err
	}
	return w, s.wantIssue(ctx, row, &w)
}

func (s *problemSubject) gate(w *want) *publish.Gate {
	w.gate = &publish.Gate{
		Q: s.q, Limits: s.Publishing, Now: s.now, Problem: &s.problem, News: s.news, DryRun: w.preview || w.retire,
	}
	return w.gate
}

func (s *problemSubject) apply(w *want, d publish.Decision) {
	w.open, w.alert, w.state, w.reason = d.Write, d.Alert, cmp.Or(d.State, w.state), d.Reason
	if d.Hold != nil {
		s.hold(w, d.Hold)
	}
}

// hold asks again less often the older a problem is, so that a flood's leftovers cost little.
func (s *problemSubject) hold(w *want, hold *publish.Hold) {
	w.state, w.reason, w.again = domain.DeliveryHeld, hold.Why, hold.Until
	if hold.ForAll {
		w.calm = hold.Until
	}
	if aged := s.now.Add(s.now.Sub(s.problem.LastSeen) / 10); aged.After(w.again) {
		w.again = aged
	}
}
