package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// PageHistory is the latest of a problem's events that bear on paging, newest first.
type PageHistory []store.Event

// ReadPageHistory reads a problem's.
func ReadPageHistory(ctx context.Context, q *store.Queries, problemID string) (PageHistory, error) {
	events, err := q.ListPagingEvents(ctx, problemID)
	if err != nil {
		return nil, fmt.Errorf("read the events that bear on paging: %w", err)
	}
	return events, nil
}

// cause returns the latest reason to page since the problem was last resolved, or nil.
func (h PageHistory) cause() *store.Event {
	for i := range h {
		if h[i].Topic == domain.TopicResolved {
			break
		}
		if h[i].Kind.Alerts() || h[i].Kind == domain.EventConfirmed {
			return &h[i]
		}
	}
	return nil
}

// ResolvedSince reports whether the problem was resolved after an event, even if it is open again.
func (h PageHistory) ResolvedSince(eventID int64) bool {
	return slices.ContainsFunc(h, func(e store.Event) bool { return e.ID > eventID && e.Topic == domain.TopicResolved })
}

// TakenSince reports whether an operator accepted or snoozed the problem after an event.
func (h PageHistory) TakenSince(eventID int64) bool {
	return slices.ContainsFunc(h, func(e store.Event) bool {
		return e.ID > eventID && (e.Kind == domain.EventAccepted || e.Kind == domain.EventSnoozed)
	})
}

// PlanPage decides whether a problem that has no open page gets one now. The decision's Alert is the cause. Once it
// is admitted, the delivery's Admitted is the problem's latest event, and the page is sent whatever follows.
func (g Gate) PlanPage(ctx context.Context, row *store.Delivery, history PageHistory) (Decision, error) {
	p, cause := g.Problem, history.cause()
	if row.Admitted > 0 {
		return Decision{Write: true, Alert: cause}, nil
	}
	if why := whyNotPage(p, cause, g.Now); why != "" {
		return Decision{Reason: "No open page: " + why}, nil
	}
	page := Decision{Write: true, Alert: cause, Reason: cause.Detail}
	if wait, err := g.waitForSources(ctx, cause); wait.Reason != "" || err != nil {
		return wait, err
	}
	if g.DryRun {
		return page, nil
	}
	if wait, err := g.waitIfPaused(ctx); wait.State != "" || err != nil {
		return wait, err
	}
	if hold, err := g.admitPage(ctx, cause); hold != nil || err != nil {
		return held(hold), err
	}
	row.Admitted = history[0].ID
	return page, g.freezeText(ctx)
}

func whyNotPage(p *store.Problem, cause *store.Event, now time.Time) string {
	rule := p.Route.Alert
	switch {
	case rule.When == domain.AlertNever:
		return "its route never alerts."
	case p.Status == domain.StatusResolved:
		return fmt.Sprintf("it is resolved as %s.", p.Resolution)
	case p.Criticality == domain.NotCritical:
		return "it is not critical."
	case cause == nil:
		return "an operator reopened it, and nothing new has happened since."
	case p.Snooze != nil:
		return "it is snoozed."
	case p.AcceptedAt != nil && !p.AcceptedAt.Before(cause.At):
		return "an operator has accepted it already."
	case !now.Before(staleAt(p, cause)):
		return "nobody has called it critical for a day."
	case rule.VerifiedOnly && p.Criticality != domain.CriticalVerified:
		return "its route alerts only on failures that the gateway verified."
	}
	return ""
}

// staleAt is when a problem is too old to wake anyone for, unless it is reported as critical again.
func staleAt(p *store.Problem, cause *store.Event) time.Time {
	if p.CriticalAt != nil && p.CriticalAt.After(cause.At) {
		return p.CriticalAt.Add(staleNews)
	}
	return cause.At.Add(staleNews)
}

// waitForSources returns the zero decision if the gateway, a token or enough sources confirm the problem.
func (g Gate) waitForSources(ctx context.Context, cause *store.Event) (Decision, error) {
	p := g.Problem
	enough := cmp.Or(p.Route.Page.MinSources, domain.SeveralSources)
	reporters, err := g.Q.CriticalReporters(ctx, int32(enough), p.ID, time.Time{})
	if err != nil {
		return Decision{}, fmt.Errorf("count who calls it critical: %w", err)
	}
	var why string
	switch {
	case p.Unconfirmed:
		why = unconfirmed
	case p.SourceCount < int64(p.Route.Alert.MinSources):
		why = fmt.Sprintf("its route waits for %d sources.", p.Route.Alert.MinSources)
	case p.Criticality != domain.CriticalVerified && !reporters.Token && reporters.Sources < int64(enough):
		why = fmt.Sprintf("it needs a verified failure, a token's report, or %d sources that call it critical.", enough)
	default:
		return Decision{}, nil
	}
	// A hold has the problem planned again when a new source reports it.
	return Decision{Reason: "No page yet: " + why, Hold: &Hold{Until: staleAt(p, cause)}}, nil
}

// admitPage charges the page to a source as an alert is charged, and to its service.
func (g Gate) admitPage(ctx context.Context, cause *store.Event) (*Hold, error) {
	r := g.interruption("pages", cause)
	r.perService = g.Limits.PagesPerHour
	_, hold, err := g.admit(ctx, r)
	return hold, err
}
