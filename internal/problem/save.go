package problem

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// Save stores the problem and has its destinations brought up to date at once.
func (c *Change) Save(ctx context.Context) error {
	return save(ctx, c.q, []*Change{c}, func(*Change) bool { return true }, nil)
}

// SaveArrivals stores problems that only gained submissions. Unless these changed what the rules
// call for, destinations wait for their next edit of counts. The topics are notified as well.
func SaveArrivals(ctx context.Context, q *store.Queries, changes []*Change, topics ...string) error {
	return save(ctx, q, changes, (*Change).isNews, topics)
}

// SaveUnseen stores housekeeping that nobody needs to hear of.
func (c *Change) SaveUnseen(ctx context.Context) error { return c.update(ctx) }

func save(ctx context.Context, q *store.Queries, changes []*Change, prompt func(*Change) bool, topics []string) error {
	if err := applyArrivals(ctx, q, changes); err != nil {
		return err
	}
	var counted, sourceNews []string
	for _, c := range changes {
		if err := c.applyReporterRules(ctx); err != nil {
			return err
		}
		if err := c.write(ctx); err != nil {
			return err
		}
		topics = append(topics, notify.Workspace(c.Workspace))
		switch {
		case prompt(c):
			topics = append(topics, c.ID, notify.Deliveries)
			if err := q.Wake(ctx, c.alerts(), []string{c.ID}); err != nil {
				return fmt.Errorf("wake the problem's workflow: %w", err)
			}
		case c.sourceNews:
			counted, sourceNews = append(counted, c.ID), append(sourceNews, c.ID)
		default:
			counted = append(counted, c.ID)
		}
		*c = Change{Problem: c.Problem, q: c.q, before: c.Problem}
	}
	if len(counted) > 0 {
		if err := q.WakeForCounts(ctx, sourceNews, counted); err != nil {
			return fmt.Errorf("wake the problem's workflow: %w", err)
		}
	}
	slices.Sort(topics)
	return q.Notify(ctx, slices.Compact(topics))
}

// write stores the problem and its new events.
func (c *Change) write(ctx context.Context) error {
	if c.before.Criticality == domain.NotCritical && c.Criticality > domain.NotCritical && !c.alerts() {
		c.Record(Event{
			Kind: domain.EventCritical, Detail: c.CriticalReason, At: *c.CriticalAt,
			Announce: c.Status != domain.StatusResolved,
		})
	}
	c.nameTopics()
	for _, e := range c.events {
		if err := c.q.AddEvent(ctx, store.AddEventParams{
			Workspace: c.Workspace, ProblemID: c.ID, ReportID: e.ReportID, At: e.At,
			Kind: e.Kind, Actor: e.Actor, Detail: e.Detail, Announce: e.Announce, Topic: e.topic,
		}); err != nil {
			return err
		}
	}
	return c.update(ctx)
}

func (c *Change) update(ctx context.Context) error {
	c.Version++
	c.TextReplaced = c.TextReplaced || c.showsAnother()
	c.Rank = Rank(c.Criticality, c.SourceCount, c.Score, c.SpreadAt)
	if err := c.q.UpdateProblem(ctx, updateOf(&c.Problem)); err != nil {
		return fmt.Errorf("update problem: %w", err)
	}
	return nil
}

func (c *Change) alerts() bool {
	return slices.ContainsFunc(c.events, func(e Event) bool { return e.Kind.Alerts() && e.Announce })
}

// clearlyBetter is how much a later report must outscore the shown one to replace it at once.
const clearlyBetter = 0.1

// isNews reports whether arrivals did more than raise the counts.
func (c *Change) isNews() bool {
	if c.Latent {
		// It is shown nowhere, so it needs no workflow yet.
		return false
	}
	was := &c.before
	crossed := func(sources int) bool { return was.SourceCount < int64(sources) && c.SourceCount >= int64(sources) }
	wantedIssue, _ := publish.Issue(was)
	wantsIssue, _ := publish.Issue(&c.Problem)
	return len(c.events) > 0 || c.newToken || c.FirstReportID != was.FirstReportID || c.Latent != was.Latent ||
		c.Criticality != was.Criticality || c.Outage != was.Outage || c.Unconfirmed != was.Unconfirmed ||
		!c.TextFrozen && c.Score >= was.Score+clearlyBetter ||
		!reflect.DeepEqual(c.Adjustment, was.Adjustment) ||
		wantsIssue && !wantedIssue || crossed(c.Route.Alert.MinSources)
}

func updateOf(p *store.Problem) store.UpdateProblemParams {
	return store.UpdateProblemParams{
		ID: p.ID, Version: p.Version, Latent: p.Latent, Workspace: p.Workspace, HandedOver: p.HandedOver,
		Status: p.Status, Resolution: p.Resolution, ResolvedAt: p.ResolvedAt, FixedFrom: p.FixedFrom,
		FixedIn: p.FixedIn, MergedInto: p.MergedInto, AcceptedAt: p.AcceptedAt, AcceptedReport: p.AcceptedReport,
		AcceptedExtent: p.AcceptedExtent, AcceptedEvidence: p.AcceptedEvidence, TextFrozen: p.TextFrozen, ShownID: p.ShownID,
		Assignee: p.Assignee, Priority: p.Priority, TitleEdited: p.TitleEdited, TitleUnread: p.TitleUnread,
		AcceptedTitle: p.AcceptedTitle, Explanation: p.Explanation, TextReplaced: p.TextReplaced,
		Snooze: p.Snooze, Workaround: p.Workaround, Public: p.Public,
		EvidenceRequest: p.EvidenceRequest, LastAction: p.LastAction,
		FirstReportID: p.FirstReportID, BestID: p.BestID, Title: p.Title, Category: p.Category, Operation: p.Operation,
		StatusCode: p.StatusCode, Score: p.Score, DefectScore: p.DefectScore, Criticality: p.Criticality,
		CriticalReason: p.CriticalReason, CriticalAt: p.CriticalAt, Outage: p.Outage,
		Unconfirmed: p.Unconfirmed, AuthError: p.AuthError,
		ReportCount: p.ReportCount, ObservationCount: p.ObservationCount, SourceCount: p.SourceCount,
		ExpiredReports: p.ExpiredReports, ExpiredObservations: p.ExpiredObservations, ExpiredUntil: p.ExpiredUntil,
		Agents: p.Agents, FirstSeen: p.FirstSeen, LastSeen: p.LastSeen, SpreadAt: p.SpreadAt, Rate: p.Rate,
		Rank: p.Rank, Route: p.Route, Adjustment: p.Adjustment, Suspect: p.Suspect, SuspectSince: p.SuspectSince,
	}
}

// WakeWorkflows has the workflows of some problems or digests plan again. The topics are notified as well.
func WakeWorkflows(ctx context.Context, q *store.Queries, subjectIDs []string, topics ...string) error {
	if err := q.Wake(ctx, false, subjectIDs); err != nil {
		return fmt.Errorf("wake workflows: %w", err)
	}
	return q.Notify(ctx, append([]string{notify.Deliveries}, topics...))
}
