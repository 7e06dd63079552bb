package domain

import (
	"strconv"
	"time"
)

// GitHubChange names something that happened on GitHub.
type GitHubChange string

// The changes that Earshot acts on.
const (
	IssueClosed   GitHubChange = "closed"
	IssueReopened GitHubChange = "reopened"
	IssueDeleted  GitHubChange = "deleted"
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
	To      IssuePlace    `json:"to,omitzero"`
	Release GitHubRelease `json:"release,omitzero"`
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
