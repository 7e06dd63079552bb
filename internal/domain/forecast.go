package domain

import "encoding/json"

// Forecast is what a destination would get next of a problem.
type Forecast struct {
	Destination Destination
	// Title is the destination's name for people, and Target a channel, a repository or the like.
	Title, Target string
	State         DeliveryState
	Reason        string
	// Posted means that it has a post already, and Writes that a call to it is due.
	Posted, Writes bool
	// Interrupts means that the call alerts people.
	Interrupts bool
	Content    json.RawMessage
}
