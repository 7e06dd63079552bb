package domain

import "time"

// Plan is the verdict of PlanWrites: what a problem's or a digest's workflow should write, and wait for.
type Plan struct {
	Workspace  string           `json:"workspace"`
	Critical   bool             `json:"critical"`
	Deliveries []DeliveryStatus `json:"deliveries"`
	Timer      Timer            `json:"timer,omitzero"`
	// Open means that the problem is posted somewhere and not resolved, so its workflow stays for the next change.
	Open bool `json:"open"`
}

// DeliveryStatus is how one delivery stands.
type DeliveryStatus struct {
	Destination Destination   `json:"destination"`
	State       DeliveryState `json:"state"`
	Reason      string        `json:"reason"`
	// URL is that of the message or the issue.
	URL string `json:"url,omitempty"`
	// Write is the next that it needs, if any. Writing means that a call is under way.
	Write   *Write `json:"write,omitempty"`
	Writing bool   `json:"writing,omitempty"`
	// Resumed changes when a write that is being retried should be dropped and planned afresh.
	Resumed int32 `json:"resumed,omitempty"`
}

// Write is one call to a destination, and the input of the activity that makes it.
type Write struct {
	SubjectID   string      `json:"subject_id"`
	Destination Destination `json:"destination"`
	Activity    string      `json:"activity"`
	Summary     string      `json:"summary"`
	// Urgency orders the writes that share a rate limit, lowest first.
	Urgency   int16         `json:"urgency"`
	NotBefore time.Time     `json:"not_before,omitzero"`
	Timeout   time.Duration `json:"timeout"`
}

// Written is the verdict of a write.
type Written struct {
	Outcome string `json:"outcome"`
	URL     string `json:"url,omitempty"`
}

// Timer says when to plan again though nothing has changed, and what for.
type Timer struct {
	At  time.Time `json:"at"`
	For string    `json:"for"`
}

// Advance sets the timer to a time that is sooner. A zero time leaves it as it is.
func (t *Timer) Advance(at time.Time, purpose string) {
	if !at.IsZero() && (t.At.IsZero() || at.Before(t.At)) {
		*t = Timer{at, purpose}
	}
}
