package command

import (
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
)

// verbsKeepingMarks are the verbs that decide nothing about a problem, and so do not take it out of the inbox.
var verbsKeepingMarks = []string{"note", "edit", "retry", "undo"}

// clearMarks notes that a person has dealt with whatever brought the problem back to the inbox. That counts as a
// change even if the command only repeats an earlier decision.
func (r *run) clearMarks(ctx context.Context) error {
	if r.problem == nil || !r.cmd.Action.InBulk() || slices.Contains(verbsKeepingMarks, r.cmd.Action.Verb()) {
		return nil
	}
	cleared, err := r.q.ClearMarks(ctx, r.problem.ID)
	if err != nil {
		return fmt.Errorf("clear the problem's marks: %w", err)
	}
	if cleared == 0 {
		return nil
	}
	if !r.result.Changed {
		r.record(r.problem, domain.EventStatusSet, "Looked at again, and left as it was.")
	}
	r.touch(r.problem)
	return nil
}
