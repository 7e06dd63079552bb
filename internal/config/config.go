// Package config reads and checks Earshot's settings: the environment, and the YAML file that can be reloaded.
package config

import (
	"cmp"
	"net/netip"
	"time"

	"earshot/internal/redact"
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
	OIDC           OIDC           `yaml:"oidc"`
	// EvidenceTimeout is how long a request for evidence stays open.
	EvidenceTimeout time.Duration `yaml:"evidence_timeout"`
	Publishing      Publishing    `yaml:"publishing"`
	LanguageModel   LanguageModel `yaml:"language_model"`
	Platform        Workspace     `yaml:"platform"`
	// Workspaces always has at least one entry, and never the platform.
	Workspaces []Workspace `yaml:"workspaces"`
	// RetiredWorkspaces may leave the file although they have stored data.
	RetiredWorkspaces []string `yaml:"retired_workspaces"`

	warnings  []string
	variables []string
	files     stamps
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
	// These two are 0 unless the file sets them. Megabytes and Calls give the values in force.
	MegabytesPerDay int `yaml:"megabytes_per_day"`
	CallsPerHour    int `yaml:"calls_per_hour"`
}

// Megabytes is how much a source's submissions may make Earshot store in a day. Unless it is set, it grows
// with whichever hourly budget was raised most.
func (b Budget) Megabytes() int {
	const usual = 70
	return cmp.Or(b.MegabytesPerDay, max(usual, usual*b.SubmissionsPerHour/100, usual*b.ObservationsPerHour/300))
}

// Calls is how many of a source's failed gateway calls, and how many of its others, are recorded singly in an hour.
func (b Budget) Calls() int { return cmp.Or(b.CallsPerHour, b.ObservationsPerHour) }

// NetworkBudget replaces the anonymous budget for each address of a network.
type NetworkBudget struct {
	CIDR   netip.Prefix `yaml:"cidr"`
	Budget `yaml:",inline"`
}

// LanguageModel bounds the calls to a language model in a day, which starts at midnight UTC.
type LanguageModel struct {
	// CallsPerDay is for each workspace, and SourceCallsPerDay for each source there that shows no token.
	CallsPerDay       int `yaml:"calls_per_day"`
	SourceCallsPerDay int `yaml:"source_calls_per_day"`
}

// Redact holds the owner's own secret formats.
type Redact struct {
	Patterns []string `yaml:"patterns"`
}

// Redactor returns the redactor for these patterns. It panics on one that does not compile, which loading refuses.
func (r Redact) Redactor() *redact.Redactor {
	redactor, err := redact.For(r.Patterns)
	if err != nil {
		panic(err)
	}
	return redactor
}

// Discovery shapes the discovery document.
type Discovery struct {
	SchemaVersion string `yaml:"schema_version"`
	Name          string `yaml:"name"`
	Description   string `yaml:"description"`
	Contact       string `yaml:"contact"`
}

// Publishing paces and caps what is written to destinations.
type Publishing struct {
	// SlackInterval is the least time between writes to one channel, and GitHubInterval between any two to GitHub.
	SlackInterval       time.Duration `yaml:"slack_interval"`
	GitHubInterval      time.Duration `yaml:"github_interval"`
	GitHubWritesPerHour int           `yaml:"github_writes_per_hour"`
	// The edit intervals are the least time between edits that only change counts.
	SlackEditInterval  time.Duration `yaml:"slack_edit_interval"`
	GitHubEditInterval time.Duration `yaml:"github_edit_interval"`
	// Timeout bounds one call to a destination.
	Timeout time.Duration `yaml:"timeout"`
	// Settle is how long a write of unknown outcome is given to show in lists before it is made again.
	Settle time.Duration `yaml:"settle"`

	SourceAlertsPerHour    int `yaml:"source_alerts_per_hour"`
	SourceIssuesPerHour    int `yaml:"source_issues_per_hour"`
	SourceEditsPerHour     int `yaml:"source_edits_per_hour"`
	AnonymousIssuesPerHour int `yaml:"anonymous_issues_per_hour"`
	// PagesPerHour is for each PagerDuty service.
	PagesPerHour int `yaml:"pages_per_hour"`

	// More than StormAlerts alerts within StormWindow in a channel is a storm, which ends after StormQuiet without one.
	StormAlerts int           `yaml:"storm_alerts"`
	StormWindow time.Duration `yaml:"storm_window"`
	StormQuiet  time.Duration `yaml:"storm_quiet"`

	// GitHubPoll is how often issues are read back for changes that no webhook told of.
	GitHubPoll time.Duration `yaml:"github_poll"`
}
