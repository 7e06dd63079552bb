// Package command carries out what operators decide. The API, the dashboard, Slack and GitHub all
// build a Command and run it here, so that each action is authorised, audited and applied in one way.
package command

import (
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// Action names a command as "subject.verb".
type Action string

// The actions on a report.
const (
	AcceptReport    Action = "report.accept"
	RejectReport    Action = "report.reject"
	RestoreReport   Action = "report.restore"
	AskReport       Action = "report.request-evidence"
	MarkDuplicate   Action = "report.mark-duplicate"
	SplitReport     Action = "report.split"
	SetReportStatus Action = "report.status"
	UndoReport      Action = "report.undo"
	EraseReport     Action = "report.erase"
)

// The actions on a problem.
const (
	AcceptProblem     Action = "problem.accept"
	RejectProblem     Action = "problem.reject"
	AskProblem        Action = "problem.request-evidence"
	Resolve           Action = "problem.resolve"
	Reopen            Action = "problem.reopen"
	Ignore            Action = "problem.ignore"
	Snooze            Action = "problem.snooze"
	Unsnooze          Action = "problem.unsnooze"
	SetProblemStatus  Action = "problem.status"
	Merge             Action = "problem.merge"
	DismissSuggestion Action = "problem.dismiss-suggestion"
	SetWorkaround     Action = "problem.workaround"
	Reassign          Action = "problem.reassign"
	UndoProblem       Action = "problem.undo"
	RetryProblem      Action = "problem.retry"
	Assign            Action = "problem.assign"
	Note              Action = "problem.note"
	Edit              Action = "problem.edit"
)

// The actions on a workspace.
const (
	AddRelease  Action = "release.add"
	Pause       Action = "workspace.pause"
	Resume      Action = "workspace.resume"
	RetryParked Action = "workspace.retry"
	Block       Action = "source.block"
	Unblock     Action = "source.unblock"
	EraseSource Action = "source.erase"
	CreateToken Action = "token.create"
	RevokeToken Action = "token.revoke"
)

// The subjects whose commands take an id and can be run in bulk.
const (
	SubjectReport  = "report"
	SubjectProblem = "problem"
)

// Subject returns the kind of thing that the action is about.
func (a Action) Subject() string {
	subject, _, _ := strings.Cut(string(a), ".")
	return subject
}

// Verb returns the action's name among those of its subject.
func (a Action) Verb() string {
	_, verb, _ := strings.Cut(string(a), ".")
	return verb
}

// Command is one action with its arguments, as the operator wrote them. Its Spec says which it reads.
type Command struct {
	Action Action `json:"-"`
	// ID names the report, problem or token.
	ID string `json:"-"`
	// batch is what the commands of one bulk request share.
	batch batch
	// At is when it was decided. Zero means now.
	At time.Time `json:"-"`
	// Extent is how much text the operator is taken to have read if no version says. Zero means all but the evidence.
	Extent domain.Extent `json:"-"`
	// Unattended means that a program which reads agents' text gave the command. It can approve no text.
	Unattended bool `json:"-"`

	Reason      string                `json:"reason,omitempty" jsonschema:"Why. It goes in the timeline; a rejection's is also shown to the agent"`
	Message     string                `json:"message,omitempty" jsonschema:"What agents are told: the evidence to send, or why the problem is ignored"`
	Types       []domain.EvidenceType `json:"types,omitempty" jsonschema:"The types of evidence wanted"`
	ProblemID   string                `json:"problem_id,omitempty" jsonschema:"The other problem"`
	Into        string                `json:"into,omitempty" jsonschema:"The problem that survives"`
	Status      domain.Status         `json:"status,omitempty" jsonschema:"open, reviewed or resolved; for a report also follow, to follow its problem again"`
	Resolution  domain.Resolution     `json:"resolution,omitempty" jsonschema:"fixed (the default) or ignored"`
	NextRelease bool                  `json:"next_release,omitempty" jsonschema:"Count the fix from the next production release"`
	FixedIn     string                `json:"fixed_in,omitempty" jsonschema:"The version, already released, that has the fix"`
	Until       string                `json:"until,omitempty" jsonschema:"A time, or a span such as 12h or 7d"`
	Count       int64                 `json:"count,omitempty" jsonschema:"Until this many more reports and observations"`
	UntilSpike  bool                  `json:"until_spike,omitempty" jsonschema:"Until it spikes"`
	Text        string                `json:"text,omitempty" jsonschema:"A note for the team, or as a workaround what agents can do meanwhile; empty removes a workaround"`
	Public      *bool                 `json:"public,omitempty" jsonschema:"List it as a known issue, where anyone can read its workaround and any title that an operator wrote"`
	Assignee    string                `json:"assignee,omitempty" jsonschema:"A name, best a GitHub login; me for yourself; empty or none for nobody"`
	Title       *string               `json:"title,omitempty" jsonschema:"A new title; empty brings back the report's"`
	Priority    *domain.Priority      `json:"priority,omitempty" jsonschema:"urgent, high, normal or low; empty brings back the route's"`
	ReportID    string                `json:"report_id,omitempty" jsonschema:"The report whose account is to stand for the problem"`
	Destination domain.Destination    `json:"destination,omitempty" jsonschema:"A destination, such as slack or github; all when empty"`
	Workspace   string                `json:"workspace,omitempty" jsonschema:"A workspace's name, or * for all where that makes sense"`
	Source      string                `json:"source,omitempty" jsonschema:"An address, token:ID or customer:ID"`
	Version     string                `json:"version,omitempty" jsonschema:"The version of the report or problem that you read: the command is refused if what it decides on has changed. For a release, its name; its commit when empty"`
	Versions    map[string]string     `json:"versions,omitempty" jsonschema:"The versions that you read, by id: of each report or problem, and of the other problem"`
	UndoID      string                `json:"undo_id,omitempty" jsonschema:"The undo_id that the command answered with; your own latest command when empty"`
	Commit      string                `json:"commit,omitempty" jsonschema:"The commit that was deployed"`
	Environment string                `json:"environment,omitempty" jsonschema:"Where it was deployed; production when empty"`
	ReleasedAt  string                `json:"released_at,omitempty" jsonschema:"When it was deployed; now when empty"`
	Name        string                `json:"name,omitempty" jsonschema:"The token's name, by which the audit log knows it"`
	Role        string                `json:"role,omitempty" jsonschema:"viewer, operator, admin, agent or service"`
}

// Result says how things stand after a command.
type Result struct {
	ID        string `json:"id,omitempty"`
	Workspace string `json:"workspace"`
	// Status is the report's or problem's.
	Status domain.Status `json:"status,omitempty"`
	// ProblemID is the problem that now holds the report, or the merged problem's reports.
	ProblemID string `json:"problem_id,omitempty"`
	// Changed is false when everything already was as asked.
	Changed bool `json:"changed"`
	// Pending means that a request for evidence is stored, but its workflow has yet to apply it.
	Pending bool `json:"pending,omitempty"`
	// Count is how many reports were rejected, problems released, or parked things retried.
	Count int64 `json:"count,omitempty"`
	// UndoID is set if the command can be undone.
	UndoID string `json:"undo_id,omitempty"`
	// Note says what the command did not do, though one might expect it to.
	Note string `json:"note,omitempty"`

	// Version is the one that the command was given, with the command's own changes, for a command typed ahead.
	Version string         `json:"-"`
	Token   *query.Token   `json:"-"`
	Release *query.Release `json:"-"`
}
