package githubtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Op names an operation of the API.
type Op string

// The operations.
const (
	OpCreate       Op = "create issue"
	OpUpdate       Op = "update issue"
	OpComment      Op = "create comment"
	OpUncomment    Op = "delete comment"
	OpAssign       Op = "add assignees"
	OpUnassign     Op = "remove assignees"
	OpGet          Op = "get issue"
	OpList         Op = "list issues"
	OpListComments Op = "list comments"
	OpAssignable   Op = "check assignee"
	OpPermission   Op = "get permission"
	OpRepo         Op = "get repository"
	OpContents     Op = "get contents"
	OpTree         Op = "get tree"
	OpCommits      Op = "list commits"
	OpCompare      Op = "compare commits"
	OpUser         Op = "get user"
	OpTeam         Op = "get team"
	OpApp          Op = "get app"
	OpInstallation Op = "get installation"
	OpToken        Op = "create token"
)

// Writes lists the operations that change an issue.
var Writes = []Op{OpCreate, OpUpdate, OpComment, OpUncomment, OpAssign}

func (op Op) writes() bool { return slices.Contains(Writes, op) }

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	inRepo := func(method, path string, op Op, handle func(*call) *response) {
		// A renamed repository redirects to its id.
		mux.Handle(method+" /repos/{owner}/{name}"+path, s.serve(op, handle))
		mux.Handle(method+" /repositories/{id}"+path, s.serve(op, handle))
	}
	inRepo("POST", "/issues", OpCreate, s.createIssue)
	inRepo("PATCH", "/issues/{number}", OpUpdate, s.updateIssue)
	inRepo("POST", "/issues/{number}/comments", OpComment, s.createComment)
	inRepo("DELETE", "/issues/{kind}/{comment}", OpUncomment, s.deleteComment)
	inRepo("POST", "/issues/{number}/assignees", OpAssign, s.addAssignees)
	inRepo("DELETE", "/issues/{number}/assignees", OpUnassign, s.removeAssignees)
	inRepo("GET", "/issues/{number}", OpGet, s.getIssue)
	inRepo("GET", "/issues", OpList, s.listIssues)
	inRepo("GET", "/issues/{number}/comments", OpListComments, s.listComments)
	inRepo("GET", "/assignees/{login}", OpAssignable, s.checkAssignee)
	inRepo("GET", "/collaborators/{login}/permission", OpPermission, s.getPermission)
	inRepo("GET", "", OpRepo, s.getRepo)
	inRepo("GET", "/contents/{path...}", OpContents, s.getContents)
	inRepo("GET", "/git/trees/{ref...}", OpTree, s.getTree)
	inRepo("GET", "/commits", OpCommits, s.listCommits)
	inRepo("GET", "/compare/{range...}", OpCompare, s.compare)
	inRepo("GET", "/installation", OpInstallation, s.getInstallation)
	mux.Handle("GET /user", s.serve(OpUser, s.getUser))
	mux.Handle("GET /orgs/{org}/teams/{team}", s.serve(OpTeam, s.getTeam))
	mux.Handle("GET /app", s.serve(OpApp, s.getApp))
	mux.Handle("POST /app/installations/{installation}/access_tokens", s.serve(OpToken, s.createToken))
	return mux
}

func redirect(status int, location string) *response {
	return refuse(status, "Moved Permanently").with("Location", location)
}

func (s *Server) findRepo(c *call) *response {
	name, id := c.PathValue("owner")+"/"+c.PathValue("name"), c.PathValue("id")
	if name == "/" && id == "" {
		return nil
	}
	c.repo = s.repos[fold(name)]
	for _, r := range s.repos {
		if strconv.FormatInt(r.id, 10) == id {
			c.repo = r
		}
	}
	switch {
	case c.repo == nil || !s.canSee(c):
		return notFound()
	case id == "" && !strings.EqualFold(name, c.repo.name):
		status := http.StatusTemporaryRedirect
		if c.Method == http.MethodGet {
			status = http.StatusMovedPermanently
		}
		return redirect(status, fmt.Sprintf("%s/repositories/%d%s", s.URL, c.repo.id, strings.TrimPrefix(c.URL.RequestURI(), "/repos/"+name)))
	case c.op.writes() && c.repo.Archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	case c.repo.IssuesOff && (c.op == OpCreate || c.PathValue("number") != ""):
		return refuse(http.StatusGone, "Issues are disabled for this repo")
	}
	return nil
}

func (s *Server) findIssue(c *call) *response {
	text := c.PathValue("number")
	if text == "" {
		return nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > len(c.repo.issues) {
		return notFound()
	}
	c.issue = c.repo.issues[number-1]
	if c.issue.deleted {
		return refuse(http.StatusGone, "This issue was deleted")
	}
	if to := c.issue.movedTo; to != nil {
		_, rest, _ := strings.Cut(c.URL.RequestURI(), "/issues/"+text)
		if strings.HasPrefix(rest, "/") {
			// Only the issue itself redirects.
			return notFound()
		}
		return redirect(http.StatusMovedPermanently, fmt.Sprintf("%s/repos/%s/issues/%d%s", s.URL, to.repo.name, to.Number, rest))
	}
	return nil
}

// conditional gives a read its ETag, and answers 304 to a client that has it.
func conditional(c *call, resp *response) *response {
	if c.Method != http.MethodGet || resp.status != http.StatusOK {
		return resp
	}
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(encode(resp.body)))
	if c.Header.Get("If-None-Match") == etag {
		resp = answer(http.StatusNotModified, nil)
	}
	return resp.with("ETag", etag)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// paged answers with one page. Like GitHub's list of issues, it links onwards by a cursor.
func paged[T any](s *Server, c *call, all []T) *response {
	q := c.URL.Query()
	size := min(number(q.Get("per_page"), 30), 100)
	if s.options.PageSize > 0 {
		size = min(size, s.options.PageSize)
	}
	page := number(q.Get("page"), 1)
	if page >= 100 && !q.Has("after") {
		return refuse(http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets")
	}
	if c.emptyList {
		all = nil
	}
	from := min(number(q.Get("after"), (page-1)*size), len(all))
	to := min(from+size, len(all))
	resp := answer(http.StatusOK, append([]T{}, all[from:to]...))
	if to < len(all) {
		q.Set("after", strconv.Itoa(to))
		resp.with("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, c.URL.Path, q.Encode()))
	}
	return resp
}

func number(text string, otherwise int) int {
	if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return n
	}
	return otherwise
}

// listed reports whether an item has outlived the lag and passes the since parameter.
func (s *Server) listed(c *call, made, updated time.Time) bool {
	since, _ := time.Parse(time.RFC3339, c.URL.Query().Get("since")) // Absent means any time.
	return time.Since(made) >= s.options.ListLag && !updated.Before(since)
}
