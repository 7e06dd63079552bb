package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"earshot/internal/domain"
	"earshot/internal/intake/customer"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

// erasedPrefix starts the name under which the block of an erased source is listed.
const erasedPrefix = "erased:"

func (r *run) block(ctx context.Context) error {
	workspace, source, err := r.readSource()
	if err != nil {
		return err
	}
	added, err := r.q.InsertBlock(ctx, workspace, source, r.cmd.Reason)
	if err != nil {
		return fmt.Errorf("block source: %w", err)
	}
	if added == 0 {
		return nil
	}
	return r.audit(ctx, workspace, domain.EventAdministered, fmt.Sprintf("Blocked %s.", source))
}

// unblock leaves rejected what the source sent meanwhile. Each report can be restored.
func (r *run) unblock(ctx context.Context) error {
	workspace, source, err := r.readSource()
	if err != nil {
		return err
	}
	removed, err := r.q.DeleteBlock(ctx, source, workspace)
	if err != nil {
		return fmt.Errorf("unblock source: %w", err)
	}
	stillBlocked, err := r.q.IsBlockedEverywhere(ctx, source)
	switch {
	case err != nil:
		return fmt.Errorf("look for a wider block: %w", err)
	case stillBlocked:
		return refusal.Conflict("this source is blocked in all workspaces, and can only be unblocked in all")
	case removed == 0:
		return nil
	}
	return r.audit(ctx, workspace, domain.EventAdministered, fmt.Sprintf("Unblocked %s.", source))
}

func (r *run) readSource() (workspace string, source domain.Source, err error) {
	if workspace, err = r.workspace(); err != nil {
		return "", "", err
	}
	source, err = domain.ParseSource(r.cmd.Source)
	if r.cmd.Action == Unblock && strings.HasPrefix(r.cmd.Source, erasedPrefix) {
		source, err = domain.Source(r.cmd.Source), nil
	}
	if err != nil {
		return "", "", refusal.Invalid("source: %v", err)
	}
	source = customer.Stored(source, r.cfg.Get().Redact.Patterns, r.db)
	r.result.ID = string(source)
	return workspace, source, nil
}

// rejectBlocked rejects what a blocked source had sent, in short transactions, so that triage is
// not held up. If it is cut off, blocking the source again finishes the job.
func (r *run) rejectBlocked(ctx context.Context) error {
	source := domain.Source(r.result.ID)
	problemIDs, err := r.db.ProblemsOfSource(ctx, source, r.result.Workspace)
	if err != nil {
		return fmt.Errorf("list the source's problems: %w", err)
	}
	return r.inBatches(ctx, problemIDs, (*run).rejectFrom)
}

// batchFunc does a batch of a source's part of one problem.
type batchFunc func(r *run, ctx context.Context, problemID string, source domain.Source) (more bool, err error)

// inBatches does a source's part of each problem, one batch to a transaction.
func (r *run) inBatches(ctx context.Context, problemIDs []string, do batchFunc) error {
	// Each transaction locks one problem, and spends most of its time on round trips.
	const problemsAtOnce = 4
	source := domain.Source(r.result.ID)
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(problemsAtOnce)
	for _, id := range problemIDs {
		group.Go(func() error {
			for more := true; more; {
				var batch *run
				err := r.db.InTx(ctx, func(q *store.Queries) (err error) {
					batch = r.newRun(q, r.who, r.role, Command{})
					more, err = do(batch, ctx, id, source)
					return err
				})
				// A refusal here means that the problem was deleted or handed over meanwhile.
				if err != nil && refusal.As(err) == nil {
					return err
				}
				mu.Lock()
				r.result.Count += batch.result.Count
				r.result.Changed = r.result.Changed || batch.result.Changed
				mu.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *run) rejectFrom(ctx context.Context, problemID string, source domain.Source) (more bool, err error) {
	if r.problem, err = r.lockProblem(ctx, problemID); err != nil {
		return false, err
	}
	reports, err := r.q.ListCountedReportsFrom(ctx, source, problemID, rejectBatch)
	if err != nil {
		return false, fmt.Errorf("list reports: %w", err)
	}
	observations, err := r.q.DropObservationsOf(ctx, problemID, source, rejectBatch)
	if err != nil {
		return false, fmt.Errorf("drop observations: %w", err)
	}
	ids := slices.Concat(reports, observations)
	if len(ids) == 0 {
		return false, nil
	}
	exclude, err := r.problem.PrepareToExclude(ctx, ids)
	if err != nil {
		return false, err
	}
	if err := r.q.RejectReports(ctx, &r.now, domain.BlockedReason, reports); err != nil {
		return false, fmt.Errorf("reject reports: %w", err)
	}
	r.result.Count = int64(len(reports))
	r.record(r.problem, domain.EventRejected,
		fmt.Sprintf("What a blocked source sent no longer counts (reports: %d, observations: %d).", len(reports), len(observations)))
	if err := r.uncount(ctx, r.problem, ids, exclude); err != nil {
		return false, err
	}
	return max(len(reports), len(observations)) == rejectBatch, r.save(ctx)
}
