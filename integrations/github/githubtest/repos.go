package githubtest

import (
	"net/http"
	"slices"

	gh "github.com/google/go-github/v60/github"
)

// Permission is what an account may do in a repository.
type Permission string

// The permissions, as GitHub reports them.
const (
	PermissionNone  Permission = "none"
	PermissionRead  Permission = "read"
	PermissionWrite Permission = "write"
	PermissionAdmin Permission = "admin"
)

// Settings are a repository's switches.
type Settings struct {
	Public, Archived, IssuesOff bool
}

type repo struct {
	Settings
	id      int64
	name    string
	members map[string]Permission
	issues  []*issue
	commits []*commit
	files   map[string]string
}

func (r *repo) permission(login string) Permission {
	if p, ok := r.members[fold(login)]; ok {
		return p
	}
	return PermissionNone
}

func (r *repo) canPush(login string) bool {
	return slices.Contains([]Permission{PermissionWrite, PermissionAdmin}, r.permission(login))
}

func (r *repo) association(login string) *string {
	if r.permission(login) == PermissionNone || user(login).GetType() == "Bot" {
		return new("NONE")
	}
	return new("COLLABORATOR")
}

func (r *repo) wire() *gh.Repository {
	return &gh.Repository{
		ID: new(r.id), FullName: new(r.name), DefaultBranch: new("main"),
		Private: new(!r.Public), Archived: new(r.Archived), HasIssues: new(!r.IssuesOff),
	}
}

// AddRepo makes a private repository that Earshot can write to, unless it exists.
func (s *Server) AddRepo(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repos[fold(name)] == nil {
		members := map[string]Permission{Login: PermissionWrite, AppLogin: PermissionWrite}
		s.repos[fold(name)] = &repo{id: s.nextID(), name: name, members: members, files: map[string]string{}}
	}
}

// repo finds a repository by its present or any former name.
func (s *Server) repo(name string) *repo {
	r := s.repos[fold(name)]
	if r == nil {
		panic("githubtest: no repository " + name)
	}
	return r
}

// Configure replaces a repository's settings.
func (s *Server) Configure(name string, settings Settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repo(name).Settings = settings
}

// SetPermission gives an account access to a repository. Any access makes it assignable.
func (s *Server) SetPermission(name, login string, p Permission) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repo(name).members[fold(login)] = p
}

// Rename renames a repository or gives it a new owner. The old name redirects.
func (s *Server) Rename(from, to string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.repo(from)
	r.name, s.repos[fold(to)] = to, r
}

func (s *Server) getRepo(c *call) *response {
	found := c.repo.wire()
	found.Permissions = map[string]bool{"pull": true, "push": c.login != AppLogin && c.repo.canPush(c.login)}
	return answer(http.StatusOK, found)
}

func (s *Server) checkAssignee(c *call) *response {
	if c.repo.permission(c.PathValue("login")) == PermissionNone {
		return notFound()
	}
	return answer(http.StatusNoContent, nil)
}

func (s *Server) getPermission(c *call) *response {
	if !c.repo.canPush(c.login) {
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	login := c.PathValue("login")
	return answer(http.StatusOK, gh.RepositoryPermissionLevel{Permission: new(string(c.repo.permission(login))), User: user(login)})
}
