package domain

import "time"

// ReceiptStatus is what became of a submission, in the protocol's words.
type ReceiptStatus string

// The statuses of a receipt.
const (
	ReceiptAccepted      ReceiptStatus = "accepted"
	ReceiptNeedsEvidence ReceiptStatus = "needs_more_evidence"
	ReceiptDuplicate     ReceiptStatus = "duplicate"
	ReceiptRejected      ReceiptStatus = "rejected"
)

// StatusOfReceipt returns the status of a triaged report's receipt.
func StatusOfReceipt(rejected, asked, duplicate bool) ReceiptStatus {
	switch {
	case rejected:
		return ReceiptRejected
	case asked:
		return ReceiptNeedsEvidence
	case duplicate:
		return ReceiptDuplicate
	}
	return ReceiptAccepted
}

// Receipt is what an agent polls. It never holds another agent's text.
type Receipt struct {
	ID              string           `json:"id"`
	FeedbackID      *string          `json:"feedback_id"`
	ObservationID   string           `json:"observation_id,omitempty"`
	Status          ReceiptStatus    `json:"status"`
	QualityScore    *float64         `json:"quality_score"`
	DuplicateOf     *string          `json:"duplicate_of"`
	BudgetRemaining int              `json:"budget_remaining"`
	TriagedAt       *time.Time       `json:"triaged_at"`
	ProblemID       *string          `json:"problem_id"`
	Hints           []string         `json:"hints"`
	EvidenceRequest *EvidenceRequest `json:"evidence_request"`
	Reason          *string          `json:"reason"`
	KnownIssue      *KnownIssue      `json:"known_issue"`
}

// PublicProblem is an entry of the list of known issues. It holds no agent's text.
type PublicProblem struct {
	ID string `json:"id"`
	// Title is nil until an operator has written one.
	Title *string `json:"title"`
	KnownIssue
}

// KnownIssue is what operators and releases have said about a problem.
type KnownIssue struct {
	Status     Status      `json:"status"`
	Resolution *Resolution `json:"resolution"`
	Workaround *string     `json:"workaround"`
	// PossibleWorkaround takes the place of Workaround when the submission only may be this problem.
	PossibleWorkaround string `json:"possible_workaround,omitempty"`
	// Explanation says why the problem is ignored, as when the call was wrong. Only a sure match is told.
	Explanation string  `json:"explanation,omitempty"`
	FixedIn     *string `json:"fixed_in"`
}
