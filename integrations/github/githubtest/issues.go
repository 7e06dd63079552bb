package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Issue is a copy of an issue as it stands.
type Issue struct {
	Repo, URL         string
	Number            int
	Author            string
	Title, Body       string
	Labels, Assignees []string
	Closed            bool
	// Reason is GitHub's state_reason.
	Reason string
	// DuplicateOf is the original's number, or 0.
	DuplicateOf          int
	Locked, PullRequest  bool
	Comments             []Comment
	CreatedAt, UpdatedAt time.Time
}

// Comment is one comment on an issue. Its time is exact, though the API shows whole seconds.
type Comment struct {
	ID           int64
	Author, Body string
	CreatedAt    time.Time
}

type issue struct {
	Issue
	id       int64
	repo     *repo
	closedBy string
	closedAt time.Time
	deleted  bool
	movedTo  *issue
}

func (i *issue) present() bool { return !i.deleted && i.movedTo == nil }

func (i *issue) url() string {
	return fmt.Sprintf("https://github.example/%s/issues/%d", i.repo.name, i.Number)
}

func (i *issue) snapshot() Issue {
	c := i.Issue
	c.Repo, c.URL = i.repo.name, i.url()
	c.Labels, c.Assignees, c.Comments = slices.Clone(c.Labels), slices.Clone(c.Assignees), slices.Clone(c.Comments)
	return c
}

// Issues returns a repository's issues by number, without those that were deleted or transferred.
func (s *Server) Issues(repo string) []Issue {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Issue
	for _, i := range s.repo(repo).issues {
		if i.present() {
			all = append(all, i.snapshot())
		}
	}
	return all
}

// Issue returns one issue.
func (s *Server) Issue(repo string, number int) Issue {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo(repo).issues[number-1].snapshot()
}

func (s *Server) addIssue(r *repo, fields Issue) *issue {
	fields.Number, fields.CreatedAt, fields.UpdatedAt = len(r.issues)+1, time.Now(), now()
	i := &issue{Issue: fields, id: s.nextID(), repo: r}
	r.issues = append(r.issues, i)
	return i
}

// setState returns the webhook's action, or "" when nothing changed. As on GitHub, a reason alone changes nothing.
func (i *issue) setState(closed bool, reason, actor string) string {
	if closed == i.Closed {
		return ""
	}
	i.Closed, i.UpdatedAt = closed, now()
	if !closed {
		i.Reason, i.DuplicateOf = "reopened", 0
		return "reopened"
	}
	i.Reason, i.closedBy, i.closedAt = cmp.Or(reason, "completed"), actor, now()
	return "closed"
}

func (s *Server) addComment(i *issue, author, body string) Comment {
	comment := Comment{ID: s.nextID(), Author: author, Body: body, CreatedAt: time.Now()}
	i.Comments, i.UpdatedAt = append(i.Comments, comment), now()
	return comment
}

func timestamp(t time.Time) *gh.Timestamp { return &gh.Timestamp{Time: t.UTC().Truncate(time.Second)} }

func (s *Server) wireIssue(i *issue) *gh.Issue {
	w := &gh.Issue{
		ID: new(i.id), Number: new(i.Number), Title: new(i.Title), Body: new(i.Body), State: new("open"),
		Locked: new(i.Locked), Comments: new(len(i.Comments)),
		User: user(i.Author), AuthorAssociation: i.repo.association(i.Author),
		HTMLURL: new(i.url()), RepositoryURL: new(s.URL + "/repos/" + i.repo.name),
		CreatedAt: timestamp(i.CreatedAt), UpdatedAt: timestamp(i.UpdatedAt),
	}
	if i.Reason != "" {
		w.StateReason = new(i.Reason)
	}
	if i.Closed {
		w.State, w.ClosedAt, w.ClosedBy = new("closed"), timestamp(i.closedAt), user(i.closedBy)
	}
	if i.PullRequest {
		w.PullRequestLinks = &gh.PullRequestLinks{HTMLURL: new(i.url())}
	}
	for _, name := range i.Labels {
		w.Labels = append(w.Labels, &gh.Label{Name: &name})
	}
	for _, login := range i.Assignees {
		w.Assignees = append(w.Assignees, user(login))
	}
	return w
}

func wireComment(i *issue, c Comment) *gh.IssueComment {
	return &gh.IssueComment{
		ID: &c.ID, Body: &c.Body, User: user(c.Author), AuthorAssociation: i.repo.association(c.Author),
		CreatedAt: timestamp(c.CreatedAt), UpdatedAt: timestamp(c.CreatedAt),
	}
}
