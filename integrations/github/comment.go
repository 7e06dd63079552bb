package github

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Comment adds a comment to an issue, and returns its id.
func (c *Client) Comment(ctx context.Context, repo string, number int, comment Comment) (id string, err error) {
	var made gh.IssueComment
	if _, err := c.do(ctx, write(http.MethodPost, repo, comment, "/issues/%d/comments", number), &made); err != nil {
		return "", err
	}
	return strconv.FormatInt(made.GetID(), 10), nil
}

// FindComment returns the id of a comment that Earshot has made since the time and that starts with the marker, or "".
func (c *Client) FindComment(ctx context.Context, repo string, number int, marker string, since time.Time) (string, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return "", err
	}
	comments, err := list[*gh.IssueComment](ctx, c, get(repo, "/issues/%d/comments?%s", number, query(since)), 0)
	for _, found := range comments {
		if strings.HasPrefix(found.GetBody(), opening(marker)) && isOwnAuthor(login, found.User, found.GetAuthorAssociation()) {
			return strconv.FormatInt(found.GetID(), 10), err
		}
	}
	return "", err
}

// DeleteComment deletes a comment, unless someone has done so already.
func (c *Client) DeleteComment(ctx context.Context, repo, id string) error {
	got, err := c.do(ctx, write(http.MethodDelete, repo, nil, "/issues/comments/%s", id), nil)
	if got.status == http.StatusNotFound {
		return nil
	}
	return err
}
