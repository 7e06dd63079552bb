package domain

import "time"

// The verdicts of a report's steps. They pass through Temporal, so none of them quotes an agent.

// Scored is the verdict of ScoreReport.
type Scored struct {
	Assessment Assessment `json:"assessment"`
	// Evidence is how many pieces the assessment saw.
	Evidence int `json:"evidence"`
	// Recorded means that it saw a record of the call.
	Recorded bool `json:"recorded,omitempty"`
	// New means that the report has not been triaged before.
	New bool `json:"new"`
}

// Match is the verdict of FindDuplicates.
type Match struct {
	// ProblemID is empty when no problem matches.
	ProblemID string `json:"problem_id,omitempty"`
	// Sure means that the match is certain enough to silence, reopen or advise on. A vague submission's never is.
	Sure bool `json:"sure,omitempty"`
	// Reason is for operators.
	Reason string `json:"reason"`
	// Similar holds the nearest problems, best first, the matching one included.
	Similar []Similar `json:"similar,omitempty"`
	// MergeCandidates holds other problems that match well enough to suggest a merge.
	MergeCandidates []Similar `json:"bridge,omitempty"`
	// Novel means that the matching problem has no exemplar like this submission, and has room for one.
	Novel bool `json:"novel,omitempty"`
	// Repeat means that the problem has a report with the same text, apart from ids.
	Repeat bool `json:"repeat,omitempty"`
	// AskModel means that a language model should be asked next.
	AskModel bool `json:"ask_model,omitempty"`
	// ByModel means that the language model alone chose the problem.
	ByModel bool `json:"by_model,omitempty"`
	// AlsoSame holds the other problems that the language model takes for this fault, and RuledOut those that it does not.
	AlsoSame []string `json:"also_same,omitempty"`
	RuledOut []string `json:"ruled_out,omitempty"`
	// ClosedProblemID is a closed problem that the report would have joined, had the match been sure.
	ClosedProblemID string `json:"withheld,omitempty"`
}

// Routed is the verdict of RouteByBlame.
type Routed struct {
	Workspace string `json:"workspace"`
	// Route applies if the report creates a problem.
	Route Route `json:"route"`
	// Steps are that workspace's own.
	Steps []Step `json:"steps,omitempty"`
}

// Verdicts is everything that UpdateReceipt commits. A report that was triaged before has only a score.
type Verdicts struct {
	Score   Scored        `json:"score"`
	Match   Match         `json:"match,omitzero"`
	Opinion *Opinion      `json:"opinion,omitempty"`
	Routing Routed        `json:"routing,omitzero"`
	Steps   []StepOutcome `json:"steps,omitempty"`
}

// Filed is the verdict of UpdateReceipt: how the report now stands.
type Filed struct {
	Status    ReceiptStatus `json:"status,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	ProblemID string        `json:"problem_id,omitempty"`
	Score     float64       `json:"score"`
	Critical  bool          `json:"critical"`
	// EvidenceDue is when an open request for evidence lapses.
	EvidenceDue time.Time `json:"evidence_due,omitzero"`
	// ReviewDue is how long a problem's first report waits for an operator.
	ReviewDue time.Time `json:"review_due,omitzero"`
}
