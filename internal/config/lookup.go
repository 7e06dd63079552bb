package config

import "earshot/internal/domain"

// Workspace returns the workspace of that name, the platform included, or nil.
func (c *Config) Workspace(name string) *Workspace {
	if name == domain.PlatformWorkspace {
		return &c.Platform
	}
	for i := range c.Workspaces {
		if c.Workspaces[i].Name == name {
			return &c.Workspaces[i]
		}
	}
	return nil
}

// Origin returns the workspace that a submission about this domain is meant for. A lone workspace
// takes every domain; among several the most exact pattern wins, and a domain that none lists is the platform's.
func (c *Config) Origin(subject string) *Workspace {
	if len(c.Workspaces) == 1 {
		return &c.Workspaces[0]
	}
	host := Host(subject)
	best, longest := &c.Platform, 0
	for i := range c.Workspaces {
		for _, pattern := range c.Workspaces[i].Domains {
			if pattern == host {
				return &c.Workspaces[i]
			}
			if len(pattern) > longest && Covers(pattern, host) {
				best, longest = &c.Workspaces[i], len(pattern)
			}
		}
	}
	return best
}

// AllWorkspaces returns every workspace, and last the platform.
func (c *Config) AllWorkspaces() []*Workspace {
	all := make([]*Workspace, 0, len(c.Workspaces)+1)
	for i := range c.Workspaces {
		all = append(all, &c.Workspaces[i])
	}
	return append(all, &c.Platform)
}

// WorkspaceNames names the configured workspaces, which leaves out the platform.
func (c *Config) WorkspaceNames() (names []string) {
	for i := range c.Workspaces {
		names = append(names, c.Workspaces[i].Name)
	}
	return names
}

// Repos returns every repository that any problem can go to, without repeats.
func (c *Config) Repos() []string {
	var repos []string
	for _, w := range c.AllWorkspaces() {
		repos = append(repos, w.Repos()...)
	}
	return distinct(repos)
}

// BudgetOf returns what a source may send in an hour.
func (c *Config) BudgetOf(source domain.Source) Budget {
	if source.Verified() {
		return c.Limits.Tokens
	}
	if addr, ok := source.Addr(); ok {
		for _, network := range c.Limits.Networks {
			if network.CIDR.Contains(addr) {
				return network.Budget
			}
		}
	}
	return c.Limits.Budget
}
