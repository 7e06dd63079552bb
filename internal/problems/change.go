// Package problems is the one way to change a problem. Whoever changes it, its rank follows, its
// timeline is written, and its Slack thread, GitHub issue, receipts and pages hear of it, all in
// the caller's transaction.
package problems

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/notify"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// Change is a locked problem. Set its fields or call its methods, then Save.
type Change struct {
	store.Problem
	q      *store.Queries
	before store.Problem
	events []Event
	// newStanding means that a source did something it had not, which may free a held problem.
	newStanding bool
	// newToken means that this source has a token, which the caps on anonymous sources do not hold.
	newToken bool
}

// Event is an entry for the problem's timeline. Detail never quotes an agent.
type Event struct {
	Kind     domain.EventKind
	Actor    string
	Detail   string
	ReportID string
	// At is now when zero.
	At time.Time
	// Announce tells the problem's thread and issue, if it has them.
	Announce bool
}

// Lock holds a problem until the transaction ends. Lock several in the order of their ids, and before any report.
func Lock(ctx context.Context, q *store.Queries, id string) (*Change, error) {
	row, err := q.LockProblem(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("lock problem: %w", err)
	}
	return &Change{Problem: row, q: q, before: row}, nil
}

// LockReport locks a report and, first, its problem. The change is nil while the report has none.
func LockReport(ctx context.Context, q *store.Queries, id string) (store.Report, *Change, error) {
	problemID, err := q.ProblemOfReport(ctx, id)
	if err != nil {
		return store.Report{}, nil, fmt.Errorf("find report: %w", err)
	}
	for {
		var change *Change
		if problemID != nil {
			if change, err = Lock(ctx, q, *problemID); err != nil {
				return store.Report{}, nil, err
			}
		}
		report, err := q.LockReportRow(ctx, id)
		if err != nil {
			return store.Report{}, nil, fmt.Errorf("lock report: %w", err)
		}
		if report.ProblemID == nil {
			return report, nil, nil
		}
		if change != nil && change.ID == *report.ProblemID {
			return report, change, nil
		}
		// It was triaged or moved in between. Now that it is locked, it stays.
		problemID = report.ProblemID
	}
}

// Found creates an empty problem, to be filled by AddReport, AddObservations or Include.
func Found(ctx context.Context, q *store.Queries, workspace, origin string, at time.Time) (*Change, error) {
	return FoundAs(ctx, q, domain.NewID(domain.ProblemPrefix, at), workspace, origin, at)
}

// FoundAs is Found with a given id.
func FoundAs(ctx context.Context, q *store.Queries, id, workspace, origin string, at time.Time) (*Change, error) {
	row, err := q.InsertProblem(ctx, store.InsertProblemParams{ID: id, Workspace: workspace, Origin: origin, At: at})
	if err != nil {
		return nil, fmt.Errorf("found problem: %w", err)
	}
	return &Change{Problem: row, q: q, before: row}, nil
}

// Record adds an event to the timeline when the change is saved.
func (c *Change) Record(event Event) {
	if event.At.IsZero() {
		event.At = time.Now()
	}
	c.events = append(c.events, event)
}

// Save stores the problem and has Slack and GitHub brought up to date at once.
func (c *Change) Save(ctx context.Context) error { return c.save(ctx, true) }

// SaveArrivals stores a problem that only gained submissions. Unless they changed what the rules
// call for, Slack and GitHub wait for their next edit of counts. The topics are notified as well.
func (c *Change) SaveArrivals(ctx context.Context, topics ...string) error {
	return c.save(ctx, c.isNews(), topics...)
}

// SaveUnseen stores housekeeping that nobody needs to hear of.
func (c *Change) SaveUnseen(ctx context.Context) error {
	c.Version++
	c.Rank = triage.Rank(c.Criticality, c.SourceCount, c.Score, c.SpreadAt)
	if err := c.q.UpdateProblem(ctx, updateOf(&c.Problem)); err != nil {
		return fmt.Errorf("update problem: %w", err)
	}
	return nil
}

func (c *Change) save(ctx context.Context, prompt bool, topics ...string) error {
	if c.before.Criticality == domain.NotCritical && c.Criticality > domain.NotCritical && !c.alerts() {
		c.Record(Event{
			Kind: domain.EventCritical, Detail: c.CriticalReason, At: *c.CriticalAt,
			Announce: c.Status != domain.StatusResolved,
		})
	}
	if err := c.SaveUnseen(ctx); err != nil {
		return err
	}
	for _, e := range c.events {
		if err := c.q.AddEvent(ctx, store.AddEventParams{
			Workspace: c.Workspace, ProblemID: c.ID, ReportID: e.ReportID, At: e.At,
			Kind: e.Kind, Actor: e.Actor, Detail: e.Detail, Announce: e.Announce,
		}); err != nil {
			return fmt.Errorf("record event: %w", err)
		}
	}
	topics = append(topics, notify.Workspace(c.Workspace))
	var err error
	if prompt {
		topics = append(topics, c.ID, notify.Deliveries)
		err = c.q.TouchDeliveries(ctx, c.Workspace, c.alerts(), c.ID)
	} else {
		err = c.q.TouchCounts(ctx, c.ID, c.newStanding)
	}
	if err != nil {
		return fmt.Errorf("schedule deliveries: %w", err)
	}
	c.before, c.events, c.newStanding, c.newToken = c.Problem, nil, false, false
	return c.q.Notify(ctx, topics)
}

func (c *Change) alerts() bool {
	return slices.ContainsFunc(c.events, func(e Event) bool { return e.Kind.Alerts() && e.Announce })
}

// clearlyBetter is how much a later report must outscore the shown one to replace it at once.
const clearlyBetter = 0.1

// isNews reports whether arrivals did more than raise the counts.
func (c *Change) isNews() bool {
	was := &c.before
	crossed := func(sources int) bool { return was.SourceCount < int64(sources) && c.SourceCount >= int64(sources) }
	issue := c.Route.Issue.WithDefaults()
	return len(c.events) > 0 || c.newToken || c.FounderID != was.FounderID ||
		c.Criticality != was.Criticality || c.Outage != was.Outage ||
		c.Score >= was.Score+clearlyBetter ||
		was.DefectScore < issue.MinScore && c.DefectScore >= issue.MinScore ||
		crossed(issue.MinSources) || crossed(c.Route.Alert.MinSources)
}

func updateOf(p *store.Problem) store.UpdateProblemParams {
	return store.UpdateProblemParams{
		ID: p.ID, Version: p.Version, Latent: p.Latent, Workspace: p.Workspace, HandedOver: p.HandedOver,
		Status: p.Status, Resolution: p.Resolution, ResolvedAt: p.ResolvedAt, FixedFrom: p.FixedFrom,
		FixedIn: p.FixedIn, MergedInto: p.MergedInto, AcceptedAt: p.AcceptedAt, AcceptedReport: p.AcceptedReport,
		Snooze: p.Snooze, Workaround: p.Workaround, EvidenceRequest: p.EvidenceRequest, LastAction: p.LastAction,
		FounderID: p.FounderID, BestID: p.BestID, Title: p.Title, Category: p.Category, Operation: p.Operation,
		StatusCode: p.StatusCode, Score: p.Score, DefectScore: p.DefectScore, Criticality: p.Criticality,
		CriticalReason: p.CriticalReason, CriticalAt: p.CriticalAt, Outage: p.Outage,
		ReportCount: p.ReportCount, ObservationCount: p.ObservationCount, SourceCount: p.SourceCount,
		ExpiredReports: p.ExpiredReports, ExpiredObservations: p.ExpiredObservations, ExpiredUntil: p.ExpiredUntil,
		Agents: p.Agents, FirstSeen: p.FirstSeen, LastSeen: p.LastSeen, SpreadAt: p.SpreadAt, Pulse: p.Pulse,
		Rank: p.Rank, Route: p.Route, Suspect: p.Suspect, SuspectSince: p.SuspectSince,
	}
}
