package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

func (c *Client) repository(ctx context.Context, repo string) (*gh.Repository, error) {
	var found gh.Repository
	_, err := c.do(ctx, get(repo, ""), &found)
	return &found, err
}

// IsPublic reports whether anyone on the internet can read the repository's issues. One that cannot be
// found is not public, and the write that follows shows whether it exists.
func (c *Client) IsPublic(ctx context.Context, repo string) (bool, error) {
	var found gh.Repository
	got, err := c.do(ctx, get(repo, ""), &found)
	if got.status == http.StatusNotFound {
		return false, nil
	}
	return isPublic(&found), err
}

// isPublic takes a repository for public unless GitHub says otherwise, in either of its two fields.
func isPublic(found *gh.Repository) bool {
	if found.Private == nil {
		return found.GetVisibility() != "private" && found.GetVisibility() != "internal"
	}
	return !found.GetPrivate()
}

// Check tests the credentials and each repository, and writes nothing.
func (c *Client) Check(ctx context.Context, repos []string) []domain.Finding {
	const name = "GitHub credentials"
	login, err := c.Login(ctx)
	if err != nil {
		return []domain.Finding{failed(name, err)}
	}
	findings := []domain.Finding{domain.Passed(name, "writes as "+cmp.Or(login, "an account that GitHub does not name"))}
	for _, repo := range repos {
		findings = append(findings, c.checkRepository(ctx, repo))
	}
	return findings
}

func (c *Client) checkRepository(ctx context.Context, repo string) domain.Finding {
	name := "GitHub repository " + repo
	found, err := c.repository(ctx, repo)
	if err == nil {
		err = c.checkAccess(ctx, repo, found)
	}
	if err != nil {
		return failed(name, err)
	}
	detail := "private"
	if isPublic(found) {
		detail = "public, so issues show only text that an operator accepted, unless the route sets issue.public_text"
	}
	if !strings.EqualFold(found.GetFullName(), repo) {
		detail += "; now named " + found.GetFullName()
	}
	return domain.Passed(name, detail)
}

func (c *Client) checkAccess(ctx context.Context, repo string, found *gh.Repository) error {
	switch {
	case found.GetArchived():
		return archived(repo)
	case !found.GetHasIssues():
		return issuesOff(repo)
	case c.app == nil && !found.Permissions["push"]:
		return needsOperator("the token's account cannot push to %s, so GitHub drops labels and assignees; give it the Write role", repo)
	case c.app != nil:
		g, err := c.grantFor(ctx, repo)
		if err == nil && (g.permissions.GetIssues() != "write" || g.permissions.GetContents() == "") {
			return denied(repo)
		}
		return err
	}
	return c.checkToken(ctx, repo, isPublic(found))
}

// checkToken is needed because a token can have less access than its account, which is all that a repository tells of.
func (c *Client) checkToken(ctx context.Context, repo string, public bool) error {
	got, err := c.do(ctx, get(repo, "/issues?per_page=1"), nil)
	if err != nil {
		return err
	}
	// Only a classic token has scopes.
	if listed := got.header.Values("X-OAuth-Scopes"); len(listed) > 0 {
		scopes := strings.Fields(strings.ReplaceAll(listed[0], ",", " "))
		if slices.Contains(scopes, "repo") || public && slices.Contains(scopes, "public_repo") {
			return nil
		}
		return needsOperator("the token's scopes do not let it write to %s; give it the scope repo", repo)
	}
	if got, err = c.do(ctx, get(repo, "/commits?per_page=1"), nil); got.status == http.StatusForbidden {
		return err
	}
	if !strings.HasPrefix(c.token, "github_pat_") {
		return nil
	}
	// Nothing lists a fine-grained token's permissions. GitHub checks them first, and then refuses an issue with no title.
	got, err = c.do(ctx, write(http.MethodPost, repo, struct{}{}, "/issues"), nil)
	if got.status == http.StatusUnprocessableEntity {
		return nil
	}
	return err
}

// CheckTeam tests that mentioning a team, written as "org/name", in one of the repository's issues notifies it.
// That takes the right to see the team.
func (c *Client) CheckTeam(ctx context.Context, repo, team string) domain.Finding {
	name := "GitHub team @" + team
	org, slug, _ := strings.Cut(team, "/")
	path := "orgs/" + url.PathEscape(org) + "/teams/" + url.PathEscape(slug)
	got, err := c.do(ctx, request{method: http.MethodGet, repo: repo, path: path}, nil)
	if domain.IsFailure(err, domain.FailureOperator) && (got.status == http.StatusForbidden || got.status == http.StatusNotFound) {
		err = needsOperator("Earshot cannot see the team, so a mention notifies nobody; check its name, and give " +
			"the App or token read access to the organisation's Members, or a classic token the scope read:org")
	}
	if err != nil {
		return failed(name, err)
	}
	return domain.Passed(name, "can be mentioned")
}

// failed splits a cause, which reads "what is wrong; what to do".
func failed(check string, err error) domain.Finding {
	detail, fix, _ := strings.Cut(domain.AsFailure(err).Cause, "; ")
	return domain.Failed(check, detail, cmp.Or(fix, "check the network and EARSHOT_GITHUB_API_URL, then try again"))
}
