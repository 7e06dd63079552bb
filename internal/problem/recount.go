package problem

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Recount works the problem out afresh from its stored submissions, after some were moved, rejected
// or erased. Rejected reports do not count; what retention has deleted still does.
func (c *Change) Recount(ctx context.Context) error {
	if err := c.recountReports(ctx); err != nil {
		return err
	}
	return c.recountArrivals(ctx)
}

func (c *Change) recountReports(ctx context.Context) error {
	sum, err := c.q.SummariseReports(ctx, defects(), c.ID)
	if err != nil {
		return fmt.Errorf("summarise reports: %w", err)
	}
	c.ReportCount, c.ObservationCount = sum.Reports+c.ExpiredReports, sum.Observations+c.ExpiredObservations
	c.DefectScore, c.Agents = sum.DefectScore, sum.Agents
	if sum.Reports+sum.Observations > 0 && (sum.FirstSeen.Before(c.FirstSeen) || c.ExpiredReports+c.ExpiredObservations == 0) {
		c.FirstSeen = sum.FirstSeen
	}
	if err := c.chooseFirst(ctx, sum.FirstID); err != nil {
		return err
	}
	return c.recomputeBest(ctx, sum)
}

func defects() (categories []string) {
	for _, category := range domain.Categories {
		if category.IsDefect() {
			categories = append(categories, string(category))
		}
	}
	return categories
}

// chooseFirst names a new first report if the old one has moved away. One that was rejected or deleted
// keeps the place, so that the other receipts stay duplicates.
func (c *Change) chooseFirst(ctx context.Context, firstID string) error {
	if c.FirstReportID != "" {
		home, err := c.q.ProblemOfReport(ctx, c.FirstReportID)
		if store.IsNotFound(err) || err == nil && home == c.ID {
			return nil
		}
		if err != nil {
			return fmt.Errorf("find the first report: %w", err)
		}
	}
	c.FirstReportID = firstID
	return nil
}

func (c *Change) recomputeBest(ctx context.Context, sum store.SummariseReportsRow) error {
	c.BestID, c.Score, c.Criticality, c.CriticalReason, c.CriticalAt = "", 0, domain.NotCritical, "", nil
	c.Unconfirmed = false
	if sum.Reports == 0 {
		// An emptied problem keeps its title, by which operators still know it.
		if sum.Observations == 0 || c.ExpiredReports > 0 {
			return nil
		}
		observation, err := c.q.AnyObservation(ctx, c.ID)
		if err != nil {
			return fmt.Errorf("read an observation: %w", err)
		}
		c.showObservation(&observation)
		return nil
	}
	if err := c.rechooseText(ctx, sum.BestID); err != nil {
		return err
	}
	gravest, err := c.q.GetReportRow(ctx, sum.GravestID)
	if err != nil {
		return fmt.Errorf("read gravest report: %w", err)
	}
	if gravest.Criticality > domain.NotCritical {
		c.Criticality, c.CriticalReason, c.CriticalAt = gravest.Criticality, gravest.Assessment.CriticalReason, &gravest.ReceivedAt
		c.Outage = c.Outage || gravest.Gateway.IsOutage()
		c.Unconfirmed = gravest.Assessment.AuthFailure
	}
	return nil
}

func (c *Change) recountArrivals(ctx context.Context) error {
	arrivals, err := c.q.ListArrivals(ctx, c.ID)
	if err != nil {
		return fmt.Errorf("list arrivals: %w", err)
	}
	rows := store.RestoreArrivalsParams{Workspace: c.Workspace}
	for i, a := range arrivals {
		rows.Parts = append(rows.Parts, a.Part)
		rows.Parties = append(rows.Parties, domain.Source(a.Sender).Party())
		rows.Sources = append(rows.Sources, a.Sender)
		rows.Hours = append(rows.Hours, a.Hour)
		rows.Reports = append(rows.Reports, a.Reports)
		rows.Observations = append(rows.Observations, a.Observations)
		rows.Critical = append(rows.Critical, a.Critical)
		rows.LastSeen = append(rows.LastSeen, a.LastSeen)
		if i == 0 || a.LastSeen.After(c.LastSeen) {
			c.LastSeen = a.LastSeen
		}
	}
	if err := c.q.ClearArrivals(ctx, c.ID, c.ExpiredUntil); err != nil {
		return fmt.Errorf("clear arrivals: %w", err)
	}
	if err := c.q.RestoreArrivals(ctx, rows); err != nil {
		return fmt.Errorf("restore arrivals: %w", err)
	}
	return c.recountSources(ctx)
}

func (c *Change) recountSources(ctx context.Context) error {
	sources, err := c.q.SummariseSources(ctx, c.ID)
	if err != nil {
		return fmt.Errorf("count sources: %w", err)
	}
	if c.SourceCount = sources.Parties; sources.Parties > 0 {
		c.LastSeen = sources.LastSeen
	}
	return nil
}
