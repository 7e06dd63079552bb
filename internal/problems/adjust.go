package problems

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// These come to what Recount would, without reading every report of a large problem.

// Include counts a report that an operator has restored or moved here, and that has been saved so.
func (c *Change) Include(ctx context.Context, r *store.Report) error {
	if c.BestID == "" {
		return c.Recount(ctx)
	}
	one := store.Problem{
		ReportCount: 1, BestID: r.ID, Title: r.Title, Category: r.Category, Score: r.Score, FirstSeen: r.ReceivedAt, LastSeen: r.ReceivedAt,
	}
	if r.Category.IsDefect() {
		one.DefectScore = r.Score
	}
	if r.Criticality > domain.NotCritical {
		one.Criticality, one.CriticalReason, one.CriticalAt = r.Criticality, r.Assessment.CriticalReason, &r.ReceivedAt
		c.Outage = c.Outage || r.Gateway.IsOutage()
	}
	c.add(&one)
	// It was sent earlier, so it neither quickens the problem's pulse nor lifts its rank.
	c.arrivals = []arrival{arrivalOf(r)}
	_, err := count(ctx, c.q, []*Change{c})
	c.arrivals = nil
	return err
}

// add takes in the sums of other submissions. The problem must have a report of its own.
func (c *Change) add(other *store.Problem) {
	if other.ReportCount+other.ObservationCount == 0 {
		return
	}
	c.ReportCount += other.ReportCount
	c.ObservationCount += other.ObservationCount
	c.DefectScore = max(c.DefectScore, other.DefectScore)
	c.cover(other.FirstSeen, other.LastSeen)
	for _, agent := range other.Agents {
		c.addAgent(agent)
	}
	if other.BestID != "" && (other.Score > c.Score || other.Score == c.Score && other.BestID < c.BestID) {
		c.BestID, c.Title, c.Category, c.Score = other.BestID, other.Title, other.Category, other.Score
	}
	if other.Criticality > c.Criticality || other.Criticality == c.Criticality && other.CriticalAt != nil && other.CriticalAt.After(*c.CriticalAt) {
		c.Criticality, c.CriticalReason, c.CriticalAt = other.Criticality, other.CriticalReason, other.CriticalAt
	}
}

// Exclude stops counting a report that an operator has rejected or moved away, and that has been saved so.
func (c *Change) Exclude(ctx context.Context, r *store.Report) error {
	if r.ID == c.BestID || r.ID == c.FounderID || !r.ReceivedAt.After(c.FirstSeen) {
		return c.Recount(ctx)
	}
	wanted := store.FindStandInParams{ProblemID: &c.ID, Agent: r.Agent, Criticality: int16(r.Criticality), Defects: defects()}
	if r.Category.IsDefect() {
		wanted.DefectScore = r.Score
	}
	standIn, err := c.q.FindStandIn(ctx, wanted)
	if store.IsNotFound(err) {
		return c.Recount(ctx)
	}
	if err != nil {
		return fmt.Errorf("look for reports like it: %w", err)
	}
	if r.Criticality > domain.NotCritical && c.CriticalAt.Equal(r.ReceivedAt) {
		c.CriticalReason, c.CriticalAt = standIn.CriticalReason, &standIn.ReceivedAt
	}
	c.ReportCount--
	if err := c.q.UncountReport(ctx, store.UncountReportParams{
		ProblemID: c.ID, Party: r.Source.Party(), Sender: r.Source, At: r.ReceivedAt,
	}); err != nil {
		return fmt.Errorf("uncount report: %w", err)
	}
	return c.recountSources(ctx)
}
