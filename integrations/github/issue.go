package github

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

// The reasons for which an issue is closed.
const (
	ReasonCompleted  = "completed"
	ReasonNotPlanned = "not_planned"
	ReasonDuplicate  = "duplicate"
)

// Issue is an issue as GitHub last showed it.
type Issue struct {
	// Repo is where the issue now lives.
	Repo      string
	Number    int
	URL       string
	Closed    bool
	UpdatedAt time.Time
	Fields    domain.IssueFields
}

// issueOf takes asked as the repository unless the issue names its own.
func issueOf(asked string, i *gh.Issue) Issue {
	issue := Issue{Repo: asked, Number: i.GetNumber(), URL: i.GetHTMLURL(), Closed: i.GetState() == "closed", UpdatedAt: i.GetUpdatedAt().Time}
	issue.Fields = fieldsOf(i)
	if _, repo, ok := strings.Cut(i.GetRepositoryURL(), "/repos/"); ok {
		issue.Repo = repo
	}
	return issue
}

func fieldsOf(i *gh.Issue) domain.IssueFields {
	fields := domain.IssueFields{Title: i.GetTitle(), TitleHash: hash(i.GetTitle())}
	if m := closingLine.FindStringSubmatch(i.GetBody()); m != nil {
		fields.WrittenTitleHash = m[2]
	}
	for _, user := range i.Assignees {
		fields.Assignees = append(fields.Assignees, user.GetLogin())
	}
	return fields
}

// Create opens an issue. Assignees are added apart, because one bad login would make GitHub refuse the issue.
func (c *Client) Create(ctx context.Context, repo string, d Draft) (Issue, error) {
	var created gh.Issue
	if _, err := c.do(ctx, write(http.MethodPost, repo, d, "/issues"), &created); err != nil {
		return Issue{}, err
	}
	return issueOf(repo, &created), nil
}

// Find lists Earshot's own issues that start with the marker and changed since the time, lowest number first.
// The time is by GitHub's clock, so allow for skew. Find does not use search, which lags by minutes.
func (c *Client) Find(ctx context.Context, repo, marker string, since time.Time) ([]Issue, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return nil, err
	}
	// GitHub's creator filter can list nothing for an App, so authors are checked here.
	q := query(since, "state", "all", "sort", "created", "direction", "asc")
	listed, err := list[*gh.Issue](ctx, c, get(repo, "/issues?%s", q), 0)
	if err != nil {
		return nil, err
	}
	var found []Issue
	for _, i := range listed {
		if !i.IsPullRequest() && strings.HasPrefix(i.GetBody(), opening(marker)) && isOwnAuthor(login, i.User, i.GetAuthorAssociation()) {
			found = append(found, issueOf(repo, i))
		}
	}
	slices.SortFunc(found, func(a, b Issue) int { return a.Number - b.Number })
	return slices.CompactFunc(found, func(a, b Issue) bool { return a.Number == b.Number }), nil
}

func (c *Client) read(ctx context.Context, repo string, number int) (*gh.Issue, error) {
	var issue gh.Issue
	_, err := c.do(ctx, get(repo, "/issues/%d", number), &issue)
	return &issue, err
}

// Edit is what an issue should become. A nil field is left as it is.
type Edit struct {
	Draft *Draft
	State *State
	// Overwrite replaces the title and Earshot's part of the body even if a person changed them, as an erasure must.
	Overwrite bool
	// FollowedTitle is the hash of a person's title that Earshot has taken over, and so may replace like its own.
	FollowedTitle string
}

// State is whether an issue is closed, and why.
type State struct {
	Closed bool
	Reason string
	// DuplicateOf is the number of the original in the same repository, or 0.
	DuplicateOf int
}

// patch has no labels or assignees, which would replace a person's.
type patch struct {
	Title       string `json:"title,omitempty"`
	Body        string `json:"body,omitempty"`
	State       string `json:"state,omitempty"`
	StateReason string `json:"state_reason,omitempty"`
	DuplicateOf int64  `json:"duplicate_issue_id,omitempty"`
}

// Update reads the issue, and makes one write if anything differs. What a person wrote or changed stays.
func (c *Client) Update(ctx context.Context, repo string, number int, e Edit) (Issue, error) {
	current, err := c.read(ctx, repo, number)
	if err != nil {
		return Issue{}, err
	}
	issue := issueOf(repo, current)
	var p patch
	if e.State != nil && e.State.Closed != issue.Closed {
		if p, err = c.statePatch(ctx, repo, *e.State); err != nil {
			return Issue{}, err
		}
	}
	if e.Draft != nil {
		p.Title, p.Body = revise(current.GetTitle(), current.GetBody(), e)
	}
	if p == (patch{}) {
		return issue, nil
	}
	var updated gh.Issue
	if _, err := c.do(ctx, write(http.MethodPatch, issue.Repo, p, "/issues/%d", issue.Number), &updated); err != nil {
		return Issue{}, err
	}
	return issueOf(issue.Repo, &updated), nil
}

func (c *Client) statePatch(ctx context.Context, repo string, s State) (patch, error) {
	if !s.Closed {
		return patch{State: "open", StateReason: "reopened"}, nil
	}
	p := patch{State: "closed", StateReason: s.Reason}
	if s.Reason != ReasonDuplicate || s.DuplicateOf == 0 {
		return p, nil
	}
	original, err := c.read(ctx, repo, s.DuplicateOf)
	if err != nil && !IsGone(err) {
		return patch{}, err
	}
	p.DuplicateOf = original.GetID()
	return p, nil
}
