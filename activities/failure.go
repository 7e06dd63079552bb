package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

const (
	refusalType = "Refused"
	// ownAttempts is how often a step is tried when it fails for a reason of Earshot's own.
	ownAttempts = 3
)

// RecordFailure notes why a subject's workflow failed. One that keeps failing is parked.
func (a *Activities) RecordFailure(ctx context.Context, subjectID, cause string) error {
	const longest = 500
	slog.Error("a workflow failed", "error", cause)
	cause = domain.Shorten(cause, longest)
	return errors.Join(a.DB.FailOutbox(ctx, cause, subjectID), a.DB.FailWakeup(ctx, cause, subjectID))
}

// IsRefusal reports whether an activity failed because the command that it ran was refused.
func IsRefusal(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == refusalType
}

// RetryRules tells Temporal which failures of any activity are worth another attempt.
type RetryRules struct {
	interceptor.WorkerInterceptorBase
}

// InterceptActivity implements interceptor.WorkerInterceptor.
func (*RetryRules) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &classifier{interceptor.ActivityInboundInterceptorBase{Next: next}}
}

type classifier struct {
	interceptor.ActivityInboundInterceptorBase
}

func (c *classifier) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an activity panicked", "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
		err = classify(ctx, err)
	}()
	return c.Next.ExecuteActivity(ctx, in)
}

func classify(ctx context.Context, err error) error {
	// A benign failure shows in the history, and stays out of the errors that Temporal logs as Earshot's.
	benign := temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign}
	if failure, ok := errors.AsType[*domain.Failure](err); ok {
		slog.Warn("a call to an outside service failed", "activity", activity.GetInfo(ctx).ActivityType.Name, "error", err)
		benign.NextRetryDelay = failure.RetryAfter
		return temporal.NewApplicationErrorWithOptions(failure.Cause, string(failure.Class), benign)
	}
	switch {
	case err == nil || ctx.Err() != nil || store.IsUnavailable(err):
		return err
	case refusal.As(err) != nil:
		benign.NonRetryable = true
		return temporal.NewApplicationErrorWithOptions(err.Error(), refusalType, benign)
	}
	return temporal.NewApplicationErrorWithOptions(err.Error(), "Failed", temporal.ApplicationErrorOptions{
		NonRetryable: activity.GetInfo(ctx).Attempt >= ownAttempts,
	})
}
