package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

const unreadNote = "Its text has changed since it was first shown, " +
	"so a public repository gets that text only from an accept with a version."

func (r *run) acceptProblem(ctx context.Context) error {
	if r.problem.Resolution == domain.ResolutionRejected || isEmpty(r.problem) {
		return refusal.Conflict("this problem was rejected: reopen it first")
	}
	if r.problem.Shown() == "" {
		return r.accept(ctx, nil)
	}
	if r.problem.TextReplaced && r.cmd.shownVersion() == "" {
		// The operator may have read the report that it showed before.
		r.seen = version.View{}
		r.result.Note = unreadNote
	}
	shown, err := r.q.GetReportRow(ctx, r.problem.Shown())
	if err != nil {
		return fmt.Errorf("read the shown report: %w", err)
	}
	return r.accept(ctx, &shown)
}

// accept approves as much of a report as the operator saw, and has its problem published. The report is nil if the
// problem has none. It overrides an earlier "ignore", but not a fix: a late report of what is fixed must not reopen it.
func (r *run) accept(ctx context.Context, report *store.Report) error {
	p := r.problem
	if p.Resolution == domain.ResolutionFixed {
		return nil
	}
	deleted, err := r.q.IssueDeletedSince(ctx, p.ID, p.AcceptedAt)
	if err != nil {
		return fmt.Errorf("look for a deleted issue: %w", err)
	}
	p.FreezeText(report)
	more := report != nil && r.approveText(report)
	if p.AcceptedAt != nil && p.Status == domain.StatusReviewed && p.Snooze == nil && !more && !deleted {
		// Nothing to record, but a problem accepted as a preview is published now if Earshot has gone live since.
		r.touch(p)
		return nil
	}
	p.Reopen()
	p.Status, p.AcceptedAt, p.Latent = domain.StatusReviewed, &r.now, false
	r.decide(domain.EventAccepted, "Accepted", r.result.Note)
	return nil
}

// approveText lets a public repository show what the operator saw of a report, and says whether that is new.
// Accepting from a screen that shows less, such as a list, withdraws nothing that was accepted before.
func (r *run) approveText(report *store.Report) bool {
	p := r.problem
	was := version.View{Extent: p.AcceptedExtent, Evidence: int(p.AcceptedEvidence)}
	seen := version.View{Extent: r.seen.Extent, Evidence: min(r.seen.Evidence, len(report.Body.Evidence))}
	// A problem's screens show its own title, which need not be the report's.
	titleSeen := seen.Extent > domain.ExtentNone && (r.report != nil || report.Title == p.Title)
	switch {
	case p.AcceptedReport == report.ID:
		titleSeen = titleSeen || p.AcceptedTitle
		seen = version.View{Extent: max(seen.Extent, was.Extent), Evidence: max(seen.Evidence, was.Evidence)}
		if seen == was && titleSeen == p.AcceptedTitle {
			return false
		}
	case seen.Extent == domain.ExtentNone, p.AcceptedReport != "" && seen.Extent < was.Extent:
		return false
	}
	p.AcceptedReport, p.AcceptedExtent, p.AcceptedEvidence = report.ID, seen.Extent, int32(seen.Evidence)
	p.AcceptedTitle = titleSeen
	return true
}
