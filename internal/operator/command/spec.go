package command

import (
	"earshot/internal/domain"
)

// Spec describes an action, so that the API, its description and the command line need not repeat it.
type Spec struct {
	Action  Action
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
		{AcceptReport, operator, "Accept a report, and with it its problem", []string{"reason"}, 0},
		{RejectReport, operator, "Reject a report; its receipt gives the reason", []string{"reason"}, 0},
		{RestoreReport, operator, "Undo a report's rejection", []string{"reason"}, 0},
		{AskReport, operator, "Ask a report's agent for more evidence", []string{"message", "types"}, 0},
		{MarkDuplicate, operator, "Move a report into another problem", []string{"problem_id", "reason"}, 1},
		{SplitReport, operator, "Give a report a problem of its own; several from one problem share one", []string{"reason"}, 0},
		{SetReportStatus, operator, "Set one report's status, apart from its problem's", []string{"status", "reason"}, 1},
		{UndoReport, operator, "Undo a recent command on a report", []string{"undo_id", "reason"}, 0},
		{EraseReport, admin, "Delete a report for good, and take its text out of Slack and GitHub", []string{"reason"}, 0},

		{AcceptProblem, operator, "Accept a problem, so that it gets its issue", []string{"reason"}, 0},
		{RejectProblem, operator, "Reject all of a problem's reports", []string{"reason"}, 0},
		{AskProblem, operator, "Ask a problem's best reporter, and the next ones, for evidence", []string{"message", "types"}, 0},
		{Resolve, operator, "Resolve a problem as fixed", []string{"next_release", "fixed_in", "resolution", "reason"}, 0},
		{Reopen, operator, "Reopen a resolved problem", []string{"reason"}, 0},
		{Ignore, operator, "Resolve a problem as ignored; later reports do not reopen it", []string{"reason", "message"}, 0},
		{Snooze, operator, "Keep a problem quiet until a time, a count or a spike; a day by default", []string{"until", "count", "until_spike", "reason"}, 0},
		{Unsnooze, operator, "End a problem's snooze", []string{"reason"}, 0},
		{SetProblemStatus, operator, "Set a problem's status; open also withdraws its acceptance", []string{"status", "reason"}, 1},
		{Merge, operator, "Merge a problem into another, and close its issue as a duplicate", []string{"into", "reason"}, 1},
		{DismissSuggestion, operator, "Stop suggesting that two problems are one", []string{"problem_id", "reason"}, 1},
		{SetWorkaround, operator, "Tell agents, on their receipts, how to get around a problem", []string{"text", "public"}, 1},
		{Reassign, operator, "Hand a problem from the platform to a workspace, or back", []string{"workspace", "reason"}, 0},
		{Assign, operator, "Assign a problem to someone", []string{"assignee", "reason"}, 1},
		{Note, operator, "Add a note to a problem's timeline and brief", []string{"text"}, 1},
		{Edit, operator, "Change a problem's title or priority, or which report speaks for it", []string{"title", "priority", "report_id", "reason"}, 0},
		{UndoProblem, operator, "Undo a recent command on a problem", []string{"undo_id", "reason"}, 0},
		{RetryProblem, operator, "Try a problem's parked deliveries again", []string{"destination"}, 0},

		{AddRelease, operator, "Record a deploy; one to production ships the fixes that await it", []string{"version", "commit", "environment", "released_at", "workspace"}, 0},
		{Pause, admin, "Stop all outbound writes", []string{"workspace", "reason"}, 0},
		{Resume, admin, "Resume outbound writes", []string{"workspace", "reason"}, 0},
		{RetryParked, operator, "Try all parked deliveries and jobs again", []string{"workspace", "destination"}, 0},
		{Block, operator, "Block a source, and reject what it sent", []string{"source", "workspace", "reason"}, 1},
		{Unblock, operator, "Accept a source's submissions again", []string{"source", "workspace", "reason"}, 1},
		{EraseSource, admin, "Delete for good all that a source sent, and take its text out of Slack and GitHub", []string{"source", "workspace", "reason"}, 1},
		{CreateToken, admin, "Create a token, which is shown only this once", []string{"name", "role", "workspace"}, 2},
		{RevokeToken, admin, "Revoke a token", nil, 0},
	}
	for i, spec := range specs {
		if spec.Action.InBulk() && !spec.Action.isUndo() {
			specs[i].Args = append(specs[i].Args, "version", "versions")
		}
	}
	return specs
}

// handlers gives each action's code. That of a report or problem runs with it locked and authorised,
// except for an undo.
var handlers = map[Action]handler{
	AcceptReport: (*run).acceptReport, RejectReport: (*run).rejectReport, RestoreReport: (*run).restoreReport,
	AskReport: (*run).askReport, MarkDuplicate: (*run).markDuplicate, SplitReport: (*run).split,
	SetReportStatus: (*run).setReportStatus, EraseReport: (*run).eraseReport, UndoReport: (*run).undo,

	AcceptProblem: (*run).acceptProblem, RejectProblem: (*run).rejectProblem, AskProblem: (*run).askProblem,
	Resolve: (*run).resolve, Reopen: (*run).reopen, Ignore: (*run).ignore, Snooze: (*run).snooze, Unsnooze: (*run).unsnooze,
	SetProblemStatus: (*run).setProblemStatus, Merge: (*run).merge, DismissSuggestion: (*run).dismissSuggestion,
	SetWorkaround: (*run).setWorkaround, Reassign: (*run).reassign, RetryProblem: (*run).retryProblem,
	UndoProblem: (*run).undo,
	Assign:      (*run).assign, Note: (*run).note, Edit: (*run).edit,

	AddRelease: (*run).addRelease, Pause: (*run).pause, Resume: (*run).resume, RetryParked: (*run).retryParked,
	Block: (*run).block, Unblock: (*run).unblock, EraseSource: (*run).eraseSource,
	CreateToken: (*run).createToken, RevokeToken: (*run).revokeToken,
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
