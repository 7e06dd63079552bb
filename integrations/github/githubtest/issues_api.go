package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

const (
	maxTitle     = 256
	maxBody      = 65536
	maxLabel     = 50
	maxAssignees = 10
	maxComments  = 2500
)

// fields is the body of any write.
type fields struct {
	Title       *string   `json:"title"`
	Body        *string   `json:"body"`
	Labels      *[]string `json:"labels"`
	Assignees   *[]string `json:"assignees"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason"`
	DuplicateOf int64     `json:"duplicate_issue_id"`
}

func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// readFields checks a write. Without push access, labels and assignees are silently dropped.
func (s *Server) readFields(c *call) (fields, *response) {
	var f fields
	if err := json.Unmarshal(c.body, &f); err != nil {
		return f, refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	if !c.repo.canPush(c.login) {
		f.Labels, f.Assignees = nil, nil
	}
	field, code := f.fault(c)
	if field == "" {
		return f, nil
	}
	s.violate("%s: %s is %s", c.op, field, code)
	return f, answer(http.StatusUnprocessableEntity, apiError{
		Message: "Validation Failed",
		Errors:  []fieldError{{Resource: "Issue", Field: field, Code: code}},
	})
}

func (f fields) fault(c *call) (field, code string) {
	badLabel := func(name string) bool { return name == "" || utf8.RuneCountInString(name) > maxLabel }
	stranger := func(login string) bool { return c.repo.permission(login) == PermissionNone }
	switch {
	case (c.op == OpCreate || f.Title != nil) && strings.TrimSpace(value(f.Title)) == "":
		return "title", "missing_field"
	case utf8.RuneCountInString(value(f.Title)) > maxTitle:
		return "title", "custom"
	case c.op == OpComment && value(f.Body) == "":
		return "body", "missing_field"
	case utf8.RuneCountInString(value(f.Body)) > maxBody:
		return "body", "custom"
	case slices.ContainsFunc(value(f.Labels), badLabel):
		return "labels", "invalid"
	case len(value(f.Assignees)) > maxAssignees || slices.ContainsFunc(value(f.Assignees), stranger):
		return "assignees", "invalid"
	case !slices.Contains([]string{"", "open", "closed"}, f.State):
		return "state", "invalid"
	case !slices.Contains([]string{"", "completed", "not_planned", "duplicate", "reopened"}, f.StateReason):
		return "state_reason", "invalid"
	}
	return "", ""
}

func (s *Server) createIssue(c *call) *response {
	f, refusal := s.readFields(c)
	if refusal != nil {
		return refusal
	}
	i := s.addIssue(c.repo, Issue{
		Author: c.login, Title: strings.TrimSpace(*f.Title), Body: value(f.Body), Labels: value(f.Labels), Assignees: value(f.Assignees),
	})
	s.sendLater(s.issueEvent("opened", i, c.login))
	return answer(http.StatusCreated, s.wireIssue(i))
}

func (s *Server) updateIssue(c *call) *response {
	f, refusal := s.readFields(c)
	if refusal != nil {
		return refusal
	}
	i := c.issue
	if i.Author != c.login && !c.repo.canPush(c.login) {
		return refuse(http.StatusForbidden, "Must have push access to edit this issue.")
	}
	oldTitle := i.Title
	i.Title, i.Body = strings.TrimSpace(*cmp.Or(f.Title, &i.Title)), *cmp.Or(f.Body, &i.Body)
	i.Labels, i.Assignees = *cmp.Or(f.Labels, &i.Labels), *cmp.Or(f.Assignees, &i.Assignees)
	i.UpdatedAt = now()
	action := ""
	if f.State != "" {
		action = i.setState(f.State == "closed", f.StateReason, c.login)
	}
	if action == "closed" {
		i.DuplicateOf = 1 + slices.IndexFunc(c.repo.issues, func(original *issue) bool { return original.id == f.DuplicateOf })
	}
	if action == "" {
		s.sendLater(s.editEvent(i, oldTitle, c.login))
	} else {
		s.sendLater(s.issueEvent(action, i, c.login))
	}
	return answer(http.StatusOK, s.wireIssue(i))
}

// createComment refuses on a locked issue even with write access, which is the stricter reading.
func (s *Server) createComment(c *call) *response {
	f, refusal := s.readFields(c)
	switch {
	case refusal != nil:
		return refusal
	case c.issue.Locked:
		return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	case len(c.issue.Comments) >= maxComments:
		return refuse(http.StatusForbidden, "Commenting is disabled on issues with more than 2500 comments")
	}
	comment := s.addComment(c.issue, c.login, *f.Body)
	s.sendLater(s.commentEvent(c.issue, comment))
	return answer(http.StatusCreated, wireComment(c.issue, comment))
}

func (s *Server) addAssignees(c *call) *response {
	f, refusal := s.readFields(c)
	if refusal != nil {
		return refusal
	}
	for _, login := range value(f.Assignees) {
		if !slices.ContainsFunc(c.issue.Assignees, sameLogin(login)) && len(c.issue.Assignees) < maxAssignees {
			c.issue.Assignees, c.issue.UpdatedAt = append(c.issue.Assignees, login), now()
			s.sendLater(s.issueEvent("assigned", c.issue, c.login))
		}
	}
	return answer(http.StatusCreated, s.wireIssue(c.issue))
}

// removeAssignees ignores a login that is not assigned, and a caller without push access.
func (s *Server) removeAssignees(c *call) *response {
	var f fields
	if err := json.Unmarshal(c.body, &f); err != nil {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	for _, login := range value(f.Assignees) {
		if at := slices.IndexFunc(c.issue.Assignees, sameLogin(login)); at >= 0 && c.repo.canPush(c.login) {
			c.issue.Assignees, c.issue.UpdatedAt = slices.Delete(c.issue.Assignees, at, at+1), now()
			s.sendLater(s.issueEvent("unassigned", c.issue, c.login))
		}
	}
	return answer(http.StatusOK, s.wireIssue(c.issue))
}

func sameLogin(login string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(other, login) }
}

func (s *Server) getIssue(c *call) *response { return answer(http.StatusOK, s.wireIssue(c.issue)) }

func (s *Server) listIssues(c *call) *response {
	q := c.URL.Query()
	state, creator := cmp.Or(q.Get("state"), "open"), q.Get("creator")
	if strings.HasSuffix(creator, "[bot]") {
		// GitHub has been seen to list nothing for an App.
		c.emptyList = true
	}
	var all []*gh.Issue
	for _, i := range c.repo.issues {
		if i.present() && s.listed(c, i.CreatedAt, i.UpdatedAt) &&
			(state == "all" || i.Closed == (state == "closed")) && (creator == "" || strings.EqualFold(creator, i.Author)) {
			all = append(all, s.wireIssue(i))
		}
	}
	if q.Get("sort") == "updated" {
		slices.SortStableFunc(all, func(a, b *gh.Issue) int { return a.UpdatedAt.Compare(b.UpdatedAt.Time) })
	}
	if q.Get("direction") != "asc" {
		slices.Reverse(all)
	}
	return paged(s, c, all)
}

// deleteComment serves /issues/comments/{id}, a pattern that the mux cannot have beside /issues/{number}/assignees.
func (s *Server) deleteComment(c *call) *response {
	isMeant := func(comment Comment) bool { return fmt.Sprint(comment.ID) == c.PathValue("comment") }
	for _, i := range c.repo.issues {
		if c.PathValue("kind") == "comments" && slices.ContainsFunc(i.Comments, isMeant) {
			i.Comments = slices.DeleteFunc(i.Comments, isMeant)
			return answer(http.StatusNoContent, nil)
		}
	}
	return notFound()
}

func (s *Server) listComments(c *call) *response {
	var all []*gh.IssueComment
	for _, comment := range c.issue.Comments {
		if s.listed(c, comment.CreatedAt, comment.CreatedAt) {
			all = append(all, wireComment(c.issue, comment))
		}
	}
	return paged(s, c, all)
}
