package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// StatusFollow is the status that has a report follow its problem again.
const StatusFollow domain.Status = "follow"

const (
	defaultRejection = "An operator rejected this report."
	// rejectBatch is how many reports one transaction rejects.
	rejectBatch = 1000
)

var errNoProblem = refusal.Conflict("this report is rejected and has no problem: restore it first")

func (r *run) acceptReport(ctx context.Context) error {
	if r.problem == nil {
		return errNoProblem
	}
	if err := r.restoreReport(ctx); err != nil {
		return err
	}
	reportChanges := r.report.Status == domain.StatusOpen || r.report.EvidenceRequest != nil
	if r.report.Status == domain.StatusOpen {
		r.report.Status = ""
	}
	r.report.EvidenceRequest = nil
	if err := r.accept(ctx, r.report); err != nil || !reportChanges {
		return err
	}
	if !r.result.Changed {
		r.record(r.problem, domain.EventAccepted, "")
	}
	return r.saveReport(ctx)
}

func (r *run) rejectReport(ctx context.Context) error {
	reason := cmp.Or(r.cmd.Reason, r.report.RejectionReason, defaultRejection)
	if r.report.RejectedAt != nil && r.report.RejectionReason == reason {
		return nil
	}
	counted := r.report.RejectedAt == nil
	r.report.RejectedAt, r.report.RejectionReason, r.report.Status, r.report.EvidenceRequest = &r.now, reason, "", nil
	if err := r.saveReport(ctx); err != nil {
		return err
	}
	if err := r.recordOnReport(ctx, domain.EventRejected, ""); err != nil || r.problem == nil || !counted {
		return err
	}
	return r.uncount(ctx, r.problem, []string{r.report.ID}, func(ctx context.Context) error { return r.problem.Exclude(ctx, r.report) })
}

func (r *run) rejectProblem(ctx context.Context) error {
	if r.problem.ReportCount > rejectBatch {
		return refusal.Conflict("a problem of more than %d reports cannot be rejected whole: ignore it, or block their source", rejectBatch)
	}
	ids, err := r.q.ListCountedReports(ctx, r.problem.ID, rejectBatch)
	if err != nil {
		return fmt.Errorf("list reports: %w", err)
	}
	if len(ids) == 0 && r.problem.Resolution == domain.ResolutionRejected {
		return nil
	}
	if err := r.q.RejectReports(ctx, &r.now, cmp.Or(r.cmd.Reason, defaultRejection), ids); err != nil {
		return fmt.Errorf("reject reports: %w", err)
	}
	r.result.Count = int64(len(ids))
	r.decide(domain.EventRejected, "Rejected", "All of its reports were rejected.")
	if err := r.uncount(ctx, r.problem, ids, r.problem.Recount); err != nil {
		return err
	}
	return r.problem.Resolve(ctx, domain.ResolutionRejected, r.now, false)
}

// uncount takes rejected submissions out of a problem: they neither count nor attract others.
func (r *run) uncount(ctx context.Context, problem *problem.Change, ids []string, recount func(context.Context) error) error {
	if err := dedupe.Forget(ctx, r.q, ids...); err != nil {
		return fmt.Errorf("remove from the index: %w", err)
	}
	if slices.Contains(ids, problem.AcceptedReport) {
		problem.AcceptedReport = ""
	}
	hadReports := problem.ReportCount > 0
	if err := recount(ctx); err != nil {
		return err
	}
	if problem.BestID != "" {
		// The index may have known the remaining reports only by a rejected one that said the same.
		return r.pipeline.Relearn(ctx, r.q, problem.BestID)
	}
	if problem.ReportCount > 0 || problem.Status == domain.StatusResolved || !hadReports && problem.ObservationCount > 0 {
		return nil
	}
	problem.LastAction = "Rejected by " + r.who.Name
	return problem.Resolve(ctx, domain.ResolutionRejected, r.now, false)
}

func (r *run) restoreReport(ctx context.Context) error {
	if r.report.RejectedAt == nil {
		return nil
	}
	if r.problem == nil {
		return r.triageAgain(ctx)
	}
	r.report.RejectedAt, r.report.RejectionReason = nil, ""
	if err := r.saveReport(ctx); err != nil {
		return err
	}
	r.record(r.problem, domain.EventReopened, "The report is no longer rejected.")
	if err := r.reindex(ctx, r.report.ID); err != nil {
		return err
	}
	return r.problem.Include(ctx, r.report)
}

// reindex has restored reports of the command's problem attract others again. The caller counts them.
func (r *run) reindex(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if err := r.pipeline.Relearn(ctx, r.q, id); err != nil {
			return err
		}
	}
	r.reopenIfRejected(r.problem)
	return nil
}

// reopenIfRejected reopens a problem that was resolved only because it had no reports left.
func (r *run) reopenIfRejected(problem *problem.Change) {
	if problem.Resolution == domain.ResolutionRejected {
		problem.Reopen()
		problem.LastAction = "Reopened by " + r.who.Name
	}
}

// triageAgain restores a report that was rejected before it could join a problem.
func (r *run) triageAgain(ctx context.Context) error {
	restored, err := r.q.UntriageReport(ctx, r.report.ID)
	if err != nil {
		return fmt.Errorf("restore report: %w", err)
	}
	if restored == 0 {
		return refusal.Conflict("this report's source is blocked: unblock it first")
	}
	if r.report.TriagedAt != nil {
		if _, err := triage.Enqueue(ctx, r.q, r.report.Workspace, domain.JobTriage, r.report.ID, nil); err != nil {
			return err
		}
	}
	r.report.RejectedAt, r.report.RejectionReason = nil, ""
	return r.recordOnReport(ctx, domain.EventReopened, "The report is no longer rejected.")
}

func (r *run) setReportStatus(ctx context.Context) error {
	status, detail := r.cmd.Status, fmt.Sprintf("The report is now %s.", r.cmd.Status)
	if status == StatusFollow {
		status, detail = "", "The report follows its problem again."
	} else if !slices.Contains(domain.Statuses, status) {
		return refusal.Invalid("status: must be open, reviewed, resolved or follow")
	}
	if status == domain.StatusOpen || status == domain.StatusReviewed {
		// A rejected report cannot be open.
		if err := r.restoreReport(ctx); err != nil {
			return err
		}
	}
	if r.report.Status == status {
		return nil
	}
	r.report.Status = status
	if err := r.saveReport(ctx); err != nil {
		return err
	}
	return r.recordOnReport(ctx, domain.EventStatusSet, detail)
}

func (r *run) recordOnReport(ctx context.Context, kind domain.EventKind, detail string) error {
	if r.problem == nil {
		return r.audit(ctx, r.report.Workspace, kind, detail)
	}
	r.record(r.problem, kind, detail)
	return nil
}

// saveReport stores the report at once, since a recount reads it back, and tells those who poll its receipt.
func (r *run) saveReport(ctx context.Context) error {
	report := r.report
	if err := r.q.SaveDecision(ctx, store.SaveDecisionParams{
		ID: report.ID, ProblemID: report.ProblemID, Workspace: report.Workspace,
		GroupingReason: report.GroupingReason, Status: report.Status,
		RejectedAt: report.RejectedAt, RejectionReason: report.RejectionReason, KeepRequest: report.EvidenceRequest != nil,
	}); err != nil {
		return fmt.Errorf("update report: %w", err)
	}
	return r.q.Notify(ctx, []string{report.ID})
}
