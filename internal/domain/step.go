package domain

import (
	"cmp"
	"slices"
	"time"
)

// Priority says how soon a team should deal with a problem.
type Priority string

// The priorities. The empty value is PriorityNormal.
const (
	PriorityUrgent Priority = "urgent"
	PriorityHigh   Priority = "high"
	PriorityNormal Priority = "normal"
	PriorityLow    Priority = "low"
)

// Priorities lists every priority, highest first.
var Priorities = []Priority{PriorityUrgent, PriorityHigh, PriorityNormal, PriorityLow}

// TaskQueue is the one Temporal task queue that Earshot's own workers poll.
const TaskQueue = "earshot"

// Step is an activity that a team's own worker serves, and that runs for each new report.
type Step struct {
	Name      string        `json:"name" yaml:"name"`
	TaskQueue string        `json:"task_queue" yaml:"task_queue"`
	Activity  string        `json:"activity" yaml:"activity"`
	Timeout   time.Duration `json:"timeout" yaml:"timeout"`
}

// StepInput is what a team's step is given.
type StepInput struct {
	ReportID  string `json:"report_id"`
	Workspace string `json:"workspace"`
}

// StepResult is what a team's step may return. What it leaves out stays as Earshot decided.
type StepResult struct {
	Critical *bool `json:"critical,omitempty"`
	Reject   bool  `json:"reject,omitempty"`
	Adjustment
}

// StepOutcome records one run of a team's step.
type StepOutcome struct {
	Name   string     `json:"name"`
	Result StepResult `json:"result,omitzero"`
	// Failure says why there is no result.
	Failure string `json:"failure,omitempty"`
}

// Adjustment is what teams' steps change in a problem's route.
type Adjustment struct {
	Priority Priority `json:"priority,omitempty"`
	Team     string   `json:"team,omitempty"`
	Labels   []string `json:"labels,omitempty"`
}

const maxAdjustedLabels = 20

// Plus adds a later adjustment. The higher priority and the earlier team win, so that a duplicate
// neither demotes a problem nor moves it.
func (a Adjustment) Plus(later Adjustment) Adjustment {
	if a.Priority == "" || later.Priority != "" && later.Priority.Level() > a.Priority.Level() {
		a.Priority = later.Priority
	}
	a.Team = cmp.Or(a.Team, later.Team)
	for _, label := range later.Labels {
		if len(a.Labels) < maxAdjustedLabels && !slices.Contains(a.Labels, label) {
			a.Labels = append(slices.Clip(a.Labels), label)
		}
	}
	return a
}
