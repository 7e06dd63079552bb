package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// RetentionID is the id of the Schedule that runs Retention.
const RetentionID = "retention"

// Retention deletes what has outlived the policy, a batch at a time.
func Retention(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 2 * time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 5 * time.Second, MaximumAttempts: 3},
	})
	for !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
		var more bool
		if err := workflow.ExecuteActivity(ctx, steps.Expire).Get(ctx, &more); err != nil || !more {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, Retention)
}
