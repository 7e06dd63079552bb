// Package route decides who owns a problem and where it is published. The rules are pure functions, and
// Router feeds them the live configuration and the stored copy of CODEOWNERS.
package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/config"
	"earshot/internal/domain"
)

const maxPaths = 10

// Case is a problem as routing sees it: its workspace after blame, and its best report.
type Case struct {
	Workspace   string
	Report      domain.Submission
	Gateway     *domain.GatewayRecord
	Criticality domain.Criticality
	// Adjustment is what the team's own steps chose.
	Adjustment domain.Adjustment
}

// Routing is a decision that still lacks what its repository knows.
type Routing struct {
	workspace *config.Workspace
	subject   *subject
	// route is the one that matched, or has no name.
	route  *config.Route
	reason string
	// Skipped says why each route before the one that matched did not.
	Skipped []string
}

// Route finds the first route that matches. Which repository's CODEOWNERS applies depends on that
// route, so the caller looks up Repo and then calls Decide.
func Route(cfg *config.Config, in Case) *Routing {
	w := cfg.Workspace(in.Workspace)
	r := &Routing{workspace: cmp.Or(w, &config.Workspace{}), route: &config.Route{}, reason: "No route matched."}
	r.subject = subjectOf(in, w.Templates())
	if w == nil {
		r.reason = fmt.Sprintf("Workspace %s is not in the configuration.", in.Workspace)
		return r
	}
	for i := range w.Routes {
		route := &w.Routes[i]
		why, ok := r.subject.fits(&route.Match)
		if ok {
			r.route, r.reason = route, fmt.Sprintf("Route %s matched %s.", route.Name, why)
			break
		}
		r.Skipped = append(r.Skipped, route.Name+": "+why)
	}
	return r
}

// Outcome is where one of a workspace's routes, or with nil its defaults, sends a problem whose code has no owner.
func Outcome(w *config.Workspace, matched *config.Route) domain.Route {
	routing := Routing{workspace: w, route: cmp.Or(matched, &config.Route{}), subject: subjectOf(Case{}, nil)}
	return routing.Decide(nil)
}

// Repo returns the repository that the problem's issue belongs in, or "".
func (r *Routing) Repo() string { return r.workspace.TargetsOf(r.route).GitHub.Repo }

// Decide takes each target from the route, else from the owners of the problem's code, else from the
// workspace. The repository may be nil.
func (r *Routing) Decide(repo *Repository) domain.Route {
	t := r.workspace.TargetsOf(r.route)
	out := domain.Route{
		Name: r.route.Name, Reason: r.reason, Team: r.route.Team, Channel: t.Slack.Channel, Repo: t.GitHub.Repo,
		Labels: t.GitHub.Labels, Assignees: t.GitHub.Assignees, Preview: t.Preview, Alert: t.Alert, Issue: t.Issue,
		Priority: r.route.Priority, Page: t.PagerDuty.Rule(),
	}
	r.adjust(&out)
	out.Paths = r.paths(repo)
	if out.Team == "" && len(r.route.GitHub.Assignees) == 0 {
		r.applyCodeOwners(&out, repo)
	}
	teams := append([]string{out.Team}, out.Owners...)
	if i := slices.IndexFunc(teams, r.hasChannel); i >= 0 && r.route.Slack.Channel == "" {
		out.Team, out.Channel = teams[i], r.workspace.ChannelOf(teams[i])
		out.Reason += " The channel is that of " + out.Team + "."
	}
	if len(out.Owners) == 0 {
		if out.Name == "" && r.workspace.Name != "" {
			out.Reason += " The defaults of workspace " + r.workspace.Name + " apply."
		}
		if strings.HasPrefix(out.Team, "@") {
			out.Owners = []string{out.Team}
		}
		for _, login := range out.Assignees {
			out.Owners = append(out.Owners, "@"+login)
		}
	}
	return out
}

// adjust lets the team's own steps overrule the route's team and priority, and add to its labels.
func (r *Routing) adjust(out *domain.Route) {
	chosen := r.subject.Adjustment
	if chosen.Team != "" {
		out.Team = chosen.Team
		out.Reason += " A step chose team " + chosen.Team + "."
	}
	out.Priority = cmp.Or(chosen.Priority, out.Priority)
	out.Labels = domain.Adjustment{Labels: out.Labels}.Plus(chosen).Labels
}

func (r *Routing) hasChannel(team string) bool {
	return team != "" && r.workspace.ChannelOf(team) != ""
}

// paths puts what the owner configured before what an agent's evidence shows.
func (r *Routing) paths(repo *Repository) []string {
	var paths []string
	for i := range r.workspace.SourcePaths {
		if _, ok := r.subject.fits(&r.workspace.SourcePaths[i].Match); ok {
			paths = r.workspace.SourcePaths[i].Paths
			break
		}
	}
	var kept []string
	for _, path := range slices.Concat(paths, r.workspace.Described(r.subject.op).Sources, repo.framesIn(r.subject.Report)) {
		if path = cleanPath(path); path != "" && len(kept) < maxPaths && !slices.Contains(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// cleanPath drops what GitHub's paths lack: a leading ./ or /, a line anchor, a final wildcard.
func cleanPath(path string) string {
	path, _, _ = strings.Cut(path, "#")
	return strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(path, "./"), "/"), "*")
}

// applyCodeOwners takes the operation's x-owner, else the owners of the first path that has any.
func (r *Routing) applyCodeOwners(out *domain.Route, repo *Repository) {
	described := r.workspace.Described(r.subject.op)
	owners, why := described.Owners, "x-owner gives "+described.Method+" "+described.Path
	for _, path := range out.Paths {
		if len(owners) == 0 {
			owners, why = repo.ownersOf(path), "CODEOWNERS gives "+path
		}
	}
	if len(owners) == 0 {
		owners, why = repo.defaultOwners(), "CODEOWNERS gives the whole repository"
		if len(owners) == 0 || len(out.Paths) > 0 || len(out.Assignees) > 0 {
			return
		}
	}
	out.Owners = owners
	out.Reason += " " + why + " to " + strings.Join(owners, ", ") + "."
	// The workspace's default assignees are for problems that have no owner.
	out.Assignees = nil
	for _, owner := range owners {
		login, isHandle := strings.CutPrefix(owner, "@")
		switch {
		case isHandle && !strings.Contains(login, "/"):
			if len(out.Assignees) < domain.MaxAssignees && r.route.GitHub.Assignees == nil {
				out.Assignees = append(out.Assignees, login)
			}
		case !strings.Contains(login, "@"):
			out.Team = cmp.Or(out.Team, owner)
		}
	}
}
