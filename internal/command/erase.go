package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/notify"
)

func (r *run) eraseReport(ctx context.Context) error {
	id := r.report.ID
	if _, err := r.q.DeleteReports(ctx, []string{id}); err != nil {
		return fmt.Errorf("delete report: %w", err)
	}
	r.result.Count = 1
	if err := r.recordOnReport(ctx, domain.EventErased, "A report was erased."); err != nil {
		return err
	}
	if err := r.q.Notify(ctx, []string{id}); err != nil || r.problem == nil {
		return err
	}
	return r.scrub(ctx, []string{id})
}

// eraseSource deletes what belongs to no problem, and leaves the rest to eraseTriaged. The audit
// entry does not name the source, which is itself what is being erased.
func (r *run) eraseSource(ctx context.Context) error {
	workspace, source, err := r.readSource()
	if err != nil {
		return err
	}
	ids, err := r.q.EraseUnplaced(ctx, string(source), workspace)
	if err != nil {
		return fmt.Errorf("delete submissions: %w", err)
	}
	deleted, err := r.q.DeleteReports(ctx, ids)
	if err != nil {
		return fmt.Errorf("delete reports: %w", err)
	}
	r.result.Count = int64(len(deleted))
	return r.audit(ctx, workspace, domain.EventErased, "Everything that one source had sent was erased.")
}

// eraseTriaged works in short transactions. If it is cut off, erasing the source again finishes the job.
func (r *run) eraseTriaged(ctx context.Context) error {
	problemIDs, err := r.db.ProblemsHoldingSource(ctx, r.result.ID, r.result.Workspace)
	if err != nil {
		return fmt.Errorf("list the source's problems: %w", err)
	}
	return r.inBatches(ctx, problemIDs, (*run).eraseFrom)
}

func (r *run) eraseFrom(ctx context.Context, problemID string, source domain.Source) (more bool, err error) {
	if r.problem, err = r.lockProblem(ctx, problemID); err != nil {
		return false, err
	}
	ids, err := r.q.EraseFromProblem(ctx, problemID, string(source), rejectBatch)
	if err != nil {
		return false, fmt.Errorf("delete observations: %w", err)
	}
	deleted, err := r.q.DeleteReports(ctx, ids)
	if err != nil {
		return false, fmt.Errorf("delete reports: %w", err)
	}
	r.result.Count = int64(len(deleted))
	r.record(r.problem, domain.EventErased, "What one source had sent was erased.")
	if err := r.scrub(ctx, ids); err != nil {
		return false, err
	}
	return len(ids) >= rejectBatch, r.save(ctx)
}

// scrub rebuilds the problem from what is left, and has every message and issue that may quote the
// deleted submissions written again.
func (r *run) scrub(ctx context.Context, ids []string) error {
	problem := r.problem
	operation := problem.Operation
	problem.Title, problem.Operation = domain.ErasedTitle, ""
	if err := r.discount(ctx, problem, ids, problem.Recount); err != nil {
		return err
	}
	if problem.Operation == "" && problem.ReportCount+problem.ObservationCount > 0 {
		problem.Operation = operation
	}
	if problem.Resolution == domain.ResolutionRejected {
		problem.LastAction = "Erased by " + r.who.Name
	}
	if err := r.q.ScrubDeliveries(ctx, domain.ErasedTitle, problem.ID); err != nil {
		return fmt.Errorf("schedule the edits: %w", err)
	}
	return r.q.Notify(ctx, []string{notify.Deliveries})
}
