package activities

import (
	"context"
	"errors"
	"log/slog"

	"go.temporal.io/sdk/temporal"

	"earshot/internal/domain"
)

// ApplyGitHubEvents applies what webhooks and polls have told of.
func (a *Activities) ApplyGitHubEvents(ctx context.Context) error { return a.GitHub.ApplyEvents(ctx) }

// PollGitHub reads Earshot's issues back.
func (a *Activities) PollGitHub(ctx context.Context) error {
	return warnOfGitHub("poll GitHub", a.GitHub.Poll(ctx))
}

// RefreshRepositories reads each repository's visibility, files and CODEOWNERS.
func (a *Activities) RefreshRepositories(ctx context.Context) error {
	return warnOfGitHub("read repositories", a.GitHub.RefreshRepositories(ctx))
}

// FindSuspects names the release and commits behind new and regressed problems.
func (a *Activities) FindSuspects(ctx context.Context) error {
	return warnOfGitHub("look up suspect commits", a.GitHub.FindSuspects(ctx))
}

// warnOfGitHub keeps a failure on GitHub's side retryable, but out of the errors that Temporal logs and counts as Earshot's.
func warnOfGitHub(step string, err error) error {
	failure, ok := errors.AsType[*domain.Failure](err)
	if !ok {
		return err
	}
	slog.Warn("cannot "+step, "error", err)
	return temporal.NewApplicationErrorWithOptions(failure.Cause, string(failure.Class),
		temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
}
