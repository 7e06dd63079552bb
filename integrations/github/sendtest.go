package github

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
)

// SendTest opens the digest as an issue and closes it, to prove the path to a repository.
func (c *Client) SendTest(ctx context.Context, repo string, test domain.Digest) (string, error) {
	pace(ctx)
	issue, err := c.Create(ctx, repo, RenderDigest(test))
	if err != nil {
		return "", err
	}
	pace(ctx)
	if _, err := c.Update(ctx, issue.Repo, issue.Number, Edit{State: &State{Closed: true, Reason: ReasonNotPlanned}}); err != nil {
		return "", fmt.Errorf("opened %s, but could not close it: %w", issue.URL, err)
	}
	return "Opened and closed " + issue.URL, nil
}

// pace leaves the second between writes that GitHub asks for. A test does not wait for the shared rate limit.
func pace(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
}
