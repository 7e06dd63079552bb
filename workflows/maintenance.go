package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The ids of the maintenance workflows. One of each runs at a time, and takes all the work that waits.
const (
	GitHubEventsID = "github/events"
	GitHubPollID   = "github/poll"
	RepositoriesID = "github/repositories"
	SuspectsID     = "github/suspects"
	RetentionID    = "retention"
)

// GitHubEvents applies what webhooks and polls have told of.
func GitHubEvents(ctx workflow.Context) error { return readGitHub(ctx, act.ApplyGitHubEvents, 3) }

// GitHubPoll reads issues back. Its next run is its retry.
func GitHubPoll(ctx workflow.Context) error { return readGitHub(ctx, act.PollGitHub, 1) }

// Repositories refreshes what routing knows of each repository.
func Repositories(ctx workflow.Context) error { return readGitHub(ctx, act.RefreshRepositories, 4) }

// Suspects runs apart from the problems' own workflows, so that no alert waits for it.
func Suspects(ctx workflow.Context) error { return readGitHub(ctx, act.FindSuspects, 20) }

// readGitHub keeps its time limit short, as each step stores its progress and a dead worker is noticed only by that limit.
func readGitHub(ctx workflow.Context, step any, attempts int32) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second, MaximumAttempts: attempts},
	})
	return workflow.ExecuteActivity(ctx, step).Get(ctx, nil)
}

// Retention deletes what has outlived the policy, a batch at a time.
func Retention(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 2 * time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 5 * time.Second, MaximumAttempts: 3},
	})
	for !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
		var more bool
		if err := workflow.ExecuteActivity(ctx, act.Expire).Get(ctx, &more); err != nil || !more {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, Retention)
}
