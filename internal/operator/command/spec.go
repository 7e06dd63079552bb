package command

import (
	"context"

	"earshot/internal/domain"
)

// Spec describes an action, so that the API, its description and the command line need not repeat it.
type Spec struct {
	Action Action
	// handle runs with the report or problem locked and authorised, except for an undo.
	handle  func(*run, context.Context) error
	Role    domain.Role
	Summary string
	// Args are the JSON names of the fields of Command that it reads. The first Required of them must be given.
	Args     []string
	Required int
}

// Specs lists every action.
func Specs() []Spec {
	const operator, admin = domain.RoleOperator, domain.RoleAdmin
	specs := []Spec{
		{AcceptReport, (*run).acceptReport, operator, "Accept a report, and with it its problem", []string{"reason"}, 0},
		{RejectReport, (*run).rejectReport, operator, "Reject a report; its receipt gives the reason", []string{"reason"}, 0},
		{RestoreReport, (*run).restoreReport, operator, "Undo a report's rejection", []string{"reason"}, 0},
		{AskReport, (*run).askReport, operator, "Ask a report's agent for more evidence", []string{"message", "types"}, 0},
		{MarkDuplicate, (*run).markDuplicate, operator, "Move a report into another problem", []string{"problem_id", "reason"}, 1},
		{SplitReport, (*run).split, operator, "Give a report a problem of its own; several from one problem share one", []string{"reason"}, 0},
		{SetReportStatus, (*run).setReportStatus, operator, "Set one report's status, apart from its problem's", []string{"status", "reason"}, 1},
		{UndoReport, (*run).undo, operator, "Undo a recent command on a report", []string{"undo_id", "reason"}, 0},
		{EraseReport, (*run).eraseReport, admin, "Delete a report for good, and take its text out of Slack and GitHub", []string{"reason"}, 0},

		{AcceptProblem, (*run).acceptProblem, operator, "Accept a problem, so that it gets its issue", []string{"reason"}, 0},
		{RejectProblem, (*run).rejectProblem, operator, "Reject all of a problem's reports", []string{"reason"}, 0},
		{AskProblem, (*run).askProblem, operator, "Ask a problem's best reporter, and the next ones, for evidence", []string{"message", "types"}, 0},
		{Resolve, (*run).resolve, operator, "Resolve a problem as fixed", []string{"next_release", "fixed_in", "resolution", "reason"}, 0},
		{Reopen, (*run).reopen, operator, "Reopen a resolved problem", []string{"reason"}, 0},
		{Ignore, (*run).ignore, operator, "Resolve a problem as ignored; later reports do not reopen it", []string{"reason", "message"}, 0},
		{Snooze, (*run).snooze, operator, "Keep a problem quiet until a time, a count or a spike; a day by default", []string{"until", "count", "until_spike", "reason"}, 0},
		{Unsnooze, (*run).unsnooze, operator, "End a problem's snooze", []string{"reason"}, 0},
		{SetProblemStatus, (*run).setProblemStatus, operator, "Set a problem's status; open also withdraws its acceptance", []string{"status", "reason"}, 1},
		{Merge, (*run).merge, operator, "Merge a problem into another, and close its issue as a duplicate", []string{"into", "reason"}, 1},
		{DismissSuggestion, (*run).dismissSuggestion, operator, "Stop suggesting that two problems are one", []string{"problem_id", "reason"}, 1},
		{SetWorkaround, (*run).setWorkaround, operator, "Tell agents, on their receipts, how to get around a problem", []string{"text", "public"}, 1},
		{Reassign, (*run).reassign, operator, "Hand a problem from the platform to a workspace, or back", []string{"workspace", "reason"}, 0},
		{Assign, (*run).assign, operator, "Assign a problem to someone", []string{"assignee", "reason"}, 1},
		{Note, (*run).note, operator, "Add a note to a problem's timeline and brief", []string{"text"}, 1},
		{Edit, (*run).edit, operator, "Change a problem's title or priority, or which report speaks for it", []string{"title", "priority", "report_id", "reason"}, 0},
		{UndoProblem, (*run).undo, operator, "Undo a recent command on a problem", []string{"undo_id", "reason"}, 0},
		{RetryProblem, (*run).retryProblem, operator, "Try a problem's parked deliveries again", []string{"destination"}, 0},

		{AddRelease, (*run).addRelease, operator, "Record a deploy; one to production ships the fixes that await it", []string{"version", "commit", "environment", "released_at", "workspace"}, 0},
		{Pause, (*run).pause, admin, "Stop all outbound writes", []string{"workspace", "reason"}, 0},
		{Resume, (*run).resume, admin, "Resume outbound writes", []string{"workspace", "reason"}, 0},
		{RetryParked, (*run).retryParked, operator, "Try all parked deliveries and jobs again", []string{"workspace", "destination"}, 0},
		{Block, (*run).block, operator, "Block a source, and reject what it sent", []string{"source", "workspace", "reason"}, 1},
		{Unblock, (*run).unblock, operator, "Accept a source's submissions again", []string{"source", "workspace", "reason"}, 1},
		{EraseSource, (*run).eraseSource, admin, "Delete for good all that a source sent, and take its text out of Slack and GitHub", []string{"source", "workspace", "reason"}, 1},
		{CreateToken, (*run).createToken, admin, "Create a token, which is shown only this once", []string{"name", "role", "workspace"}, 2},
		{RevokeToken, (*run).revokeToken, admin, "Revoke a token", nil, 0},
	}
	for i, spec := range specs {
		if spec.Action.InBulk() && !spec.Action.isUndo() {
			specs[i].Args = append(specs[i].Args, "version", "versions")
		}
	}
	return specs
}

// InBulk reports whether the action is on a report or a problem, and so can be run on many at once.
func (a Action) InBulk() bool { return a.Subject() == SubjectReport || a.Subject() == SubjectProblem }

// Path returns where, below the operator API's prefix, the action is posted. "{id}" stands for the command's ID.
func (a Action) Path() string {
	switch {
	case a == AddRelease || a == CreateToken:
		return "/" + a.Subject() + "s"
	case a.InBulk() || a == RevokeToken:
		return "/" + a.Subject() + "s/{id}/" + a.Verb()
	case a.Subject() == Block.Subject():
		return "/sources/" + a.Verb()
	default:
		return "/" + a.Verb()
	}
}

// BulkPath is Path for many ids, which go in the body.
func (a Action) BulkPath() string { return "/bulk/" + a.Subject() + "s/" + a.Verb() }
