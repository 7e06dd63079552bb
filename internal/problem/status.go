package problem

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/internal/domain"
)

// releaseWait is how long a fix may await its release before new reports count against it anyway.
const releaseWait = 7 * 24 * time.Hour

// Resolve closes the problem. A fix counts from now, or from the next production release if
// nextRelease says so or the workspace sends releases.
func (c *Change) Resolve(ctx context.Context, resolution domain.Resolution, at time.Time, nextRelease bool) error {
	c.Status, c.Resolution, c.ResolvedAt = domain.StatusResolved, resolution, &at
	c.Snooze, c.EvidenceRequest, c.FixedFrom, c.FixedIn = nil, nil, nil, ""
	c.Explanation = ""
	if resolution != domain.ResolutionFixed {
		return nil
	}
	sendsReleases, err := c.q.SendsReleases(ctx, c.Workspace)
	if err != nil {
		return fmt.Errorf("look for releases: %w", err)
	}
	from := at
	if nextRelease || sendsReleases {
		from = at.Add(releaseWait)
	}
	c.FixedFrom = &from
	return nil
}

// Reopen makes the problem open again.
func (c *Change) Reopen() {
	c.Status, c.Resolution, c.ResolvedAt = domain.StatusOpen, "", nil
	c.Snooze, c.FixedFrom, c.FixedIn, c.Explanation = nil, nil, "", ""
}

// EndSnooze ends a snooze, and tells the thread why.
func (c *Change) EndSnooze(why string, at time.Time) {
	c.Snooze, c.LastAction = nil, ""
	c.Record(Event{Kind: domain.EventWoke, Detail: why, At: at, Announce: true})
}

// Absorb takes over everything that another problem holds, and leaves that one resolved as merged.
// No submission is rewritten: the other becomes a part of this one. The caller saves both.
func (c *Change) Absorb(ctx context.Context, other *Change) error {
	if err := c.q.MergeProblem(ctx, c.ID, other.ID); err != nil {
		return fmt.Errorf("merge problem: %w", err)
	}
	taken := other.Problem
	c.ExpiredReports += other.ExpiredReports
	c.ExpiredObservations += other.ExpiredObservations
	c.ExpiredUntil = domain.Later(c.ExpiredUntil, other.ExpiredUntil)
	c.SpreadAt = domain.Later(c.SpreadAt, other.SpreadAt)
	c.Outage = c.Outage || other.Outage
	other.ExpiredReports, other.ExpiredObservations, other.MergedInto = 0, 0, c.ID
	if err := other.Resolve(ctx, domain.ResolutionMerged, time.Now(), false); err != nil {
		return err
	}
	if err := other.Recount(ctx); err != nil {
		return err
	}
	if c.BestID == "" && taken.BestID == "" {
		return c.Recount(ctx)
	}
	if c.Submissions() == 0 {
		c.FirstSeen, c.LastSeen = taken.FirstSeen, taken.LastSeen
	}
	if c.BestID == "" {
		// The other's first and best reports become its own, with no need to read the rest.
		if err := errors.Join(c.chooseFirst(ctx, taken.FirstReportID), c.rechooseText(ctx, taken.BestID)); err != nil {
			return err
		}
	}
	c.add(&taken)
	if c.BestID == taken.BestID {
		// The other's title may have been fixed to another report than its best.
		if err := c.rechooseText(ctx, c.BestID); err != nil {
			return err
		}
	}
	return c.recountSources(ctx)
}

// Unmerge makes a merged problem stand alone again, and open. The caller recounts it and the one that had taken it.
func (c *Change) Unmerge(ctx context.Context) error {
	if err := c.q.UnmergeProblem(ctx, c.ID); err != nil {
		return fmt.Errorf("unmerge problem: %w", err)
	}
	c.MergedInto = ""
	c.Reopen()
	return nil
}
