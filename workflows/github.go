package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The ids of the workflows that read from GitHub. One of each runs at a time, and takes all the work that waits.
const (
	GitHubEventsID = "github/events"
	GitHubPollID   = "github/poll"
	RepositoriesID = "github/repositories"
	SuspectsID     = "github/suspects"
)

// GitHubEvents applies what webhooks and polls have told of.
func GitHubEvents(ctx workflow.Context) error { return readGitHub(ctx, steps.ApplyGitHubEvents, 3) }

// GitHubPoll reads issues back. Its next run is its retry.
func GitHubPoll(ctx workflow.Context) error { return readGitHub(ctx, steps.PollGitHub, 1) }

// Repositories refreshes what routing knows of each repository.
func Repositories(ctx workflow.Context) error { return readGitHub(ctx, steps.RefreshRepositories, 4) }

// Suspects runs apart from the problems' own workflows, so that no alert waits for it.
func Suspects(ctx workflow.Context) error { return readGitHub(ctx, steps.FindSuspects, 20) }

// readGitHub keeps its time limit short, as each step stores its progress and a dead worker is noticed only by that limit.
func readGitHub(ctx workflow.Context, step any, attempts int32) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second, MaximumAttempts: attempts},
	})
	return workflow.ExecuteActivity(ctx, step).Get(ctx, nil)
}
