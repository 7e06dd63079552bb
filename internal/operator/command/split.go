package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

func (r *run) split(ctx context.Context) error {
	if err := r.checkMovable(); err != nil || r.problem.ReportCount <= 1 {
		return err
	}
	from := r.problem
	to, err := r.splitTarget(ctx)
	if err != nil {
		return err
	}
	r.splitFrom = from.ID
	r.record(from, domain.EventSplit, fmt.Sprintf("A report was split off into %s.", to.ID))
	r.record(to, domain.EventSplit, fmt.Sprintf("Split from %s.", from.ID))
	r.report.GroupingReason = "Split off by " + r.who.Name + "."
	if err := r.move(ctx, to); err != nil {
		return err
	}
	if _, err := r.keepApart(ctx, from, to); err != nil {
		return err
	}
	return r.pipeline.Reroute(ctx, r.q, to)
}

// splitTarget returns the problem that the request has already split off, or else the one that the report was merged
// from if operators had decided on that, or else a new one.
func (r *run) splitTarget(ctx context.Context) (*problem.Change, error) {
	from := r.problem
	if id := r.cmd.batch.splitInto[from.ID]; id != "" {
		return r.lockTarget(ctx, "id", id)
	}
	mergedID, err := r.q.MergedProblemOfReport(ctx, r.report.ID)
	if err == nil {
		return r.unmerge(ctx, mergedID)
	}
	if !store.IsNotFound(err) {
		return nil, fmt.Errorf("look for the report's own problem: %w", err)
	}
	fresh, err := problem.Create(ctx, r.q, from.Workspace, r.report.Origin, r.report.ReceivedAt)
	if err != nil {
		return nil, err
	}
	fresh.HandedOver, fresh.SuspectSince = from.HandedOver, &r.report.ReceivedAt
	return fresh, nil
}

// unmerge brings back a merged problem, with its issue and with what the survivor had inherited from it.
func (r *run) unmerge(ctx context.Context, id string) (*problem.Change, error) {
	survivor := r.problem
	own, err := problem.Lock(ctx, r.q, id)
	if err != nil {
		return nil, err
	}
	if err := own.Unmerge(ctx); err != nil {
		return nil, err
	}
	own.LastAction = "Split off by " + r.who.Name
	if own.AcceptedAt != nil {
		own.Status = domain.StatusReviewed
		if survivor.AcceptedAt != nil && survivor.AcceptedAt.Equal(*own.AcceptedAt) {
			survivor.AcceptedAt, survivor.AcceptedReport = nil, ""
			if survivor.Status == domain.StatusReviewed {
				survivor.Status = domain.StatusOpen
			}
		}
	}
	if survivor.Workaround == own.Workaround {
		survivor.Workaround = ""
	}
	r.unmerged = true
	return own, nil
}
