package problem

import (
	"context"
	"fmt"

	"earshot/internal/store/journal"
)

// Restored takes in an undo, which has put back the columns of the problem's row that a command changed. What depends
// on submissions that have arrived since is worked out afresh. Regrouped means that the command had moved, rejected or
// restored reports.
func (c *Change) Restored(ctx context.Context, row *journal.Row, regrouped bool) (err error) {
	if c.Problem, err = c.q.GetProblemRow(ctx, c.ID); err != nil {
		return fmt.Errorf("read the restored problem: %w", err)
	}
	// It was critical before the command, and has had its alert.
	c.before.Criticality = c.Criticality
	if err := c.keepPublishedText(ctx, row.Was("best_id")); err != nil {
		return err
	}
	if c.MergedInto != "" {
		return nil
	}
	if regrouped {
		if err := c.recountArrivals(ctx); err != nil {
			return err
		}
	}
	return c.recountSinceCommand(ctx, row)
}

// keepPublishedText keeps the text frozen if people have been shown the problem since the command.
func (c *Change) keepPublishedText(ctx context.Context, shownID string) error {
	if c.TextFrozen || !c.before.TextFrozen {
		return nil
	}
	published, err := c.q.IsPublished(ctx, c.ID)
	if err != nil {
		return fmt.Errorf("look for the problem's posts: %w", err)
	}
	if published {
		c.TextFrozen, c.ShownID = true, shownID
	}
	return nil
}

func (c *Change) recountSinceCommand(ctx context.Context, row *journal.Row) error {
	arrived := row.ChangedSince("report_count", "observation_count", "score", "criticality")
	if arrived && row.Changed("report_count", "observation_count") {
		if err := c.recountReports(ctx); err != nil {
			return err
		}
		if err := c.recountSources(ctx); err != nil {
			return err
		}
		c.Latent = c.Latent && c.ReportCount == 0
	}
	if c.BestID == "" || !row.Changed("title", "shown_id", "text_fixed") || !row.ChangedSince("best_id", "shown_id") {
		return nil
	}
	if err := c.rechooseText(ctx, c.BestID); err != nil {
		return err
	}
	return c.Retitle(ctx)
}
