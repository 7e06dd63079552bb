package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

// renewBefore is how long before its end an installation token is replaced.
const renewBefore = 5 * time.Minute

// app holds a GitHub App's tokens. They are kept by repository, as a transfer can give one a new owner under its old name.
type app struct {
	signer http.RoundTripper

	// grants maps a repository's name, in lower case, to its grant.
	grants sync.Map
}

type grant struct {
	token       string
	expires     time.Time
	permissions *gh.InstallationPermissions
}

// grantFor returns a token of the installation that covers the repository.
func (c *Client) grantFor(ctx context.Context, repo string) (grant, error) {
	if held, ok := c.app.grants.Load(strings.ToLower(repo)); ok && time.Until(held.(grant).expires) > renewBefore {
		return held.(grant), nil
	}
	g, err := c.newGrant(ctx, repo)
	if err == nil {
		c.app.grants.Store(strings.ToLower(repo), g)
	}
	return g, err
}

func (c *Client) newGrant(ctx context.Context, repo string) (grant, error) {
	var installation gh.Installation
	got, err := c.send(ctx, c.app.signer, get(repo, "/installation"), &installation)
	if got.status == http.StatusNotFound {
		return grant{}, needsOperator("the GitHub App is not installed on %s; install it there, or correct the repository's name", repo)
	}
	if err != nil {
		return grant{}, err
	}
	var token gh.InstallationToken
	r := request{method: http.MethodPost, repo: repo, path: fmt.Sprintf("app/installations/%d/access_tokens", installation.GetID())}
	if _, err := c.send(ctx, c.app.signer, r, &token); err != nil {
		// Whatever became of the token, the call that needed it was not made.
		if f, ok := errors.AsType[*domain.Failure](err); ok && f.Class == domain.FailureUncertain {
			f.Class = domain.FailureRetry
		}
		return grant{}, err
	}
	return grant{token: token.GetToken(), expires: token.GetExpiresAt().Time, permissions: token.Permissions}, nil
}

// Login returns the account that Earshot writes as. It is empty for a token that belongs to no user,
// such as an installation token made elsewhere.
func (c *Client) Login(ctx context.Context) (string, error) {
	if login := c.login.Load(); login != nil {
		return *login, nil
	}
	login, err := c.readLogin(ctx)
	if err == nil && login != "" {
		c.login.Store(&login)
	}
	return login, err
}

func (c *Client) readLogin(ctx context.Context) (string, error) {
	if c.app != nil {
		var self gh.App
		if _, err := c.send(ctx, c.app.signer, request{method: http.MethodGet, repo: "the App", path: "app"}, &self); err != nil {
			return "", err
		}
		return self.GetSlug() + "[bot]", nil
	}
	var self gh.User
	got, err := c.do(ctx, request{method: http.MethodGet, repo: "the token's user", path: "user"}, &self)
	if got.status != http.StatusUnauthorized && domain.IsFailure(err, domain.FailureOperator) && got.status != 0 {
		return "", nil
	}
	return self.GetLogin(), err
}

// isOwnAuthor reports whether an issue or comment can be Earshot's own. With no login, all that can be ruled out is a stranger.
func isOwnAuthor(login string, author *gh.User, association string) bool {
	if login == "" {
		return author.GetType() == "Bot" || association != "NONE"
	}
	return strings.EqualFold(author.GetLogin(), login)
}
