package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// ErasedTitle stands for the title of a problem whose text was erased.
const ErasedTitle = "Erased on request"

// Status is an operator's view of a report or problem.
type Status string

// The statuses.
const (
	StatusOpen     Status = "open"
	StatusReviewed Status = "reviewed"
	StatusResolved Status = "resolved"
)

// Statuses lists every status.
var Statuses = []Status{StatusOpen, StatusReviewed, StatusResolved}

// Resolution says how a problem was resolved. It is empty while the problem is not.
type Resolution string

// The resolutions.
const (
	ResolutionFixed    Resolution = "fixed"
	ResolutionIgnored  Resolution = "ignored"
	ResolutionRejected Resolution = "rejected"
	ResolutionMerged   Resolution = "merged"
)

// Snooze keeps a problem quiet until the first of its conditions is met.
type Snooze struct {
	Until time.Time `json:"until,omitzero"`
	// UntilCount is a total of reports and observations; 0 means no such condition.
	UntilCount int64 `json:"until_count,omitempty"`
	UntilSpike bool  `json:"until_spike,omitempty"`
}

// Rate is a problem's rate of arrivals, as two counts that decay at different speeds.
type Rate struct {
	Recent   float64   `json:"recent"`
	Baseline float64   `json:"baseline"`
	At       time.Time `json:"at"`
	Spiking  bool      `json:"spiking,omitempty"`
}

// Route is where a problem goes and by which rules, with the workspace's defaults filled in.
type Route struct {
	// Name is the configured route that matched, or empty.
	Name     string   `json:"name,omitempty"`
	Reason   string   `json:"reason"`
	Team     string   `json:"team,omitempty"`
	Priority Priority `json:"priority,omitempty"`
	// Owners are users and teams as CODEOWNERS spells them.
	Owners []string `json:"owners,omitempty"`
	// Paths are the repository's files and folders that the problem points at.
	Paths     []string `json:"paths,omitempty"`
	Channel   string   `json:"channel,omitempty"`
	Repo      string   `json:"repo,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
	// Preview stores what would be sent and sends nothing.
	Preview bool      `json:"preview,omitempty"`
	Alert   AlertRule `json:"alert"`
	Issue   IssueRule `json:"issue"`
	Page    PageRule  `json:"page,omitzero"`
}

// PageRule says whom a critical problem pages.
type PageRule struct {
	// Service stands for a routing key, which is a secret. It is empty if nobody is paged.
	Service string `json:"service"`
	// MinSources is how many anonymous sources must call a problem critical. 0 means the default.
	MinSources int `json:"min_sources,omitempty"`
}

// AlertWhen says which problems alert.
type AlertWhen string

// The alert rules. The empty value is AlertCritical.
const (
	AlertAlways   AlertWhen = "always"
	AlertCritical AlertWhen = "critical"
	AlertNever    AlertWhen = "never"
)

// AlertWhens lists every alert rule.
var AlertWhens = []AlertWhen{AlertAlways, AlertCritical, AlertNever}

// AlertRule decides which problems alert.
type AlertRule struct {
	When         AlertWhen `json:"when,omitempty" yaml:"when"`
	MinSources   int       `json:"min_sources,omitempty" yaml:"min_sources"`
	VerifiedOnly bool      `json:"verified_only,omitempty" yaml:"verified_only"`
	// Mention is "here", "channel", or a Slack user or group id.
	Mention string `json:"mention,omitempty" yaml:"mention"`
	// RemindAfter is how long a verified failure may go untouched before its one reminder. 0 means never.
	RemindAfter time.Duration `json:"remind_after,omitempty" yaml:"remind_after"`
	// DailyCap of 0 means no cap.
	DailyCap int `json:"daily_cap,omitempty" yaml:"daily_cap"`
}

// IssueWhen says which problems get an issue.
type IssueWhen string

// The issue rules. The empty value is IssueAuto.
const (
	IssueAuto     IssueWhen = "auto"
	IssueAccepted IssueWhen = "accepted"
	IssueNever    IssueWhen = "never"
)

// IssueRule decides which problems get an issue. Zero values mean the defaults.
type IssueRule struct {
	When       IssueWhen `json:"when,omitempty" yaml:"when"`
	MinScore   float64   `json:"min_score,omitempty" yaml:"min_score"`
	MinSources int       `json:"min_sources,omitempty" yaml:"min_sources"`
	DailyCap   int       `json:"daily_cap,omitempty" yaml:"daily_cap"`
	// PublicText lets a public repository show text that no operator has accepted.
	PublicText bool `json:"public_text,omitempty" yaml:"public_text"`
}

// SeveralSources is how many anonymous sources together carry the weight of a token.
const SeveralSources = 3

// WithDefaults fills in what the rule leaves unsaid.
func (r IssueRule) WithDefaults() IssueRule {
	r.When, r.MinScore, r.MinSources = cmp.Or(r.When, IssueAuto), cmp.Or(r.MinScore, ActionableScore), cmp.Or(r.MinSources, SeveralSources)
	return r
}

// Suspect is the release just before a problem appeared or came back, and its commits that touched the problem's paths.
type Suspect struct {
	Version    string    `json:"version"`
	Commit     string    `json:"commit,omitempty"`
	ReleasedAt time.Time `json:"released_at"`
	Commits    []Commit  `json:"commits,omitempty"`
}

// Commit is one change in a repository.
type Commit struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
	URL     string `json:"url,omitempty"`
}

// TeamAndOwners names each once, the team first.
func (r Route) TeamAndOwners() []string {
	others := slices.DeleteFunc(slices.Clone(r.Owners), func(owner string) bool { return strings.EqualFold(owner, r.Team) })
	if r.Team == "" {
		return others
	}
	return append([]string{r.Team}, others...)
}
