package domain

import "slices"

// The words that stand in for an assignee's name, in commands and filters.
const (
	Me     = "me"
	Nobody = "none"
)

// What the audit log adds to the name of someone who acts from GitHub, from Slack, or through MCP.
const (
	GitHubActorPrefix = "github:"
	SlackActorSuffix  = " (Slack)"
	MCPActorSuffix    = " (MCP)"
)

// Level orders priorities: the higher, the sooner. That of PriorityNormal is 0.
func (p Priority) Level() int {
	if p == "" {
		return 0
	}
	return slices.Index(Priorities, PriorityNormal) - slices.Index(Priorities, p)
}
