package command

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store/notify"
)

func (r *run) eraseReport(ctx context.Context) error {
	ids := []string{r.report.ID}
	if err := r.erase(ctx, ids); err != nil {
		return err
	}
	if err := r.recordOnReport(ctx, domain.EventErased, "A report was erased."); err != nil {
		return err
	}
	return r.q.Notify(ctx, ids)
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
	if err := r.deleteReports(ctx, ids); err != nil {
		return err
	}
	return r.audit(ctx, workspace, domain.EventErased, "Everything that one source had sent was erased.")
}

// eraseTriaged works in short transactions. If it is cut off, erasing the source again finishes the job.
func (r *run) eraseTriaged(ctx context.Context) error {
	problemIDs, err := r.db.ProblemsHoldingSource(ctx, r.result.ID, r.result.Workspace)
	if err != nil {
		return fmt.Errorf("list the source's problems: %w", err)
	}
	if err := r.inBatches(ctx, problemIDs, (*run).eraseFrom); err != nil {
		return err
	}
	// This comes last, when no problem is left that could charge the source for a write.
	source := domain.Source(r.result.ID)
	if err := r.db.RenameErasedSource(ctx, mentionOf(source), r.result.Workspace, string(source)); err != nil {
		return fmt.Errorf("forget the source's name: %w", err)
	}
	return nil
}

// mentionOf returns a Postgres pattern that finds the source in a sentence, but not inside a longer address or id.
func mentionOf(source domain.Source) string {
	name := regexp.QuoteMeta(string(source))
	if addr, isAddress := source.Addr(); isAddress {
		name = "(ip:)?" + regexp.QuoteMeta(addr.String()) + "(/64)?"
	}
	return `(?<![\w.])` + name + `(?![\w-]|[.:]\w)`
}

func (r *run) eraseFrom(ctx context.Context, problemID string, source domain.Source) (more bool, err error) {
	if r.problem, err = r.lockProblem(ctx, problemID); err != nil {
		return false, err
	}
	ids, err := r.q.EraseFromProblem(ctx, problemID, string(source), rejectBatch)
	if err != nil {
		return false, fmt.Errorf("delete observations: %w", err)
	}
	r.record(r.problem, domain.EventErased, "What one source had sent was erased.")
	if err := r.erase(ctx, ids); err != nil {
		return false, err
	}
	return len(ids) >= rejectBatch, r.save(ctx)
}

func (r *run) deleteReports(ctx context.Context, ids []string) error {
	// The replies and comments that quote the reports are to be deleted too.
	quoting, err := r.q.EraseQuotes(ctx, ids)
	if err != nil {
		return fmt.Errorf("erase quotes: %w", err)
	}
	if err := problem.WakeWorkflows(ctx, r.q, quoting); err != nil {
		return err
	}
	deleted, err := r.q.DeleteReports(ctx, ids)
	if err != nil {
		return fmt.Errorf("delete reports: %w", err)
	}
	r.result.Count = int64(len(deleted))
	if err := r.q.BarUndo(ctx, "one of its reports has been erased since", nil, ids); err != nil {
		return fmt.Errorf("delete what commands recorded of them: %w", err)
	}
	return nil
}

// erase deletes the reports among the ids and rebuilds their problem from what is left. It has every
// message and issue that may quote any of the submissions written again.
func (r *run) erase(ctx context.Context, ids []string) error {
	p := r.problem
	if p == nil {
		return r.deleteReports(ctx, ids)
	}
	exclude, err := p.PrepareToExclude(ctx, ids)
	if err != nil {
		return err
	}
	if err := r.deleteReports(ctx, ids); err != nil {
		return err
	}
	title, operation := p.Title, p.Operation
	p.Operation = ""
	// An operator's title stays, unless it was written over what is being erased, and so may quote it.
	if !p.TitleEdited || p.Shown() == "" || slices.Contains(ids, p.Shown()) {
		p.Title, p.TitleEdited = domain.ErasedTitle, false
	}
	if err := r.uncount(ctx, p, ids, exclude); err != nil {
		return err
	}
	if err := p.Retitle(ctx); err != nil {
		return err
	}
	if p.Title != title && p.AcceptedReport == p.Shown() {
		// Whoever accepted it saw another title.
		p.AcceptedReport = ""
	}
	if p.Operation == "" && p.Submissions() > 0 {
		p.Operation = operation
	}
	if p.Resolution == domain.ResolutionRejected {
		p.LastAction = "Erased by " + r.who.Name
	}
	if err := r.q.ScrubDeliveries(ctx, domain.ErasedTitle, p.ID); err != nil {
		return fmt.Errorf("schedule the edits: %w", err)
	}
	return r.q.Notify(ctx, []string{notify.Deliveries})
}
