package delivery

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/publish"
	"earshot/internal/route"
	"earshot/internal/store"
)

// Subject is a locked problem or digest.
type Subject struct {
	Q      *store.Queries
	Config *config.Config
	Now    time.Time

	ID, Workspace string
	Route         domain.Route

	// Problem is nil for a digest. Its News is newest first.
	Problem *store.Problem
	News    []store.Event
	// Digest is nil for a problem, and Body is what it shows.
	Digest *store.Digest
	Body   domain.Digest

	db         *store.DB
	change     *problem.Change
	card       domain.Card
	created    time.Time
	critical   bool
	deliveries []*delivery
}

// lockSubject returns nil if the subject has been deleted.
func (p *Publisher) lockSubject(ctx context.Context, q *store.Queries, id string) (s *Subject, err error) {
	s = &Subject{Q: q, Config: p.cfg.Get(), Now: time.Now(), ID: id, db: p.db}
	if strings.HasPrefix(id, domain.DigestPrefix) {
		var digest store.Digest
		digest, err = q.LockDigest(ctx, id)
		s.Digest = &digest
	} else {
		s.change, err = problem.Lock(ctx, q, id)
	}
	switch {
	case store.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("lock %s: %w", id, err)
	case s.Digest != nil:
		return s, s.readDigest(ctx)
	}
	return s, s.readProblem(ctx, p.router)
}

func (s *Subject) readDigest(ctx context.Context) (err error) {
	digest := s.Digest
	if end := s.digestEnd(); !end.IsZero() && !end.After(s.Now) {
		if err := s.Q.EndDigest(ctx, s.ID, &s.Now); err != nil {
			return fmt.Errorf("end digest: %w", err)
		}
		digest.EndedAt = &s.Now
	}
	s.Workspace, s.Route, s.created, s.critical = digest.Workspace, digest.Route, digest.CreatedAt, digest.Kind != domain.DigestSummary
	s.Body, err = publish.Digest(ctx, s.Q, digest, s.Config.Env.PublicURL)
	s.Body.Marker = publish.Marker(s.db, s.ID)
	return err
}

// digestEnd is when a storm or a warning is over unless it is renewed. It is zero for anything else.
func (s *Subject) digestEnd() time.Time {
	const warningQuiet = 30 * time.Second
	switch {
	case s.Digest == nil || s.Digest.EndedAt != nil || s.Digest.Kind == domain.DigestSummary:
		return time.Time{}
	case s.Digest.Kind == domain.DigestStorm:
		return s.Digest.LastAt.Add(s.Config.Publishing.StormQuiet)
	}
	return s.Digest.LastAt.Add(warningQuiet)
}

func (s *Subject) readProblem(ctx context.Context, router *route.Router) (err error) {
	p := &s.change.Problem
	s.Problem, s.Workspace, s.created, s.critical = p, p.Workspace, p.FirstSeen, p.Criticality > domain.NotCritical
	if end := s.snoozeEnd(); !end.IsZero() && !end.After(s.Now) {
		s.change.EndSnooze("The snooze has ended.", s.Now)
		if err := s.change.Save(ctx); err != nil {
			return err
		}
	}
	if s.News, err = s.Q.ListNews(ctx, s.ID); err != nil {
		return fmt.Errorf("read the problem's news: %w", err)
	}
	if s.card, err = publish.Card(ctx, s.Q, p); err != nil {
		return err
	}
	s.card.URL, s.card.Marker = publish.ProblemURL(s.Config.Env.PublicURL, s.ID), publish.Marker(s.db, s.ID)
	if i := slices.IndexFunc(s.News, func(e store.Event) bool { return e.Kind.Alerts() }); i >= 0 {
		s.card.Alert = new(publish.Item(&s.News[i]))
	}
	err = s.reroute(ctx, router)
	s.Route, s.card.Route = p.Route, p.Route
	return err
}

func (s *Subject) snoozeEnd() time.Time {
	if s.Problem == nil || s.Problem.Snooze == nil {
		return time.Time{}
	}
	return s.Problem.Snooze.Until
}

// reroute applies the routes to the problem as it now stands. An emptied problem keeps its last route.
func (s *Subject) reroute(ctx context.Context, router *route.Router) error {
	p := s.Problem
	if p.BestID == "" && (p.ObservationCount == 0 || p.ExpiredReports+p.ExpiredObservations > 0) && p.Route.Reason != "" {
		return nil
	}
	routed, err := router.RouteProblem(ctx, s.Q, p, s.card.Report, s.card.Gateway)
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	if reflect.DeepEqual(routed, p.Route) {
		return nil
	}
	p.Route = routed
	return s.Q.SetProblemRoute(ctx, p.ID, routed)
}

// remind adds a reminder to the news if one is due. Otherwise it returns when one will be, or zero.
func (s *Subject) remind(ctx context.Context) (time.Time, error) {
	i := slices.IndexFunc(s.deliveries, func(d *delivery) bool { return d.row.AlertedAt != nil })
	if i < 0 || s.Problem == nil {
		return time.Time{}, nil
	}
	alert := s.deliveries[i].row
	at := publish.ReminderAt(s.Problem, *alert.AlertedAt)
	if at.IsZero() {
		return at, nil
	}
	if touched, err := s.Q.IsTouchedSince(ctx, s.ID, alert.Alerted); touched || err != nil {
		return time.Time{}, err
	}
	if at.After(s.Now) {
		return at, nil
	}
	if err := s.Q.AddEvent(ctx, store.AddEventParams{
		Workspace: s.Workspace, ProblemID: s.ID, At: s.Now, Kind: domain.EventReminded, Announce: true,
		Detail: "This verified failure is still open, and nobody has acted on it.",
	}); err != nil {
		return time.Time{}, fmt.Errorf("record the reminder: %w", err)
	}
	// No source caused this write, so no source's cap may hold it.
	alert.EditAdmitted = true
	var err error
	s.News, err = s.Q.ListNews(ctx, s.ID)
	return time.Time{}, err
}

// Delivery returns how the subject stands with a destination. It is zero if the subject has no target there.
func (s *Subject) Delivery(to domain.Destination) store.Delivery {
	if d := s.find(to); d != nil {
		return *d.row
	}
	return store.Delivery{}
}

func (s *Subject) find(to domain.Destination) *delivery {
	for _, d := range s.deliveries {
		if d.row.Destination == to {
			return d
		}
	}
	return nil
}
