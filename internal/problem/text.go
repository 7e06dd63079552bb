package problem

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// A problem shows its best report until people have been told of it. From then on its text is frozen: a better
// report still raises its score, but only an operator changes its title and account.

// show makes a report the problem's best, and shows it if the text may still improve.
func (c *Change) show(r *store.Report) {
	first := c.BestID == "" && c.ExpiredReports == 0
	c.BestID, c.Score = r.ID, r.Score
	c.Operation = cmp.Or(c.Operation, r.Operation)
	switch {
	case !c.TextFrozen:
		c.takeText(r)
	case first && c.ObservationCount > 0 && c.Title != domain.ErasedTitle:
		// People know it by an observation's title, but it has had no account until now.
		c.ShownID, c.Category = r.ID, r.Category
	case first:
		c.takeText(r)
	}
}

func (c *Change) takeText(r *store.Report) {
	c.suggestTitle(r.Title)
	c.Category = r.Category
	if c.TextFrozen {
		c.ShownID = r.ID
	}
}

func (c *Change) showObservation(o *store.Observation) {
	c.suggestTitle(o.Body.Headline())
	c.Category = o.Body.Category
}

// suggestTitle takes an agent's title, unless an operator has written one.
func (c *Change) suggestTitle(title string) {
	if !c.TitleEdited {
		c.Title = title
	}
}

// ShowReport freezes the problem's text to that of one of its reports.
func (c *Change) ShowReport(r *store.Report) {
	c.TextFrozen = true
	c.takeText(r)
}

// showsAnother reports whether the change replaced text that someone may have read.
func (c *Change) showsAnother() bool {
	was := &c.before
	return was.Title != "" && c.Shown() != "" && c.Shown() != cmp.Or(was.ShownID, was.BestID, was.FirstReportID)
}

// FreezeText stops the problem's text from changing. If it was not frozen yet, it becomes the given report's.
func (c *Change) FreezeText(r *store.Report) {
	if c.TextFrozen && !c.TextExpired() {
		return
	}
	c.TextFrozen = true
	if r != nil {
		c.takeText(r)
	}
}

// rechooseText follows a recount. A frozen text stays unless its report was rejected, erased or moved away.
func (c *Change) rechooseText(ctx context.Context, bestID string) error {
	best, err := c.q.GetReportRow(ctx, bestID)
	if err != nil {
		return fmt.Errorf("read best report: %w", err)
	}
	c.BestID = bestID
	c.show(&best)
	if !c.TextFrozen || c.TextExpired() {
		return nil
	}
	stays, err := c.q.CountsInProblem(ctx, c.ShownID, c.ID)
	if err != nil {
		return fmt.Errorf("look for the shown report: %w", err)
	}
	if !stays {
		c.takeText(&best)
	}
	return nil
}

// Retitle takes the problem's title, and its operation if it has none, from the report that it shows.
func (c *Change) Retitle(ctx context.Context) error {
	if c.Shown() == "" {
		return nil
	}
	shown, err := c.q.GetReportRow(ctx, c.Shown())
	if err != nil {
		return fmt.Errorf("read the shown report: %w", err)
	}
	c.suggestTitle(shown.Title)
	c.Operation = cmp.Or(c.Operation, shown.Operation)
	return nil
}

// Expire notes that retention has deleted these reports. All else about the problem stands.
func (c *Change) Expire(ctx context.Context, reportIDs []string) error {
	if slices.Contains(reportIDs, c.ShownID) {
		c.ShownID = ""
	}
	if c.BestID != "" && !slices.Contains(reportIDs, c.BestID) {
		return nil
	}
	best, err := c.q.BestReport(ctx, c.ID)
	if store.IsNotFound(err) {
		c.BestID = ""
		return nil
	}
	if err != nil {
		return fmt.Errorf("find best report: %w", err)
	}
	c.show(&best)
	return nil
}
