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
	if c.Resolution == domain.ResolutionRejected {
		// Its other reports were rejected after this one had been matched with it.
		c.Reopen()
		c.LastAction = ""
		c.Record(Event{Kind: domain.EventReopened, Detail: "A report that is not rejected has joined it.", ReportID: r.ID})
	}
	if c.Resolution == domain.ResolutionFixed && r.ReceivedAt.After(*c.FixedFrom) {
		c.regress(r)
	}
	c.weigh(r)
	return c.arrive(ctx, []arrival{arrivalOf(r)})
}

// AddObservations counts runs of observations, each from one source in one hour.
func (c *Change) AddObservations(ctx context.Context, runs [][]*store.Observation) error {
	arrivals := make([]arrival, len(runs))
	for i, run := range runs {
		last := run[len(run)-1]
		c.ObservationCount += int64(len(run))
		c.Latent = c.Latent && last.Via == domain.ViaGateway
		if c.Title == "" {
			c.showObservation(last)
		}
		arrivals[i] = arrival{agent: last.Body.Agent.Name(), source: last.Source, at: last.ReceivedAt, observations: int32(len(run))}
	}
	return c.arrive(ctx, arrivals)
}

// Reweigh applies a report's new assessment. If evidence has made it critical, its source now pays for the alert.
func (c *Change) Reweigh(ctx context.Context, r *store.Report) error {
	c.weigh(r)
	if r.Criticality == domain.NotCritical {
		return nil
	}
	c.newStanding = true
	if err := c.q.MarkSourceCritical(ctx, c.ID, r.Source.Party(), r.Source); err != nil {
		return fmt.Errorf("mark the source as critical: %w", err)
	}
	return nil
}

// weigh lets a report's assessment, first or renewed, raise the problem's.
func (c *Change) weigh(r *store.Report) {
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

// arrival is what one source sent in one hour.
type arrival struct {
	agent                 string
	source                domain.Source
	at                    time.Time
	reports, observations int32
	critical              bool
}

func arrivalOf(r *store.Report) arrival {
	return arrival{agent: r.Agent, source: r.Source, at: r.ReceivedAt, reports: 1, critical: r.Criticality > domain.NotCritical}
}

// arrive counts what has just been sent, which may end a snooze or be a spike.
func (c *Change) arrive(ctx context.Context, arrivals []arrival) error {
	spreadAt, err := c.count(ctx, arrivals)
	if err != nil {
		return err
	}
	c.SpreadAt = latest(c.SpreadAt, spreadAt)
	var surgeAt time.Time
	for _, a := range arrivals {
		if total := c.ReportCount + c.ObservationCount; c.Snooze != nil && c.Snooze.UntilCount > 0 && total >= c.Snooze.UntilCount {
			c.Wake(fmt.Sprintf("The snooze ended: it has now been seen %d times.", total), a.at)
		}
		var surging bool
		if c.Pulse, surging = triage.Beat(c.Pulse, c.FirstSeen, a.at, int(a.reports+a.observations)); surging {
			surgeAt = latest(surgeAt, a.at)
		}
	}
	if surgeAt.IsZero() {
		return nil
	}
	return c.spike(ctx, surgeAt)
}

// count adds arrivals to the problem's hours, sources and agents, and returns when the latest new source came, if one did.
func (c *Change) count(ctx context.Context, arrivals []arrival) (spreadAt time.Time, err error) {
	rows := store.CountArrivalsParams{ProblemID: c.ID, Workspace: c.Workspace}
	for _, a := range arrivals {
		rows.Parties, rows.Sources = append(rows.Parties, a.source.Party()), append(rows.Sources, string(a.source))
		rows.Reports, rows.Observations = append(rows.Reports, a.reports), append(rows.Observations, a.observations)
		rows.Ats, rows.Critical = append(rows.Ats, a.at), append(rows.Critical, a.critical)
	}
	known, err := c.q.CountArrivals(ctx, rows)
	if err != nil {
		return spreadAt, fmt.Errorf("count arrivals: %w", err)
	}
	counted := map[string]bool{}
	for i, a := range arrivals {
		if party := rows.Parties[i]; !known[i].KnownParty && !counted[party] {
			c.SourceCount++
			counted[party], spreadAt = true, latest(spreadAt, a.at)
		}
		c.newStanding = c.newStanding || !known[i].KnownStanding
		c.newToken = c.newToken || !known[i].KnownStanding && a.source.Verified()
		c.addAgent(a.agent)
		c.cover(a.at, a.at)
	}
	return spreadAt, nil
}

func (c *Change) addAgent(agent string) {
	if len(c.Agents) < maxAgents && !slices.Contains(c.Agents, agent) {
		c.Agents = append(slices.Clip(c.Agents), agent)
	}
}

// cover widens the time over which the problem has been seen.
func (c *Change) cover(first, last time.Time) {
	c.LastSeen = latest(c.LastSeen, last)
	if first.Before(c.FirstSeen) {
		c.FirstSeen = first
	}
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
