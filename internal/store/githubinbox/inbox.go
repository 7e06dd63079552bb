// Package githubinbox is where GitHub's events wait, from a webhook or a poll, until a worker has applied them.
package githubinbox

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Topic is notified when an event is added.
const Topic = "github-events"

// Add stores an event, unless one with its key is waiting or has been applied.
func Add(ctx context.Context, q *store.Queries, event domain.GitHubEvent) error {
	added, err := q.AddGitHubEvent(ctx, event.Key, &event)
	if err != nil {
		return fmt.Errorf("store GitHub's event: %w", err)
	}
	if added == 0 {
		return nil
	}
	return q.Notify(ctx, []string{Topic})
}
