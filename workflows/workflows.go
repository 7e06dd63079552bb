// Package workflows orchestrates triage and publishing. Workflows carry ids and small verdicts,
// never an agent's text, and any of them can be started again from what Postgres holds.
package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/activities"
)

// TaskQueue is the one queue that Earshot's workers poll.
const TaskQueue = "earshot"

// steps only names activities: the worker registers the real ones.
var steps *activities.Activities

// All lists every workflow, for workers and for replaying histories.
func All() []any {
	return []any{Report, Observations, Problem, Digest, GitHubEvents, GitHubPoll, Repositories, Suspects, Retention}
}

// local sets up steps that touch only Postgres. They ride out a blip; past that the workflow fails,
// and the outbox entry that is still there starts it again.
func local(ctx workflow.Context) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 30 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, BackoffCoefficient: 3, MaximumAttempts: 4},
	})
}
