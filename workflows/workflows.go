// Package workflows is the order in which Earshot does things. Start with Report, then Problem.
//
// Workflows carry ids and small verdicts, never an agent's text, and any of them can start again from
// what Postgres holds.
package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/activities"
)

// QueryStatus asks a report's or a problem's workflow how it stands.
const QueryStatus = "status"

// The search attributes. The worker starts a workflow with them only where the namespace has them.
var (
	WorkspaceKey = temporal.NewSearchAttributeKeyKeyword("EarshotWorkspace")
	ProblemKey   = temporal.NewSearchAttributeKeyKeyword("EarshotProblem")
	ReceiptKey   = temporal.NewSearchAttributeKeyKeyword("EarshotReceipt")
	CriticalKey  = temporal.NewSearchAttributeKeyBool("EarshotCritical")
)

// act only names activities: the worker registers the real ones.
var act *activities.Activities

// All lists every workflow, for workers and for replaying histories.
func All() []any {
	return []any{Report, Observations, Problem, Digest, GitHubEvents, GitHubPoll, Repositories, Suspects, Retention}
}

// local runs a step that touches only Postgres. It waits out a short outage. After a longer one the workflow
// fails, and its entry in the outbox starts it again.
func local[Verdict any](ctx workflow.Context, summary string, activity any, args ...any) (verdict Verdict, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		Summary:                summary,
		StartToCloseTimeout:    30 * time.Second,
		ScheduleToCloseTimeout: 15 * time.Minute,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: 100 * time.Millisecond, BackoffCoefficient: 3, MaximumInterval: 3 * time.Second,
		},
	})
	err = workflow.ExecuteLocalActivity(ctx, activity, args...).Get(ctx, &verdict)
	return verdict, err
}

// done is the verdict of a step that has none.
type done struct{}

// recordFailure tells Postgres why a workflow is about to fail, so that one which keeps failing is parked and shown.
func recordFailure(ctx workflow.Context, subjectID string, cause error) error {
	if cause == nil || ctx.Err() != nil || workflow.IsContinueAsNewError(cause) {
		return cause
	}
	_, err := local[done](ctx, "Count the failure", act.RecordFailure, subjectID, causeOf(cause))
	return errors.Join(cause, err)
}

// causeOf strips Temporal's wrapping from an activity's error.
func causeOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	if temporal.IsTimeoutError(err) {
		return "it did not answer in time"
	}
	return err.Error()
}

// index brings the search attributes up to date, if the workflow has them.
func index(ctx workflow.Context, workspace, problemID string, critical bool) error {
	current := workflow.GetTypedSearchAttributes(ctx)
	wasWorkspace, indexed := current.GetKeyword(WorkspaceKey)
	wasProblem, _ := current.GetKeyword(ProblemKey)
	wasCritical, known := current.GetBool(CriticalKey)
	if !indexed || workspace == "" || known && workspace == wasWorkspace && problemID == wasProblem && critical == wasCritical {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx,
		WorkspaceKey.ValueSet(workspace), ProblemKey.ValueSet(problemID), CriticalKey.ValueSet(critical))
}

// sleepUntil waits for a time on a durable timer, or less if the condition comes true.
func sleepUntil(ctx workflow.Context, at time.Time, summary string, interrupted func() bool) error {
	if interrupted() {
		return nil
	}
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	// The floor keeps a worker whose clock is behind Temporal's from spinning.
	_, err := workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{
		Timeout: max(at.Sub(workflow.Now(ctx)), time.Second), TimerOptions: workflow.TimerOptions{Summary: summary},
	}, interrupted)
	return err
}

func drain(signals workflow.ReceiveChannel) {
	for signals.Len() > 0 {
		signals.ReceiveAsync(nil)
	}
}
