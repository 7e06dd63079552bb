package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
)

func (r *run) merge(ctx context.Context) error {
	if r.cmd.Into == r.problem.ID {
		return refusal.Invalid("into: a problem cannot be merged into itself")
	}
	into, err := r.lockTarget(ctx, "into", r.cmd.Into)
	switch {
	case err != nil:
		return err
	case into.ID == r.problem.ID:
		return refusal.Conflict("%s was already merged into this problem", r.cmd.Into)
	case into.ID == r.problem.MergedInto:
		return nil
	case r.problem.MergedInto != "":
		return refusal.Conflict("this problem was already merged into %s", r.problem.MergedInto)
	}
	if r.cmd.Unattended {
		if err := r.refuseIfPublic(ctx, into); err != nil {
			return err
		}
		// What a person allowed to be shown of this problem must not pass to another on a program's word.
		r.problem.AcceptedReport, r.problem.Workaround, r.problem.EvidenceRequest = "", "", nil
	}
	return r.absorb(ctx, into)
}

// lockTarget locks the problem that is to receive reports, or the one that it has been merged into.
func (r *run) lockTarget(ctx context.Context, field, id string) (*problem.Change, error) {
	if id == "" {
		return nil, refusal.Invalid("%s: name a problem", field)
	}
	target, err := r.lockProblem(ctx, id)
	if err == nil {
		err = r.checkTarget(target)
	}
	if err == nil && target.MergedInto != "" {
		target, err = r.lockProblem(ctx, target.MergedInto)
	}
	switch {
	case err != nil:
		return nil, err
	case target.Workspace != r.problem.Workspace:
		return nil, refusal.Conflict("the problems are in different workspaces: reassign one first")
	case target.Workspace == domain.PlatformWorkspace && target.Origin != r.problem.Origin:
		// A later hand-over would show one workspace the other's reports.
		return nil, refusal.Conflict("the problems' reports were meant for different workspaces")
	}
	return target, nil
}

// absorb merges the command's problem into another, which inherits what operators had decided about it.
func (r *run) absorb(ctx context.Context, into *problem.Change) error {
	from := r.problem
	if into.AcceptedAt == nil && from.AcceptedAt != nil {
		into.AcceptedAt, into.AcceptedReport = from.AcceptedAt, from.AcceptedReport
		into.AcceptedExtent, into.AcceptedEvidence = from.AcceptedExtent, from.AcceptedEvidence
		into.AcceptedTitle = from.AcceptedTitle
		if into.Status == domain.StatusOpen {
			into.Status = domain.StatusReviewed
		}
	}
	// A merge must not put a workaround on the public list.
	if from.Public || !into.Public {
		into.Workaround = cmp.Or(into.Workaround, from.Workaround)
	}
	into.EvidenceRequest = cmp.Or(into.EvidenceRequest, from.EvidenceRequest)
	into.Assignee, into.Priority = cmp.Or(into.Assignee, from.Assignee), cmp.Or(into.Priority, from.Priority)
	into.HandedOver, into.Latent = into.HandedOver || from.HandedOver, into.Latent && from.Latent
	if from.Resolution != domain.ResolutionRejected {
		r.reopenIfRejected(into)
	}
	if err := r.q.CloseEvidenceRequests(ctx, []string{from.FirstReportID, from.BestID}); err != nil {
		return fmt.Errorf("close requests for evidence: %w", err)
	}
	if err := dedupe.Merge(ctx, r.q, from.ID, into.ID); err != nil {
		return fmt.Errorf("merge in the index: %w", err)
	}
	if err := into.Absorb(ctx, from); err != nil {
		return err
	}
	r.decide(domain.EventMerged, "Merged", fmt.Sprintf("Merged into %s.", into.ID))
	r.record(into, domain.EventMerged, fmt.Sprintf("%s was merged into this problem.", from.ID))
	if into.Resolution == domain.ResolutionFixed && from.LastSeen.After(*into.FixedFrom) {
		if err := into.RegressIfReported(ctx, r.now); err != nil {
			return err
		}
	}
	if into.Status != domain.StatusResolved {
		return nil
	}
	into.EvidenceRequest = nil
	return r.q.CloseEvidenceRequestsOf(ctx, into.ID)
}

func (r *run) markDuplicate(ctx context.Context) error {
	if err := r.checkMovable(); err != nil {
		return err
	}
	target, err := r.lockTarget(ctx, "problem_id", r.cmd.ProblemID)
	if err != nil || target.ID == r.problem.ID {
		return err
	}
	r.record(r.problem, domain.EventMoved, fmt.Sprintf("A report was marked as a duplicate of %s.", target.ID))
	r.report.GroupingReason, r.report.EvidenceRequest = "Marked as a duplicate by "+r.who.Name+".", nil
	if r.problem.ReportCount > 1 {
		r.record(target, domain.EventMoved, fmt.Sprintf("A report was moved here from %s.", r.problem.ID))
		return r.move(ctx, target)
	}
	// The last report takes its problem with it, observations and all.
	if err := r.absorb(ctx, target); err != nil {
		return err
	}
	r.problem, r.report.ProblemID = target, &target.ID
	return r.saveReport(ctx)
}

func (r *run) checkMovable() error {
	if r.problem == nil || r.report.RejectedAt != nil {
		return refusal.Conflict("this report is rejected: restore it first")
	}
	return nil
}

// move takes the report out of a problem that has others, and has later reports like it follow.
func (r *run) move(ctx context.Context, to *problem.Change) error {
	from := r.problem
	r.problem, r.report.ProblemID = to, &to.ID
	if err := r.saveReport(ctx); err != nil {
		return err
	}
	if err := r.pipeline.MoveExemplar(ctx, r.q, r.report, from.ID, to); err != nil {
		return err
	}
	if from.AcceptedReport == r.report.ID {
		from.AcceptedReport = ""
	}
	r.reopenIfRejected(to)
	to.Latent = false
	if r.unmerged {
		// Its observations, hours and sources have left too.
		return errors.Join(from.Recount(ctx), to.Recount(ctx))
	}
	if err := from.Exclude(ctx, r.report); err != nil {
		return err
	}
	if err := to.Include(ctx, r.report); err != nil {
		return err
	}
	if to.Resolution != domain.ResolutionFixed || !r.report.ReceivedAt.After(*to.FixedFrom) {
		return nil
	}
	return to.RegressIfReported(ctx, r.now)
}

func (r *run) dismissSuggestion(ctx context.Context) error {
	if r.cmd.ProblemID == "" || r.cmd.ProblemID == r.problem.ID {
		return refusal.Invalid("problem_id: name the other problem")
	}
	other, err := r.lockProblem(ctx, r.cmd.ProblemID)
	if err != nil {
		return err
	}
	dismissed, err := r.keepApart(ctx, r.problem, other)
	if dismissed {
		r.record(r.problem, domain.EventSuggested, fmt.Sprintf("Not the same as %s.", other.ID))
	}
	return err
}

// keepApart stops two problems from being suggested as one, and reports whether that is news.
func (r *run) keepApart(ctx context.Context, a, b *problem.Change) (bool, error) {
	n, err := r.q.DismissSuggestion(ctx, min(a.ID, b.ID), max(a.ID, b.ID), a.Workspace)
	if err != nil {
		return false, fmt.Errorf("dismiss suggestion: %w", err)
	}
	return n > 0, nil
}
