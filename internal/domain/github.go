package domain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// GitHub's limits on an issue.
const (
	MaxAssignees  = 10
	MaxLabelChars = 50
)

// GitHubChange names something that happened on GitHub.
type GitHubChange string

// The changes that Earshot acts on.
const (
	IssueClosed   GitHubChange = "closed"
	IssueReopened GitHubChange = "reopened"
	IssueDeleted  GitHubChange = "deleted"
	// IssueEdited may be a new title or other assignees.
	IssueEdited GitHubChange = "edited"
	// IssueMoved is a transfer of the issue, or a new name for its repository.
	IssueMoved GitHubChange = "moved"
	// EvidenceAsked is a comment with the evidence command.
	EvidenceAsked GitHubChange = "evidence"
	Released      GitHubChange = "released"
)

// GitHubEvent is a change as a webhook or a poll told of it.
type GitHubEvent struct {
	// Key is the same each time that the same event is told of.
	Key    string       `json:"key"`
	Change GitHubChange `json:"change"`
	Repo   string       `json:"repo"`
	Number int          `json:"number,omitempty"`
	// Marker is the one in the issue's body, if any. Anyone can copy a marker, so it is only a hint.
	Marker string `json:"marker,omitempty"`
	// At is by GitHub's clock, which counts whole seconds.
	At time.Time `json:"at"`
	// Actor is a login, or empty when GitHub did not say.
	Actor string `json:"actor,omitempty"`

	Reason  string        `json:"reason,omitempty"`
	Message string        `json:"message,omitempty"`
	Fields  IssueFields   `json:"fields,omitzero"`
	To      IssuePlace    `json:"to,omitzero"`
	Release GitHubRelease `json:"release,omitzero"`
}

// IssueFields are the parts of an issue that a problem follows.
type IssueFields struct {
	// Title may be an agent's text, so it is never stored.
	Title     string `json:"-"`
	TitleHash string `json:"title_hash"`
	// WrittenTitleHash is that of the title that Earshot last wrote. It is empty if a person removed Earshot's markers.
	WrittenTitleHash string   `json:"written_title_hash,omitempty"`
	Assignees        []string `json:"assignees,omitempty"`
}

// IssueSync is what a problem and its issue last agreed on. The side that differs from it is the one that changed.
type IssueSync struct {
	// Issue is the issue's URL. What was agreed with another issue counts for nothing.
	Issue string `json:"issue"`
	// Title is the hash of the title that a person gave the issue, until Earshot writes another.
	Title string `json:"title,omitempty"`
	// Assignee is the problem's, and Logins are the issue's assignees.
	Assignee string   `json:"assignee,omitempty"`
	Logins   []string `json:"logins,omitempty"`
}

// Retitled reports whether a person has changed the issue's title since.
func (s IssueSync) Retitled(seen IssueFields) bool {
	return seen.WrittenTitleHash != "" && seen.TitleHash != cmp.Or(s.Title, seen.WrittenTitleHash)
}

// Reassigned reports whether the issue has gained or lost an assignee since.
func (s IssueSync) Reassigned(seen IssueFields) bool {
	return slices.ContainsFunc(seen.Assignees, func(login string) bool { return !s.Lists(login) }) ||
		slices.ContainsFunc(s.Logins, func(login string) bool { return !HasLogin(seen.Assignees, login) })
}

// Lists reports whether the login was one of the issue's assignees.
func (s IssueSync) Lists(login string) bool { return HasLogin(s.Logins, login) }

// HasLogin compares as GitHub does, without regard to case.
func HasLogin(logins []string, login string) bool {
	return slices.ContainsFunc(logins, func(l string) bool { return strings.EqualFold(strings.TrimPrefix(l, "@"), login) })
}

// IssuePlace is where an issue lives.
type IssuePlace struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// GitHubRelease is a successful deployment or a full release. Its environment is empty for the latter.
type GitHubRelease struct {
	Version     string `json:"version"`
	Commit      string `json:"commit,omitempty"`
	Environment string `json:"environment,omitempty"`
}

// IssueNumber reads the number that a delivery keeps as its ref. It is 0 while there is no issue.
func IssueNumber(ref string) int {
	n, _ := strconv.Atoi(ref)
	return n
}
