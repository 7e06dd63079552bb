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

// Priority orders the outbox, lowest first.
type Priority int16

// The priorities.
const (
	PriorityCommand Priority = iota
	PriorityCritical
	PriorityNormal
)

// EvidenceAsk is the payload of the request-evidence signal.
type EvidenceAsk struct {
	Message string         `json:"message"`
	Types   []EvidenceType `json:"types,omitempty"`
	// Actor and Entry, the outbox entry's id, are empty when the signal came from Temporal's own tools.
	Actor string `json:"actor,omitempty"`
	Entry int64  `json:"entry,omitempty"`
}
