package problem

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const maxAgents = 20

// arrival is one report or observation.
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

// applyArrivals counts what has just been sent, which may end a snooze or be a spike.
func applyArrivals(ctx context.Context, q *store.Queries, changes []*Change) error {
	spreadAt, err := count(ctx, q, changes)
	if err != nil {
		return err
	}
	for i, c := range changes {
		c.SpreadAt = domain.Later(c.SpreadAt, spreadAt[i])
		if surgeAt := c.updateRate(); !surgeAt.IsZero() {
			if err := c.spike(ctx, surgeAt); err != nil {
				return err
			}
		}
		c.arrivals = nil
	}
	return nil
}

// updateRate updates the problem's rate at each arrival, and returns the time of the latest that made it surge, if one did.
func (c *Change) updateRate() (surgeAt time.Time) {
	for _, a := range c.arrivals {
		if total := c.Submissions(); c.Snooze != nil && c.Snooze.UntilCount > 0 && total >= c.Snooze.UntilCount {
			c.EndSnooze(fmt.Sprintf("The snooze ended: it has now been seen %d times.", total), a.at)
		}
		var surging bool
		if c.Rate, surging = CountInRate(c.Rate, c.FirstSeen, a.at); surging {
			surgeAt = domain.Later(surgeAt, a.at)
		}
	}
	return surgeAt
}

// count adds the arrivals to their problems' hours, sources and agents. For each problem it returns when
// the latest new source came, if one did.
func count(ctx context.Context, q *store.Queries, changes []*Change) (spreadAt []time.Time, err error) {
	var rows store.CountArrivalsParams
	for _, c := range changes {
		for _, a := range c.arrivals {
			rows.ProblemIds, rows.Workspaces = append(rows.ProblemIds, c.ID), append(rows.Workspaces, c.Workspace)
			rows.Parties, rows.Sources = append(rows.Parties, a.source.Party()), append(rows.Sources, string(a.source))
			rows.Reports, rows.Observations = append(rows.Reports, a.reports), append(rows.Observations, a.observations)
			rows.Ats, rows.Critical = append(rows.Ats, a.at), append(rows.Critical, a.critical)
		}
	}
	spreadAt = make([]time.Time, len(changes))
	if len(rows.Ats) == 0 {
		return spreadAt, nil
	}
	known, err := q.CountArrivals(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("count arrivals: %w", err)
	}
	for i, c := range changes {
		spreadAt[i], known = c.countSources(known), known[len(c.arrivals):]
	}
	return spreadAt, nil
}

// countSources takes what was known of each arrival's source before.
func (c *Change) countSources(known []store.CountArrivalsRow) (spreadAt time.Time) {
	counted := map[string]bool{}
	for i, a := range c.arrivals {
		if party := a.source.Party(); !known[i].KnownParty && !counted[party] {
			c.SourceCount++
			counted[party], spreadAt = true, domain.Later(spreadAt, a.at)
		}
		c.sourceNews = c.sourceNews || !known[i].KnownSource
		c.newToken = c.newToken || !known[i].KnownSource && a.source.Verified()
		c.newCriticalToken = c.newCriticalToken || !known[i].KnownSource && a.source.Verified() && a.critical
		c.addAgent(a.agent)
		c.extendSeen(a.at, a.at)
	}
	return spreadAt
}

func (c *Change) addAgent(agent string) {
	if agent != "" && len(c.Agents) < maxAgents && !slices.Contains(c.Agents, agent) {
		c.Agents = append(slices.Clip(c.Agents), agent)
	}
}

// extendSeen widens the time over which the problem has been seen.
func (c *Change) extendSeen(first, last time.Time) {
	c.LastSeen = domain.Later(c.LastSeen, last)
	if first.Before(c.FirstSeen) {
		c.FirstSeen = first
	}
}

func (c *Change) spike(ctx context.Context, at time.Time) error {
	parties, err := c.q.CountRecentParties(ctx, c.ID, at.Add(-spikeWindow), spikeSources)
	if err != nil {
		return fmt.Errorf("count recent sources: %w", err)
	}
	if parties < spikeSources {
		return nil
	}
	c.Rate.Spiking, c.Latent = true, false
	if c.Snooze != nil && c.Snooze.UntilSpike {
		c.EndSnooze("The snooze ended with a spike.", at)
	}
	// The first rush of a critical problem has just had its alert, and a fix is on its way for a fixed one.
	justAlerted := c.Criticality > domain.NotCritical && at.Sub(c.FirstSeen) < spikeWindow
	c.Record(Event{
		Kind: domain.EventSpiked, At: at,
		Detail: fmt.Sprintf("About %.0f reports and observations in the last %.0f minutes, from several sources: far above its usual rate.",
			c.Rate.Recent, spikeWindow.Minutes()),
		Announce: c.Resolution == domain.ResolutionIgnored || c.Status != domain.StatusResolved && !justAlerted,
	})
	return nil
}
