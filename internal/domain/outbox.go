package domain

// Job is the kind of an outbox entry.
type Job string

// The jobs. An entry stays until the transaction that does its work deletes it.
const (
	// JobTriage starts a report's workflow.
	JobTriage Job = "triage"
	// JobObserve triages an observation, in a batch with others.
	JobObserve Job = "observe"
	// JobRequestEvidence signals a report's workflow; its payload is an EvidenceAsk.
	JobRequestEvidence Job = "request-evidence"
	// JobEvidenceAttached signals a report's workflow to score again.
	JobEvidenceAttached Job = "evidence-attached"
	// JobWake has a report's workflow read its stored state again.
	JobWake Job = "wake"
)

// ParkedAfter is the number of failures from which an outbox entry is shown as parked.
const ParkedAfter = 5

// OutboxPriority orders the outbox, lowest first.
type OutboxPriority int16

// The outbox's priorities.
const (
	OutboxCommand OutboxPriority = iota
	OutboxCritical
	OutboxNormal
)

// EvidenceAsk is an operator's request for evidence, on its way through the outbox to the report's workflow.
type EvidenceAsk struct {
	Message string         `json:"message"`
	Types   []EvidenceType `json:"types,omitempty"`
	Actor   string         `json:"actor,omitempty"`
	// Command is the record to which the workflow adds its changes, for undo.
	Command int64 `json:"command,omitempty"`
}

// Signal is the payload of a signal to a report's workflow.
type Signal struct {
	// Entry is the outbox entry that the signal stands for. It is 0 when a person sent it with Temporal's own tools,
	// and then the other fields are the command's arguments.
	Entry   int64          `json:"entry,omitempty"`
	Actor   string         `json:"actor,omitempty"`
	Message string         `json:"message,omitempty"`
	Types   []EvidenceType `json:"types,omitempty"`
	Reason  string         `json:"reason,omitempty"`
}
