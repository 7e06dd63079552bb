package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// undoPrefix starts the id by which a command is undone.
const undoPrefix = "undo_"

// Undoable reports whether what the action changes is recorded, so that it can be undone.
func (a Action) Undoable() bool { return a.InBulk() && a != EraseReport && !a.changesNoDecision() }

// changesNoDecision holds for the commands that neither need an undo nor stand in the way of one.
func (a Action) changesNoDecision() bool {
	return slices.Contains([]Action{Note, RetryProblem, UndoProblem, UndoReport}, a)
}

// beginJournal has Postgres record every row that the command changes from here on.
func (r *run) beginJournal(ctx context.Context) error {
	if !r.cmd.Action.Undoable() {
		return nil
	}
	r.cmd.UndoID = cmp.Or(r.cmd.batch.undoID, domain.NewID(undoPrefix, r.now))
	record := store.BeginCommandParams{
		SubjectID: r.cmd.ID, Action: string(r.cmd.Action), Actor: r.who.Name, UndoID: r.cmd.UndoID,
	}
	if r.report != nil {
		record.Workspace = r.report.Workspace
	} else {
		record.Workspace = r.problem.Workspace
	}
	begun, err := r.q.BeginCommand(ctx, record)
	if err != nil {
		return fmt.Errorf("record the command: %w", err)
	}
	r.commandID = begun.ID
	return nil
}

// endJournal keeps the record of a command that changed something. Any other change to a problem, such as an erasure
// or a block, ends undo for the commands before it.
func (r *run) endJournal(ctx context.Context) (err error) {
	switch {
	case r.commandID != 0 && r.result.Changed:
		r.result.UndoID = r.cmd.UndoID
		err = r.q.EndCommand(ctx, r.commandID, r.result.ProblemID)
	case r.commandID != 0:
		err = r.q.DropCommand(ctx, r.commandID)
	case len(r.touched) > 0 && !r.cmd.Action.changesNoDecision():
		err = r.q.BarUndo(ctx, "a block, an erasure or a release has changed the problem since", r.touchedIDs(), nil)
	}
	if err != nil {
		return fmt.Errorf("record the command: %w", err)
	}
	return nil
}

func (r *run) touchedIDs() (ids []string) {
	for _, p := range r.touched {
		ids = append(ids, p.ID)
	}
	return ids
}
