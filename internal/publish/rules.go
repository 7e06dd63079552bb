// Package publish works out what destinations should show: which problems get an alert or an
// issue, whether the caps leave room, and what goes on a card. It calls no outside service.
package publish

import (
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// staleNews is the age past which a regression or spike that was never sent is no longer worth an alert.
	staleNews = 24 * time.Hour
	// bareScore is the most that a report earns by saying only where it failed, and how often.
	bareScore = 0.2

	unconfirmed = "only one source's credential was refused, which may be that caller's own doing."
)

// heldAsPublic is why an issue waits in a public repository.
const heldAsPublic = "Held until an operator accepts it: the repository is public."

// Alert returns the newest event after the given one that calls for an alert now. With none, it says why.
// The news is newest first.
func Alert(p *store.Problem, news []store.Event, after int64, now time.Time) (*store.Event, string) {
	rule := p.Route.Alert
	if rule.When == domain.AlertNever {
		return nil, "No alert: its route never alerts."
	}
	why := "No alert: it is not critical, and has not regressed or spiked."
	if rule.When == domain.AlertAlways {
		news = append(slices.Clip(news), opening(p))
	}
	for i := range news {
		event := &news[i]
		opened := event.Kind == domain.EventCreated
		if event.ID <= after || !event.Kind.Alerts() && !opened {
			continue
		}
		critical := event.Kind == domain.EventCritical || event.Kind == domain.EventCriticalAgain
		switch {
		case opened && (p.Latent || now.Sub(p.LastSeen) > staleNews):
		case critical && p.Criticality == domain.NotCritical:
		case event.Kind != domain.EventCritical && !opened && now.Sub(event.At) > staleNews:
		case p.Status == domain.StatusResolved && !alertsThoughIgnored(p, event):
			why = fmt.Sprintf("No alert: it is resolved as %s.", p.Resolution)
		case p.Snooze != nil:
			why = "No alert: it is snoozed."
		case p.Unconfirmed && event.Kind != domain.EventSpiked && !opened:
			why = "No alert yet: " + unconfirmed
		case critical && rule.VerifiedOnly && p.Criticality != domain.CriticalVerified:
			why = "No alert: its route alerts only on failures that the gateway verified."
		case p.SourceCount < int64(rule.MinSources):
			why = fmt.Sprintf("No alert: its route waits for %d sources.", rule.MinSources)
		default:
			return event, ""
		}
	}
	return nil, why
}

// openingID is the id of the event that opening makes up. It comes before that of any news.
const openingID = 1

// opening stands for the problem's start, on a route that always alerts.
func opening(p *store.Problem) store.Event {
	return store.Event{ID: openingID, Kind: domain.EventCreated, At: p.FirstSeen, Detail: "Its route always alerts."}
}

// confirmationsAsAlerts gives a problem that was only a line in a digest another chance of an alert, when the
// gateway or a token confirms it.
func confirmationsAsAlerts(news []store.Event) []store.Event {
	news = slices.Clone(news)
	for i := range news {
		if news[i].Kind == domain.EventConfirmed {
			news[i].Kind = domain.EventCritical
		}
	}
	return news
}

// alertsThoughIgnored reports whether the event is one of the few that an ignored problem still alerts for.
func alertsThoughIgnored(p *store.Problem, event *store.Event) bool {
	return p.Resolution == domain.ResolutionIgnored && event.Announce && event.At.After(*p.ResolvedAt)
}

// Issue says whether the problem should have an issue opened, and why or why not.
func Issue(p *store.Problem) (bool, string) {
	rule := p.Route.Issue.WithDefaults()
	switch {
	case rule.When == domain.IssueNever:
		return false, "No issue: its route opens none."
	case p.Status == domain.StatusResolved:
		return false, fmt.Sprintf("No issue: it is resolved as %s.", p.Resolution)
	case p.AcceptedAt != nil:
		return true, "An operator accepted it."
	case rule.When == domain.IssueAccepted:
		return false, "No issue: its route waits for an operator to accept it."
	case p.Snooze != nil:
		return false, "No issue: it is snoozed."
	case p.ReportCount == 0:
		return false, "No issue: observations alone open none."
	case p.Unconfirmed:
		return false, "No issue yet: " + unconfirmed
	case p.Criticality == domain.CriticalVerified,
		p.Criticality > domain.NotCritical && p.Score >= domain.ActionableScore:
		return true, "It is critical."
	case p.DefectScore >= rule.MinScore:
		return true, fmt.Sprintf("A report of a defect scores %.2g or more.", rule.MinScore)
	case p.Score <= bareScore:
		return false, "No issue yet: no report says anything to act on."
	case p.SourceCount >= int64(rule.MinSources):
		return true, fmt.Sprintf("%d or more sources report it.", rule.MinSources)
	}
	return false, fmt.Sprintf("No issue yet: it needs a report of a defect that scores %.2g, %d sources, or an operator's acceptance.",
		rule.MinScore, rule.MinSources)
}

// revivedSince reports whether a problem has been accepted or has regressed since a time.
func revivedSince(p *store.Problem, news []store.Event, at time.Time) bool {
	regressed := func(e store.Event) bool { return e.Kind == domain.EventRegressed && e.At.After(at) }
	return p.AcceptedAt != nil && p.AcceptedAt.After(at) || slices.ContainsFunc(news, regressed)
}

// Replies returns, oldest first, the events after the given one that a thread is told without an alert.
func Replies(news []store.Event, after int64) []store.Event {
	return announced(news, after, func(kind domain.EventKind) bool { return !kind.Alerts() })
}

// Comments returns, oldest first, the events after the given one that an issue is told.
func Comments(p *store.Problem, news []store.Event, after int64) []store.Event {
	return announced(news, after, func(kind domain.EventKind) bool {
		if p.Resolution == domain.ResolutionIgnored || kind == domain.EventCritical || kind == domain.EventReminded {
			return false
		}
		return !kind.Alerts() || p.Snooze == nil
	})
}

func announced(news []store.Event, after int64, wanted func(domain.EventKind) bool) (events []store.Event) {
	for _, event := range slices.Backward(news) {
		if event.ID > after && event.Announce && wanted(event.Kind) {
			events = append(events, event)
		}
	}
	return events
}

// ReminderAt returns when a problem that nobody touches gets its reminder, or zero if it gets none.
func ReminderAt(p *store.Problem, alertedAt time.Time) time.Time {
	after := p.Route.Alert.RemindAfter
	if after == 0 || p.Criticality != domain.CriticalVerified || p.Status != domain.StatusOpen || p.Snooze != nil {
		return time.Time{}
	}
	return alertedAt.Add(after)
}

// Item is an event as a notice words it.
func Item(event *store.Event) domain.NoticeItem {
	return domain.NoticeItem{Kind: event.Kind, Actor: event.Actor, Text: event.Detail}
}
