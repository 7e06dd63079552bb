package domain

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Destination names an outside service that Earshot writes to. One that has several targets for a problem adds a
// colon and a key to its name.
type Destination string

// The destinations that Earshot also reads from.
const (
	Slack  Destination = "slack"
	GitHub Destination = "github"
)

// Kind returns the name without its key.
func (d Destination) Kind() Destination {
	kind, _, _ := strings.Cut(string(d), ":")
	return Destination(kind)
}

// DeliveryState is how a problem or digest stands with one destination.
type DeliveryState string

// The states of a delivery.
const (
	// DeliveryNone means that the rules call for nothing there.
	DeliveryNone DeliveryState = "none"
	// DeliveryPreview holds what would have been sent.
	DeliveryPreview DeliveryState = "preview"
	// DeliveryHeld waits for room under a cap, for a storm to end, or for an operator to accept.
	DeliveryHeld DeliveryState = "held"
	// DeliveryDigested has its place in a storm's digest instead of an alert of its own.
	DeliveryDigested DeliveryState = "digested"
	// DeliveryPending has a write to make.
	DeliveryPending DeliveryState = "pending"
	DeliveryPaused  DeliveryState = "paused"
	DeliverySent    DeliveryState = "sent"
	// DeliveryParked cannot succeed until someone fixes its cause.
	DeliveryParked DeliveryState = "parked"
)

// Intent records a write that must not happen twice, from before it is sent until its outcome is known.
type Intent struct {
	// Notice is false for the message or issue itself.
	Notice bool   `json:"notice,omitempty"`
	Marker string `json:"marker"`
	// Alerted and Announced are the events that the write covers.
	Alerted   int64     `json:"alerted,omitempty"`
	Announced int64     `json:"announced,omitempty"`
	At        time.Time `json:"at"`
	// GiveUpAt is when the write, if it still cannot be found, is taken not to have happened.
	GiveUpAt time.Time `json:"give_up_at"`
	// Quoted is the report whose evidence the notice shows, if any.
	Quoted string `json:"quoted,omitempty"`
	// Misses counts the searches that did not find it.
	Misses int `json:"misses,omitempty"`
}

// FailureClass says what to do about a failed call to an outside service.
type FailureClass string

// The classes of failure.
const (
	// FailureRetry did nothing, and may work later.
	FailureRetry FailureClass = "retry"
	// FailureThrottled did nothing, and everyone must wait for RetryAfter.
	FailureThrottled FailureClass = "throttled"
	// FailureUncertain may have taken effect.
	FailureUncertain FailureClass = "uncertain"
	// FailureOperator did nothing, and needs a person.
	FailureOperator FailureClass = "operator"
	// FailureGone means that the message or issue can no longer be written to.
	FailureGone FailureClass = "gone"
)

// Failure is a classified error from an outside service. Its cause holds no secret and no agent's text.
type Failure struct {
	Class      FailureClass
	RetryAfter time.Duration
	// Cause names what went wrong and, where a person must act, what to do.
	Cause string
}

// AsFailure returns the failure in an error's chain. Any other error counts as a call of unknown outcome.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Class: FailureUncertain, Cause: err.Error()}
}

// IsFailure reports whether an error is a failure of that class.
func IsFailure(err error, class FailureClass) bool {
	return err != nil && AsFailure(err).Class == class
}

func (f *Failure) Error() string { return fmt.Sprintf("%s (%s)", f.Cause, f.Class) }
