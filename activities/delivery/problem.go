package delivery

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/triage"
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
	route, err := s.router.Route(ctx, s.q, triage.Case{
		Workspace: p.Workspace, Report: s.card.Report, Gateway: s.card.Gateway, Criticality: p.Criticality,
	})
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	if reflect.DeepEqual(route, p.Route) {
		return nil
	}
	p.Route, s.card.Route = route, route
	return s.q.SetProblemRoute(ctx, p.ID, route)
}

func (s *problemSubject) note(ctx context.Context, kind domain.EventKind, detail string) error {
	return s.q.AddEvent(ctx, store.AddEventParams{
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
		return w, s.wantAlert(ctx, row, &w)
	}
	return w, s.wantIssue(ctx, row, &w)
}

func (s *problemSubject) wantAlert(ctx context.Context, row *store.Delivery, w *want) error {
	event, why := publish.Alert(&s.problem, s.news, row.Alerted, s.now)
	if event == nil {
		switch {
		case row.Ref != "":
		case row.StormID != "":
			w.state, w.reason = domain.DeliveryDigested, digestedReason
		default:
			w.reason = why
		}
		return nil
	}
	if event.ID > row.Admitted && !w.preview && !w.retire {
		if admitted, err := s.admitAlert(ctx, row, w, event); !admitted || err != nil {
			return err
		}
	}
	w.open, w.alert, w.reason = true, event, event.Detail
	return nil
}

const digestedReason = "The channel was in a storm, so the alert went into its digest."

func (s *problemSubject) admitAlert(ctx context.Context, row *store.Delivery, w *want, event *store.Event) (bool, error) {
	if paused, err := s.holdIfPaused(ctx, w); paused || err != nil {
		return false, err
	}
	hold, stormID, err := s.gate().AdmitAlert(ctx, &s.problem, event)
	switch {
	case err != nil:
		return false, err
	case hold != nil:
		s.hold(w, hold)
		return false, nil
	case stormID != "":
		row.StormID, row.Admitted, row.Alerted = stormID, event.ID, event.ID
		w.state, w.reason = domain.DeliveryDigested, digestedReason
		return false, nil
	}
	row.Admitted = event.ID
	return true, nil
}

func (s *problemSubject) wantIssue(ctx context.Context, row *store.Delivery, w *want) (err error) {
	p := &s.problem
	w.assignees = p.Route.Assignees
	if w.public, err = s.q.IsPublicRepository(ctx, currentTarget(row, w)); err != nil {
		return fmt.Errorf("read the repository's visibility: %w", err)
	}
	guarded := w.public && !p.Route.Issue.PublicText
	if guarded && !w.retire {
		if *w.content.card, err = publish.ForPublic(ctx, s.q, p, *w.content.card); err != nil {
			return err
		}
	}
	if row.Ref != "" {
		w.frozen = p.ExpiredReports > 0 && !row.Overwrite && !w.retire && (p.BestID == "" || p.AcceptedAt != nil && w.content.card.Withheld != "")
		w.closing, err = s.closing(ctx, row, w)
		return err
	}
	var wanted bool
	if wanted, w.reason = publish.Issue(p); !wanted {
		return nil
	}
	switch {
	case row.GoneAt != nil && !s.revivedSince(*row.GoneAt):
		w.reason = "No issue: a person deleted it. Accepting the problem opens another."
	case guarded && p.AcceptedAt == nil:
		w.state, w.reason = domain.DeliveryHeld, "Held until an operator accepts it: the repository is public."
	case row.Admitted > 0 || w.preview:
		w.open = true
	default:
		w.open, err = s.admitIssue(ctx, row, w)
	}
	return err
}

func (s *problemSubject) admitIssue(ctx context.Context, row *store.Delivery, w *want) (bool, error) {
	if stormID := s.row(domain.Slack).StormID; stormID != "" && s.problem.AcceptedAt == nil {
		storm, err := s.q.GetBulletin(ctx, stormID)
		if err != nil && !store.IsNotFound(err) {
			return false, fmt.Errorf("read storm: %w", err)
		}
		if err == nil && (storm.EndedAt == nil || !s.problem.LastSeen.After(*storm.EndedAt)) {
			w.state = domain.DeliveryDigested
			w.reason = "It is in a storm's incident issue. It gets its own if it is reported after the storm, or accepted."
			return false, nil
		}
	}
	if paused, err := s.holdIfPaused(ctx, w); paused || err != nil {
		return false, err
	}
	hold, err := s.gate().AdmitIssue(ctx, &s.problem)
	if err != nil {
		return false, err
	}
	if hold != nil {
		s.hold(w, hold)
		return false, nil
	}
	row.Admitted = 1
	return true, nil
}

// holdIfPaused keeps admission back until writes resume, when the caps and the storm rule can see the whole pile at once.
func (s *problemSubject) holdIfPaused(ctx context.Context, w *want) (bool, error) {
	paused, err := s.q.IsPaused(ctx, s.problem.Workspace)
	if err != nil {
		return false, fmt.Errorf("check for a pause: %w", err)
	}
	if paused {
		w.state, w.reason = domain.DeliveryPaused, pausedReason
	}
	return paused, nil
}

func (s *problemSubject) gate() publish.Gate {
	return publish.Gate{Q: s.q, Limits: s.Publishing, Now: s.now}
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

func (s *problemSubject) revivedSince(at time.Time) bool {
	return s.problem.AcceptedAt != nil && s.problem.AcceptedAt.After(at) ||
		slices.ContainsFunc(s.news, func(e store.Event) bool { return e.Kind == domain.EventRegressed && e.At.After(at) })
}

func (s *problemSubject) closing(ctx context.Context, row *store.Delivery, w *want) (*closing, error) {
	p := &s.problem
	if p.Status != domain.StatusResolved && !w.retire {
		return nil, nil
	}
	c := &closing{resolution: cmp.Or(p.Resolution, domain.ResolutionIgnored)}
	if p.MergedInto == "" {
		return c, nil
	}
	survivor, err := s.q.IssueOfProblem(ctx, p.MergedInto)
	if err != nil && !store.IsNotFound(err) {
		return nil, fmt.Errorf("find the surviving issue: %w", err)
	}
	if strings.EqualFold(survivor.Target, row.Target) {
		c.duplicateOf, _ = strconv.Atoi(survivor.Ref)
	}
	return c, nil
}
