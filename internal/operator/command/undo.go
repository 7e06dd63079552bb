package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/store/journal"
)

// UndoWindow is how long a command can be undone.
const UndoWindow = time.Hour

func (a Action) isUndo() bool { return a == UndoProblem || a == UndoReport }

// undo puts back what a command changed. It locks and authorises for itself, because the right to undo is that of the
// workspace where the command ran, which after a hand-over no longer holds the problem.
func (r *run) undo(ctx context.Context) error {
	earlier, err := r.lockCommand(ctx)
	if err != nil {
		return err
	}
	r.result.ID, r.result.Workspace = earlier.SubjectID, earlier.Workspace
	if earlier.Undone {
		return nil
	}
	if err := r.checkLatest(ctx, &earlier); err != nil {
		return err
	}
	rows, err := journal.Load(ctx, r.q, earlier.ID)
	if err != nil {
		return err
	}
	problems, err := r.lockRestored(ctx, rows)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := checkRestorable(&row, problems[row.ID()]); err != nil {
			return err
		}
	}
	if err := r.restore(ctx, &earlier, rows, problems); err != nil {
		return err
	}
	return r.q.MarkUndone(ctx, earlier.ID)
}

// lockCommand finds the command to undo, and locks its problems and then it.
func (r *run) lockCommand(ctx context.Context) (store.Command, error) {
	subject := r.cmd.Action.Subject()
	earlier, err := r.q.FindCommand(ctx, r.cmd.ID, r.cmd.UndoID, []string{r.who.Name, systemActor})
	if store.IsNotFound(err) || err == nil && Action(earlier.Action).Subject() != subject {
		if err := r.lockSubject(ctx); err != nil {
			return earlier, err
		}
		return earlier, refusal.Conflict("there is no such recent command on this %s to undo", subject)
	}
	if err != nil {
		return earlier, fmt.Errorf("find the command: %w", err)
	}
	if err := r.who.Require(earlier.Workspace, r.role, subject); err != nil {
		return earlier, err
	}
	if err := r.q.LockProblemsInOrder(ctx, append(earlier.ProblemIds, earlier.SubjectID)); err != nil {
		return earlier, fmt.Errorf("lock problems: %w", err)
	}
	return r.q.LockCommand(ctx, earlier.ID)
}

// checkLatest refuses to undo a command that is too old, or that a later one may have built on.
func (r *run) checkLatest(ctx context.Context, earlier *store.Command) error {
	if earlier.Obstacle != "" {
		return cannotUndo("%s", earlier.Obstacle)
	}
	if r.now.Sub(earlier.At) > UndoWindow {
		return cannotUndo("it was more than %.0f minutes ago", UndoWindow.Minutes())
	}
	later, err := r.q.LaterCommand(ctx, earlier.ID, earlier.SubjectID, earlier.ProblemIds)
	switch {
	case store.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("look for later commands: %w", err)
	case !r.who.Can(later.Workspace, domain.RoleViewer):
		return cannotUndo("the workspace that has it now has acted on it")
	}
	return cannotUndo("%s has since run %s on %s. Undo that first", later.Actor, Action(later.Action).Verb(), later.SubjectID)
}

func cannotUndo(format string, args ...any) error {
	return refusal.Conflict("it cannot be undone: "+format, args...)
}

func (r *run) lockRestored(ctx context.Context, rows []journal.Row) (map[string]*problem.Change, error) {
	problems := map[string]*problem.Change{}
	for _, row := range rows {
		if row.Table != journal.Problems {
			continue
		}
		change, err := problem.Lock(ctx, r.q, row.ID())
		if store.IsNotFound(err) {
			return nil, cannotUndo("%s has been deleted", row.ID())
		}
		if err != nil {
			return nil, err
		}
		r.noteWaiting(change)
		problems[change.ID] = change
	}
	return problems, nil
}

// checkRestorable refuses to overwrite what agents or Earshot have done to a row since. The problem is nil unless the
// row is one.
func checkRestorable(row *journal.Row, p *problem.Change) error {
	switch column := row.Conflict(); {
	case strings.HasPrefix(column, "evidence_"):
		return cannotUndo("the request for evidence has been answered, or has lapsed")
	case column != "" && p == nil:
		return cannotUndo("%s has been triaged since", row.ID())
	case column != "":
		return cannotUndo("%s has changed since, and is now %s", p.ID, describeStatus(p))
	}
	was := domain.Resolution(row.Was("resolution"))
	if row.Changed("resolution") && was != "" && was != domain.ResolutionIgnored && row.ChangedSince("report_count") &&
		p.Status != domain.StatusResolved {
		return cannotUndo("%s has been reported again since, and would be closed over that report", p.ID)
	}
	return nil
}

func (r *run) restore(
	ctx context.Context, earlier *store.Command, rows []journal.Row, problems map[string]*problem.Change,
) error {
	var reportIDs []string
	var regrouped bool
	for _, row := range rows {
		if err := row.Restore(ctx, r.q); err != nil {
			return err
		}
		if row.Table == journal.Reports {
			reportIDs = append(reportIDs, row.ID())
			regrouped = regrouped || row.Changed("problem_id", "rejected_at")
		}
	}
	var created []*problem.Change
	for _, row := range rows {
		switch p := problems[row.ID()]; {
		case p == nil:
		case row.Inserted():
			created = append(created, p)
		default:
			if err := r.restoreProblem(ctx, earlier, p, &row, regrouped); err != nil {
				return err
			}
		}
	}
	if err := r.q.SeparateFamilies(ctx, earlier.ProblemIds); err != nil {
		return fmt.Errorf("separate the problems' exemplars: %w", err)
	}
	if err := r.recordUndo(ctx, earlier, problems, created); err != nil {
		return err
	}
	return r.q.Notify(ctx, reportIDs)
}

func (r *run) restoreProblem(
	ctx context.Context, earlier *store.Command, p *problem.Change, row *journal.Row, regrouped bool,
) error {
	was := p.Problem
	if err := p.Restored(ctx, row, regrouped); err != nil {
		return err
	}
	if was.MergedInto != "" && p.MergedInto != "" {
		// It was merged before and after, so nothing that people see of it has changed.
		return nil
	}
	if p.Assignee != was.Assignee {
		r.record(p, domain.EventAssigned, "It has its earlier assignee again.")
	}
	r.record(p, domain.EventUndone, describeUndo(earlier))
	if was.EvidenceRequest == nil || !row.Changed("evidence_request") {
		return nil
	}
	if err := r.q.WithdrawRequest(ctx, &was.EvidenceRequest.ExpiresAt, earlier.At, p.ID); err != nil {
		return fmt.Errorf("withdraw the request for evidence: %w", err)
	}
	return nil
}

func describeUndo(earlier *store.Command) string {
	return fmt.Sprintf("Undid %s's %s on %s.", earlier.Actor, Action(earlier.Action).Verb(), earlier.SubjectID)
}

// recordUndo makes the restored subject the run's own. A problem that the command had made is merged back into the
// subject's, and not deleted, since it may have gained reports, an alert and an issue.
func (r *run) recordUndo(
	ctx context.Context, earlier *store.Command, problems map[string]*problem.Change, created []*problem.Change,
) (err error) {
	homeID := earlier.SubjectID
	if r.cmd.Action == UndoReport {
		report, err := r.q.LockReportRow(ctx, earlier.SubjectID)
		if err != nil {
			return fmt.Errorf("read the restored report: %w", err)
		}
		r.report = &report
		if report.ProblemID == nil {
			return r.audit(ctx, report.Workspace, domain.EventUndone, describeUndo(earlier))
		}
		homeID = *report.ProblemID
	}
	r.problem = problems[homeID]
	if r.problem == nil {
		if r.problem, err = problem.Lock(ctx, r.q, homeID); err != nil {
			return err
		}
	}
	if !slices.Contains(r.touched, r.problem) {
		r.record(r.problem, domain.EventUndone, describeUndo(earlier))
	}
	for _, p := range created {
		if err := r.mergeBack(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) mergeBack(ctx context.Context, created *problem.Change) error {
	if err := created.Recount(ctx); err != nil {
		return err
	}
	if isEmpty(created) {
		created.SpreadAt = r.problem.SpreadAt
	}
	if err := dedupe.Merge(ctx, r.q, created.ID, r.problem.ID); err != nil {
		return err
	}
	r.record(created, domain.EventMerged, fmt.Sprintf("Merged back into %s by an undo.", r.problem.ID))
	return r.problem.Absorb(ctx, created)
}
