package config

import (
	"cmp"
	"strings"

	"earshot/internal/domain"
)

// Workspace is one API owner's domains, defaults, routes and deployments.
type Workspace struct {
	Name    string   `yaml:"name"`
	Domains []string `yaml:"domains"`
	// RequireToken refuses submissions that show no agent token.
	RequireToken bool `yaml:"require_token"`
	// OpenAPI is the path of the API's description, which gives surfaces their templates and owners.
	OpenAPI     string `yaml:"openapi"`
	Targets     `yaml:",inline"`
	Summary     Summary       `yaml:"summary"`
	Traces      Traces        `yaml:"traces"`
	Steps       []domain.Step `yaml:"steps"`
	Webhooks    []Webhook     `yaml:"webhooks"`
	Routes      []Route       `yaml:"routes"`
	SourcePaths []SourcePath  `yaml:"source_paths"`
	Teams       []Team        `yaml:"teams"`
	Deployments []Deployment  `yaml:"deployments"`

	catalog catalog
}

// Targets are where problems go and by which rules. A route's replace its workspace's.
type Targets struct {
	Slack     SlackTarget      `yaml:"slack"`
	GitHub    GitHubTarget     `yaml:"github"`
	PagerDuty PagerDutyTarget  `yaml:"pagerduty"`
	Alert     domain.AlertRule `yaml:"alert"`
	Issue     domain.IssueRule `yaml:"issue"`
	Preview   bool             `yaml:"preview"`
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
	Name     string          `yaml:"name"`
	Match    Match           `yaml:"match"`
	Team     string          `yaml:"team"`
	Priority domain.Priority `yaml:"priority"`
	Targets  `yaml:",inline"`

	// written tells a "false" or "0" in the file from a key that was left out.
	written func(key string) bool
}

// SourcePath says which files and folders of the repository are behind some surfaces.
type SourcePath struct {
	Match Match    `yaml:"match"`
	Paths []string `yaml:"paths"`
}

// Team gives a channel to an owner that a route, CODEOWNERS or x-owner names.
type Team struct {
	Name  string      `yaml:"name"`
	Slack SlackTarget `yaml:"slack"`
}

// TargetsOf returns a route's targets, with the workspace's in place of each key that the route leaves out.
func (w *Workspace) TargetsOf(r *Route) Targets {
	t := r.Targets
	t.Slack.Channel = cmp.Or(t.Slack.Channel, w.Slack.Channel)
	t.GitHub.Repo = cmp.Or(t.GitHub.Repo, w.GitHub.Repo)
	if t.GitHub.Labels == nil {
		t.GitHub.Labels = w.GitHub.Labels
	}
	if t.GitHub.Assignees == nil {
		t.GitHub.Assignees = w.GitHub.Assignees
	}
	inherit(r, "preview", &t.Preview, w.Preview)
	inherit(r, "pagerduty.routing_key", &t.PagerDuty.RoutingKey, w.PagerDuty.RoutingKey)
	inherit(r, "pagerduty.min_sources", &t.PagerDuty.MinSources, w.PagerDuty.MinSources)
	inherit(r, "alert.when", &t.Alert.When, w.Alert.When)
	inherit(r, "alert.min_sources", &t.Alert.MinSources, w.Alert.MinSources)
	inherit(r, "alert.verified_only", &t.Alert.VerifiedOnly, w.Alert.VerifiedOnly)
	inherit(r, "alert.mention", &t.Alert.Mention, w.Alert.Mention)
	inherit(r, "alert.remind_after", &t.Alert.RemindAfter, w.Alert.RemindAfter)
	inherit(r, "alert.daily_cap", &t.Alert.DailyCap, w.Alert.DailyCap)
	inherit(r, "issue.when", &t.Issue.When, w.Issue.When)
	inherit(r, "issue.min_score", &t.Issue.MinScore, w.Issue.MinScore)
	inherit(r, "issue.min_sources", &t.Issue.MinSources, w.Issue.MinSources)
	inherit(r, "issue.daily_cap", &t.Issue.DailyCap, w.Issue.DailyCap)
	// Permission to publish unread text in one repository does not extend to another.
	if strings.EqualFold(t.GitHub.Repo, w.GitHub.Repo) {
		inherit(r, "issue.public_text", &t.Issue.PublicText, w.Issue.PublicText)
	}
	return t
}

func inherit[T comparable](r *Route, key string, value *T, fallback T) {
	if r.written == nil || !r.written(key) {
		*value = cmp.Or(*value, fallback)
	}
}

// ChannelOf returns the channel of a team, or "". "payments" also names "@acme/payments".
func (w *Workspace) ChannelOf(team string) string {
	team = strings.TrimPrefix(team, "@")
	_, short, _ := strings.Cut(team, "/")
	channel := ""
	for _, t := range w.Teams {
		name := strings.TrimPrefix(t.Name, "@")
		if strings.EqualFold(name, team) {
			return t.Slack.Channel
		}
		if _, slug, ok := strings.Cut(name, "/"); strings.EqualFold(name, short) || ok && strings.EqualFold(slug, team) {
			channel = cmp.Or(channel, t.Slack.Channel)
		}
	}
	return channel
}

// Channels returns every Slack channel that the workspace's problems can go to, without repeats.
func (w *Workspace) Channels() []string {
	channels := []string{w.Slack.Channel}
	for i := range w.Routes {
		channels = append(channels, w.Routes[i].Slack.Channel)
	}
	for _, team := range w.Teams {
		channels = append(channels, team.Slack.Channel)
	}
	return distinct(channels)
}

// Repos returns every repository that the workspace's problems can go to, without repeats.
func (w *Workspace) Repos() []string {
	repos := []string{w.GitHub.Repo}
	for i := range w.Routes {
		repos = append(repos, w.Routes[i].GitHub.Repo)
	}
	return distinct(repos)
}

// distinct drops empty values and repeats, and keeps the order.
func distinct(values []string) []string {
	seen := map[string]bool{"": true}
	kept := values[:0]
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
