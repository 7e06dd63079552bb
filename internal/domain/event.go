package domain

// EventKind names an entry of a timeline. An entry with an actor is also the audit record of a command.
type EventKind string

// What triage and publishing record.
const (
	EventReceived         EventKind = "received"
	EventTriaged          EventKind = "triaged"
	EventCreated          EventKind = "founded"
	EventCritical         EventKind = "critical"
	EventCriticalAgain    EventKind = "critical_again"
	EventConfirmed        EventKind = "confirmed"
	EventRegressed        EventKind = "regressed"
	EventSpiked           EventKind = "spiked"
	EventWoke             EventKind = "woke"
	EventEvidenceAttached EventKind = "evidence_attached"
	EventEvidenceLapsed   EventKind = "evidence_lapsed"
	EventCallRecorded     EventKind = "call_recorded"
	EventSuggested        EventKind = "suggested"
	EventGrouped          EventKind = "grouped"
	EventAsked            EventKind = "asked"
	EventSuspect          EventKind = "suspect"
	// EventDecided explains why a destination was or was not written to.
	EventDecided   EventKind = "decided"
	EventPublished EventKind = "published"
	EventReminded  EventKind = "reminded"
	EventParked    EventKind = "parked"
)

// What operators do.
const (
	EventAccepted          EventKind = "accepted"
	EventRejected          EventKind = "rejected"
	EventEvidenceRequested EventKind = "evidence_requested"
	EventStatusSet         EventKind = "status_set"
	EventResolved          EventKind = "resolved"
	EventReopened          EventKind = "reopened"
	EventIgnored           EventKind = "ignored"
	EventSnoozed           EventKind = "snoozed"
	EventMerged            EventKind = "merged"
	EventMoved             EventKind = "moved"
	EventSplit             EventKind = "split"
	EventWorkaround        EventKind = "workaround"
	EventListed            EventKind = "listed"
	EventUnlisted          EventKind = "unlisted"
	EventReassigned        EventKind = "reassigned"
	// EventAssigned is also the removal of an assignee.
	EventAssigned EventKind = "assigned"
	EventNoted    EventKind = "noted"
	EventEdited   EventKind = "edited"
	EventUndone   EventKind = "undone"
	EventRetried  EventKind = "retried"
	EventReleased EventKind = "released"
	EventErased   EventKind = "erased"
	// EventAdministered covers commands about no one problem: tokens, pausing, blocking.
	EventAdministered EventKind = "administered"
)

// Alerts reports whether the event is one that people should be interrupted for.
func (k EventKind) Alerts() bool {
	return k == EventCritical || k == EventCriticalAgain || k == EventRegressed || k == EventSpiked
}
