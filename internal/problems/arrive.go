package problems

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/triage"
)

const (
	maxAgents = 20
	// quietDay is how long a problem must go without a critical report for the next to alert again.
	quietDay = 24 * time.Hour
)

// AddReport counts a report that triage has assessed, and reopens the problem if its fix did not hold.
func (c *Change) AddReport(ctx context.Context, r *store.Report) error {
	c.ReportCount++
	c.Latent = false
	if c.FounderID == "" {
		c.FounderID = r.ID
	}
	if c.Resolution == domain.ResolutionFixed && r.ReceivedAt.After(*c.FixedFrom) {
		c.regress(r)
	}
	c.Weigh(r)
	return c.arrive(ctx, r.Agent, store.CountArrivalParams{
		Source: r.Source, At: r.ReceivedAt, Reports: 1, Reported: true, Critical: r.Criticality > domain.NotCritical,
	})
}

// AddObservations counts observations from one source, the last of which is given.
func (c *Change) AddObservations(ctx context.Context, last *store.Observation, n int) error {
	c.ObservationCount += int64(n)
	c.Latent = c.Latent && last.Via == domain.ViaGateway
	if c.Title == "" {
		c.showObservation(last)
	}
	return c.arrive(ctx, last.Body.Agent.Name(), store.CountArrivalParams{
		Source: last.Source, At: last.ReceivedAt, Observations: int32(n),
	})
}

// Weigh lets a report's assessment, first or renewed, raise the problem's.
func (c *Change) Weigh(r *store.Report) {
	if c.BestID == "" || r.Score > c.Score {
		c.show(r)
	}
	if r.Category.IsDefect() {
		c.DefectScore = max(c.DefectScore, r.Score)
	}
	if r.Criticality == domain.NotCritical {
		return
	}
	why := r.Assessment.CriticalReason
	firstOutage := r.Gateway.IsOutage() && !c.Outage
	switch {
	case c.Resolution == domain.ResolutionIgnored && firstOutage:
		c.Record(Event{Kind: domain.EventCritical, Detail: why, At: r.ReceivedAt, Announce: true})
	case c.Status != domain.StatusResolved && c.CriticalAt != nil && r.ReceivedAt.Sub(*c.CriticalAt) > quietDay && !c.alerts():
		c.Record(Event{Kind: domain.EventCriticalAgain, Detail: why, At: r.ReceivedAt, Announce: true})
	}
	if r.Criticality > c.Criticality {
		c.Criticality, c.CriticalReason = r.Criticality, why
	}
	if c.CriticalAt == nil || r.ReceivedAt.After(*c.CriticalAt) {
		c.CriticalAt = &r.ReceivedAt
	}
	c.Outage = c.Outage || firstOutage
}

func (c *Change) show(r *store.Report) {
	c.BestID, c.Title, c.Category, c.Score = r.ID, r.Title, r.Category, r.Score
	if c.Operation == "" {
		c.Operation = r.Operation
	}
}

func (c *Change) showObservation(o *store.Observation) {
	c.Title, c.Category = o.Body.Headline(), o.Body.Category
}

func (c *Change) regress(r *store.Report) {
	detail := "Reported again after it was resolved."
	if c.FixedIn != "" {
		detail = fmt.Sprintf("Reported again after it was fixed in %s.", c.FixedIn)
	}
	c.Reopen()
	c.LastAction, c.SpreadAt = "", latest(c.SpreadAt, r.ReceivedAt)
	c.Suspect, c.SuspectSince = nil, &r.ReceivedAt
	c.Record(Event{Kind: domain.EventRegressed, Detail: detail, ReportID: r.ID, At: r.ReceivedAt, Announce: true})
}

func (c *Change) arrive(ctx context.Context, agent string, a store.CountArrivalParams) error {
	a.ProblemID, a.Workspace, a.Party = c.ID, c.Workspace, a.Source.Party()
	known, err := c.q.CountArrival(ctx, a)
	if err != nil {
		return fmt.Errorf("count arrival: %w", err)
	}
	if !known.KnownParty {
		c.SourceCount++
		c.SpreadAt = latest(c.SpreadAt, a.At)
	}
	c.newStanding = c.newStanding || !known.KnownStanding
	if len(c.Agents) < maxAgents && !slices.Contains(c.Agents, agent) {
		c.Agents = append(slices.Clip(c.Agents), agent)
	}
	c.LastSeen = latest(c.LastSeen, a.At)
	if a.At.Before(c.FirstSeen) {
		c.FirstSeen = a.At
	}
	if total := c.ReportCount + c.ObservationCount; c.Snooze != nil && c.Snooze.UntilCount > 0 && total >= c.Snooze.UntilCount {
		c.Wake(fmt.Sprintf("The snooze ended: it has now been seen %d times.", total), a.At)
	}
	var surging bool
	if c.Pulse, surging = triage.Beat(c.Pulse, c.FirstSeen, a.At, int(a.Reports+a.Observations)); surging {
		return c.spike(ctx, a.At)
	}
	return nil
}

func (c *Change) spike(ctx context.Context, at time.Time) error {
	parties, err := c.q.CountRecentParties(ctx, c.ID, at.Add(-triage.SpikeWindow), triage.SpikeSources)
	if err != nil {
		return fmt.Errorf("count recent sources: %w", err)
	}
	if parties < triage.SpikeSources {
		return nil
	}
	c.Pulse.Spiking, c.Latent = true, false
	if c.Snooze != nil && c.Snooze.UntilSpike {
		c.Wake("The snooze ended with a spike.", at)
	}
	// The first rush of a critical problem has just had its alert, and a fix is on its way for a fixed one.
	justAlerted := c.Criticality > domain.NotCritical && at.Sub(c.FirstSeen) < triage.SpikeWindow
	c.Record(Event{
		Kind: domain.EventSpiked, At: at,
		Detail: fmt.Sprintf("About %.0f reports and observations in the last %.0f minutes, from several sources: far above its usual rate.",
			c.Pulse.Recent, triage.SpikeWindow.Minutes()),
		Announce: c.Resolution == domain.ResolutionIgnored || c.Status != domain.StatusResolved && !justAlerted,
	})
	return nil
}
