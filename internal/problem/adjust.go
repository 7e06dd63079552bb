package problem

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// These give the same sums as Recount, without reading every report of a large problem.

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
		one.Unconfirmed = r.Assessment.AuthFailure
	}
	c.add(&one)
	// It was sent earlier, so it raises neither the problem's rate nor its rank.
	c.arrivals = []arrival{arrivalOf(r)}
	_, err := count(ctx, c.q, []*Change{c})
	c.arrivals = nil
	return err
}

// add takes in the sums of other submissions. The problem must have a report of its own.
func (c *Change) add(other *store.Problem) {
	if other.Submissions() == 0 {
		return
	}
	c.ReportCount += other.ReportCount
	c.ObservationCount += other.ObservationCount
	c.DefectScore = max(c.DefectScore, other.DefectScore)
	c.extendSeen(other.FirstSeen, other.LastSeen)
	for _, agent := range other.Agents {
		c.addAgent(agent)
	}
	if other.BestID != "" && (other.Score > c.Score || other.Score == c.Score && other.BestID < c.BestID) {
		c.show(&store.Report{ID: other.BestID, Title: other.Title, Category: other.Category, Score: other.Score})
	}
	if other.Criticality > domain.NotCritical {
		c.Unconfirmed = other.Unconfirmed && !c.isConfirmed()
	}
	if other.Criticality > c.Criticality || other.Criticality == c.Criticality && other.CriticalAt != nil && other.CriticalAt.After(*c.CriticalAt) {
		c.Criticality, c.CriticalReason, c.CriticalAt = other.Criticality, other.CriticalReason, other.CriticalAt
	}
}

// Exclude stops counting reports that an operator has rejected, erased or moved away, and that have been saved so.
func (c *Change) Exclude(ctx context.Context, reports ...*store.Report) error {
	for _, r := range reports {
		if err := c.q.UncountReport(ctx, store.UncountReportParams{
			ProblemID: c.ID, Party: r.Source.Party(), Sender: r.Source, At: r.ReceivedAt,
		}); err != nil {
			return fmt.Errorf("uncount report: %w", err)
		}
	}
	for _, r := range reports {
		done, err := c.subtract(ctx, r)
		if err != nil {
			return err
		}
		if !done {
			return errors.Join(c.recountReports(ctx), c.recountSources(ctx))
		}
	}
	return c.recountSources(ctx)
}

// subtract takes one report out of the sums, unless one of them, such as the best score, may depend on that report alone.
func (c *Change) subtract(ctx context.Context, r *store.Report) (done bool, err error) {
	if r.ID == c.BestID || r.ID == c.ShownID || r.ID == c.FirstReportID || !r.ReceivedAt.After(c.FirstSeen) {
		return false, nil
	}
	wanted := store.FindStandInParams{ProblemID: c.ID, Agent: r.Agent, Criticality: int16(r.Criticality), Defects: defects()}
	if r.Category.IsDefect() {
		wanted.DefectScore = r.Score
	}
	standIn, err := c.q.FindStandIn(ctx, wanted)
	if store.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look for reports like it: %w", err)
	}
	if r.Criticality > domain.NotCritical && c.CriticalAt.Equal(r.ReceivedAt) {
		c.CriticalReason, c.CriticalAt = standIn.CriticalReason, &standIn.ReceivedAt
	}
	c.ReportCount--
	return true, nil
}

// PrepareToExclude is for submissions that are about to be rejected or erased. It returns what to call once they are.
func (c *Change) PrepareToExclude(ctx context.Context, ids []string) (exclude func(context.Context) error, err error) {
	const fewReports = 200
	isObservation := func(id string) bool { return !domain.IsID(domain.ReportPrefix, id) }
	if c.BestID == "" || len(ids) > fewReports || slices.ContainsFunc(ids, isObservation) {
		return c.Recount, nil
	}
	var counted []*store.Report
	for _, id := range ids {
		r, err := c.q.GetReportRow(ctx, id)
		if err != nil {
			return nil, fmt.Errorf("read report: %w", err)
		}
		if r.RejectedAt == nil {
			counted = append(counted, &r)
		}
	}
	return func(ctx context.Context) error { return c.Exclude(ctx, counted...) }, nil
}
