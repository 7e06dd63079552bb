package github

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"earshot/internal/domain"
)

var loginForm = regexp.MustCompile(`^\w[\w-]{0,49}$`)

type assignees struct {
	Logins []string `json:"assignees"`
}

// Assign adds those of the names that are logins which can be assigned, and returns them. It removes nobody.
func (c *Client) Assign(ctx context.Context, repo string, number int, names []string) (added []string, err error) {
	for _, name := range names {
		login := strings.TrimPrefix(strings.TrimSpace(name), "@")
		if !loginForm.MatchString(login) || len(added) == domain.MaxAssignees {
			continue
		}
		got, err := c.do(ctx, get(repo, "/assignees/%s", url.PathEscape(login)), nil)
		if err == nil {
			added = append(added, login)
		} else if got.status != http.StatusNotFound {
			return nil, err
		}
	}
	if len(added) == 0 {
		return nil, nil
	}
	_, err = c.do(ctx, write(http.MethodPost, repo, assignees{added}, "/issues/%d/assignees", number), nil)
	return added, err
}

// Unassign takes one login off an issue.
func (c *Client) Unassign(ctx context.Context, repo string, number int, login string) error {
	_, err := c.do(ctx, write(http.MethodDelete, repo, assignees{[]string{login}}, "/issues/%d/assignees", number), nil)
	return err
}
