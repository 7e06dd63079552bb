// Package config reads and checks Earshot's settings: the environment, and the YAML file that can be reloaded.
package config

import (
	"net/netip"
	"sync/atomic"
	"time"

	"earshot/internal/domain"
)

// Config is one consistent, checked set of settings with every default filled in. It is never changed once shared.
type Config struct {
	Env Env `yaml:"-"`

	Limits         Limits         `yaml:"limits"`
	TrustedProxies []netip.Prefix `yaml:"trusted_proxies"`
	SourceHeader   string         `yaml:"source_header"`
	Redact         Redact         `yaml:"redact"`
	RetentionDays  int            `yaml:"retention_days"`
	Discovery      Discovery      `yaml:"discovery"`
	// EvidenceTimeout is how long a request for evidence stays open.
	EvidenceTimeout time.Duration `yaml:"evidence_timeout"`
	Publishing      Publishing    `yaml:"publishing"`
	Platform        Workspace     `yaml:"platform"`
	// Workspaces always has at least one entry, and never the platform.
	Workspaces []Workspace `yaml:"workspaces"`
}

// Limits are the hourly budgets of a source.
type Limits struct {
	Budget   `yaml:",inline"`
	Tokens   Budget          `yaml:"tokens"`
	Networks []NetworkBudget `yaml:"networks"`
}

// Budget is how much one source may send in an hour.
type Budget struct {
	SubmissionsPerHour  int `yaml:"submissions_per_hour"`
	ObservationsPerHour int `yaml:"observations_per_hour"`
}

// NetworkBudget replaces the anonymous budget for each address of a network.
type NetworkBudget struct {
	CIDR   netip.Prefix `yaml:"cidr"`
	Budget `yaml:",inline"`
}

// Redact holds the owner's own secret formats.
type Redact struct {
	Patterns []string `yaml:"patterns"`
}

// Discovery shapes the discovery document.
type Discovery struct {
	SchemaVersion string `yaml:"schema_version"`
	Name          string `yaml:"name"`
	Description   string `yaml:"description"`
	Contact       string `yaml:"contact"`
}

// Publishing paces and caps what is written to Slack and GitHub.
type Publishing struct {
	// SlackInterval is the least time between writes to one channel, and GitHubInterval between any two to GitHub.
	SlackInterval       time.Duration `yaml:"slack_interval"`
	GitHubInterval      time.Duration `yaml:"github_interval"`
	GitHubWritesPerHour int           `yaml:"github_writes_per_hour"`
	// The edit intervals are the least time between edits that only change counts.
	SlackEditInterval  time.Duration `yaml:"slack_edit_interval"`
	GitHubEditInterval time.Duration `yaml:"github_edit_interval"`
	// Timeout bounds one call to either service.
	Timeout time.Duration `yaml:"timeout"`
	// Settle is how long a write of unknown outcome is given to show in lists before it is made again.
	Settle time.Duration `yaml:"settle"`

	SourceAlertsPerHour    int `yaml:"source_alerts_per_hour"`
	SourceIssuesPerHour    int `yaml:"source_issues_per_hour"`
	AnonymousIssuesPerHour int `yaml:"anonymous_issues_per_hour"`

	// More than StormAlerts alerts within StormWindow in a channel is a storm, which ends after StormQuiet without one.
	StormAlerts int           `yaml:"storm_alerts"`
	StormWindow time.Duration `yaml:"storm_window"`
	StormQuiet  time.Duration `yaml:"storm_quiet"`

	// GitHubPoll is how often issues are read back for changes that no webhook told of.
	GitHubPoll time.Duration `yaml:"github_poll"`
}

// Workspace is one API owner's domains, defaults, routes and deployments.
type Workspace struct {
	Name    string   `yaml:"name"`
	Domains []string `yaml:"domains"`
	// RequireToken refuses submissions that show no agent token.
	RequireToken bool `yaml:"require_token"`
	// OpenAPI is the path of the API's description, which gives surfaces their templates and owners.
	OpenAPI     string `yaml:"openapi"`
	Targets     `yaml:",inline"`
	Summary     Summary      `yaml:"summary"`
	Routes      []Route      `yaml:"routes"`
	Deployments []Deployment `yaml:"deployments"`
}

// Targets are where problems go and by which rules. A route's replace its workspace's.
type Targets struct {
	Slack   SlackTarget      `yaml:"slack"`
	GitHub  GitHubTarget     `yaml:"github"`
	Alert   domain.AlertRule `yaml:"alert"`
	Issue   domain.IssueRule `yaml:"issue"`
	Preview bool             `yaml:"preview"`
}

// SlackTarget names a channel.
type SlackTarget struct {
	Channel string `yaml:"channel"`
}

// GitHubTarget names a repository and what its new issues carry.
type GitHubTarget struct {
	Repo      string   `yaml:"repo"`
	Labels    []string `yaml:"labels"`
	Assignees []string `yaml:"assignees"`
}

// Summary schedules the morning summary.
type Summary struct {
	// At is a time of day such as "09:00", or "off".
	At       string `yaml:"at"`
	Timezone string `yaml:"timezone"`
}

// Route gives the problems that it matches their team and targets.
type Route struct {
	Name    string `yaml:"name"`
	Match   Match  `yaml:"match"`
	Team    string `yaml:"team"`
	Targets `yaml:",inline"`
}

// Match is the conditions of a route, all of which must hold.
type Match struct {
	Path string `yaml:"path"`
}

// Deployment is an MCP endpoint that Earshot hosts. It has either OpenAPI and Upstream, or MCP.
type Deployment struct {
	Name     string        `yaml:"name"`
	OpenAPI  string        `yaml:"openapi"`
	Upstream string        `yaml:"upstream"`
	MCP      string        `yaml:"mcp"`
	Timeout  time.Duration `yaml:"timeout"`
}

// Live is the configuration now in force. Take one Config from it for each piece of work.
type Live struct {
	current atomic.Pointer[Config]
}

// NewLive starts with the given configuration.
func NewLive(c *Config) *Live {
	l := &Live{}
	l.current.Store(c)
	return l
}

// Get returns the configuration now in force.
func (l *Live) Get() *Config { return l.current.Load() }
