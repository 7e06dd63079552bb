package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

// maxChanged bounds one poll of a repository.
const maxChanged = 1000

// PolledIssue is an issue as a poll saw it.
type PolledIssue struct {
	Issue
	// State is the last closing or reopening. It has no key.
	State    domain.GitHubEvent
	Comments int
}

func polledIssue(asked string, i *gh.Issue) PolledIssue {
	issue := issueOf(asked, i)
	return PolledIssue{Issue: issue, State: stateEvent(issue.Repo, i), Comments: i.GetComments()}
}

// GetIssue reads one issue, wherever it has moved.
func (c *Client) GetIssue(ctx context.Context, repo string, number int) (PolledIssue, error) {
	issue, err := c.read(ctx, repo, number)
	return polledIssue(repo, issue), err
}

// Changed lists the issues that were updated since the time, oldest first. If there are too many, rest is the time to go on from.
func (c *Client) Changed(ctx context.Context, repo string, since time.Time) (seen []PolledIssue, rest time.Time, err error) {
	listed, err := list[*gh.Issue](ctx, c, get(repo, "/issues?%s", query(since, "state", "all", "sort", "updated", "direction", "asc")), maxChanged)
	for _, i := range listed {
		if !i.IsPullRequest() {
			seen = append(seen, polledIssue(repo, i))
		}
	}
	if len(listed) >= maxChanged {
		rest = listed[len(listed)-1].GetUpdatedAt().Time
	}
	return seen, rest, err
}

// Commands returns the commands among an issue's comments, and how many comments were listed.
func (c *Client) Commands(ctx context.Context, repo string, number int) (commands []domain.GitHubEvent, comments int, err error) {
	listed, err := list[*gh.IssueComment](ctx, c, get(repo, "/issues/%d/comments?%s", number, query(time.Time{})), 0)
	for _, comment := range listed {
		if event := commandEvent(repo, number, comment); event != nil {
			commands = append(commands, *event)
		}
	}
	return commands, len(listed), err
}

// CanWrite reports whether the account has write access to the repository.
func (c *Client) CanWrite(ctx context.Context, repo, login string) (bool, error) {
	var level gh.RepositoryPermissionLevel
	got, err := c.do(ctx, get(repo, "/collaborators/%s/permission", url.PathEscape(login)), &level)
	if got.status == http.StatusNotFound {
		return false, nil
	}
	return slices.Contains([]string{"write", "maintain", "admin"}, level.GetPermission()), err
}
