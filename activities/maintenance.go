package activities

import (
	"context"
	"time"

	"earshot/internal/problem/retention"
)

// ApplyGitHubEvents applies what webhooks and polls have told of.
func (a *Activities) ApplyGitHubEvents(ctx context.Context) error { return a.GitHub.ApplyEvents(ctx) }

// PollGitHub reads Earshot's issues back.
func (a *Activities) PollGitHub(ctx context.Context) error { return a.GitHub.Poll(ctx) }

// RefreshRepositories reads each repository's visibility, files and CODEOWNERS.
func (a *Activities) RefreshRepositories(ctx context.Context) error {
	return a.GitHub.RefreshRepositories(ctx)
}

// FindSuspects names the release and commits behind new and regressed problems.
func (a *Activities) FindSuspects(ctx context.Context) error { return a.GitHub.FindSuspects(ctx) }

// Expire deletes a batch of what is past retention, and says whether there may be more.
func (a *Activities) Expire(ctx context.Context) (bool, error) {
	if more, err := a.GitHub.ExpireEvents(ctx); more || err != nil {
		return more, err
	}
	return retention.Expire(ctx, a.DB, time.Now().AddDate(0, 0, -a.Config.Get().RetentionDays))
}
