package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

const maxSubject = 200

// Repository is what Earshot keeps of a repository's settings.
type Repository struct {
	// Name is the present one, which differs from the one asked for after a rename.
	Name   string
	Branch string
	Public bool
}

// Repository reads a repository's settings.
func (c *Client) Repository(ctx context.Context, repo string) (Repository, error) {
	found, err := c.repository(ctx, repo)
	return Repository{Name: cmp.Or(found.GetFullName(), repo), Branch: cmp.Or(found.GetDefaultBranch(), "HEAD"), Public: isPublic(found)}, err
}

// Ownership is a branch's files and its CODEOWNERS.
type Ownership struct {
	Files      []string
	Codeowners string
	ETag       string
}

// Ownership returns nil if no file has changed since the answer that had the ETag. Such a call costs none of the rate limit.
func (c *Client) Ownership(ctx context.Context, repo, branch, etag string) (*Ownership, error) {
	var tree gh.Tree
	r := get(repo, "/git/trees/%s?recursive=1", url.PathEscape(branch))
	r.etag = etag
	got, err := c.do(ctx, r, &tree)
	if got.status == http.StatusNotModified {
		return nil, nil
	}
	// A repository with no commits answers with either of these.
	if err != nil && got.status != http.StatusConflict && got.status != http.StatusNotFound {
		return nil, err
	}
	o := &Ownership{ETag: got.header.Get("ETag")}
	walk := treeWalk{client: c, repo: repo, files: []string{}}
	if err := walk.add(ctx, "", &tree); err != nil {
		return nil, err
	}
	o.Files = walk.files
	o.Codeowners, err = c.codeowners(ctx, repo)
	return o, err
}

// codeowners looks in GitHub's own order.
func (c *Client) codeowners(ctx context.Context, repo string) (string, error) {
	for _, path := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} {
		var file gh.RepositoryContent
		got, err := c.do(ctx, get(repo, "/contents/%s", path), &file)
		if got.status == http.StatusNotFound {
			continue
		}
		if err != nil {
			return "", err
		}
		text, err := file.GetContent()
		if err != nil {
			return "", needsOperator("%s in %s cannot be read; keep it under 1 MB", path, repo)
		}
		return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""), nil
	}
	return "", nil
}

// Between returns the commits that head has and base lacks, newest first, and at most GitHub's 250.
// There are none if the repository does not know either ref.
func (c *Client) Between(ctx context.Context, repo, base, head string) ([]domain.Commit, error) {
	var comparison gh.CommitsComparison
	got, err := c.do(ctx, get(repo, "/compare/%s...%s", url.PathEscape(base), url.PathEscape(head)), &comparison)
	if got.status == http.StatusNotFound {
		return nil, nil
	}
	slices.Reverse(comparison.Commits)
	return commitsOf(comparison.Commits), err
}

// History returns the last 100 commits up to head that touched a file or folder, newest first.
func (c *Client) History(ctx context.Context, repo, head, path string) ([]domain.Commit, error) {
	var listed []*gh.RepositoryCommit
	_, err := c.do(ctx, get(repo, "/commits?%s", query(time.Time{}, "sha", head, "path", path)), &listed)
	return commitsOf(listed), err
}

func commitsOf(listed []*gh.RepositoryCommit) []domain.Commit {
	var commits []domain.Commit
	for _, c := range listed {
		subject, _, _ := strings.Cut(c.GetCommit().GetMessage(), "\n")
		commits = append(commits, domain.Commit{
			SHA: c.GetSHA(), URL: c.GetHTMLURL(), Subject: domain.Shorten(oneLine(subject), maxSubject),
			Author: cmp.Or(c.GetAuthor().GetLogin(), oneLine(c.GetCommit().GetAuthor().GetName())),
		})
	}
	return commits
}
