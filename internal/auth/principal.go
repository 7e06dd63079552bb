package auth

import (
	"maps"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
)

// Principal is a person or a program that acts as an operator. The zero value may do nothing.
type Principal struct {
	// Name is the actor in the audit log.
	Name string `json:"name"`
	// Roles is keyed by workspace. A role in domain.AllWorkspaces holds in each of them.
	Roles map[string]domain.Role `json:"roles"`
}

// Grant returns a principal with one role in one workspace.
func Grant(name, workspace string, role domain.Role) Principal {
	return Principal{Name: name, Roles: map[string]domain.Role{workspace: role}}
}

// Handle returns the principal's name as an assignee, which does not say where they act from.
func (p Principal) Handle() string {
	name := strings.TrimPrefix(p.Name, domain.GitHubActorPrefix)
	return strings.TrimSuffix(strings.TrimSuffix(name, domain.SlackActorSuffix), domain.MCPActorSuffix)
}

// Can reports whether the principal has at least that role there. Only a role in all workspaces
// counts for domain.AllWorkspaces.
func (p Principal) Can(workspace string, role domain.Role) bool {
	return covers(p.Roles[workspace], role) || covers(p.Roles[domain.AllWorkspaces], role)
}

// Require refuses a principal that lacks the role. The thing asked for, such as "problem", does not
// exist for those who cannot view its workspace.
func (p Principal) Require(workspace string, role domain.Role, what string) error {
	switch {
	case p.Can(workspace, role):
		return nil
	case workspace == domain.AllWorkspaces:
		return refusal.Forbidden("this needs the %s role in all workspaces", role)
	case p.Can(workspace, domain.RoleViewer):
		return refusal.Forbidden("this needs the %s role in workspace %s", role, workspace)
	default:
		return refusal.NotFound(what)
	}
}

// Workspaces lists, in order, where the principal has at least that role. If that is everywhere,
// the list is domain.AllWorkspaces alone.
func (p Principal) Workspaces(role domain.Role) []string {
	if p.Can(domain.AllWorkspaces, role) {
		return []string{domain.AllWorkspaces}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Roles)), func(name string) bool { return !p.Can(name, role) })
}

func covers(held, needed domain.Role) bool {
	rank := slices.Index(domain.Roles, needed)
	return rank >= 0 && slices.Index(domain.Roles, held) >= rank
}
