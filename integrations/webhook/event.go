package webhook

import (
	"cmp"
	"time"

	"earshot/integrations/internal/outbound"
	"earshot/internal/domain"
)

// maxText keeps a body under the 20 kB that the specification advises, for text of ordinary characters.
const maxText = 2000

// Event is the body of a request.
type Event struct {
	// ID is the same at every attempt.
	ID        string       `json:"id"`
	Type      domain.Topic `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      Data         `json:"data,omitzero"`
}

// Data says what happened, and how the problem stands at the time of sending.
type Data struct {
	// Actor is the operator who did it, if one did. Detail is in their words or in Earshot's.
	Actor     string           `json:"actor"`
	Detail    string           `json:"detail"`
	Problem   Problem          `json:"problem"`
	Untrusted outbound.Account `json:"untrusted"`
}

// Problem holds nothing that an agent wrote.
type Problem struct {
	ID           string            `json:"id"`
	URL          string            `json:"url"`
	Workspace    string            `json:"workspace"`
	Status       domain.Status     `json:"status"`
	Resolution   domain.Resolution `json:"resolution"`
	MergedInto   string            `json:"merged_into"`
	Critical     bool              `json:"critical"`
	Verified     bool              `json:"verified"`
	Priority     domain.Priority   `json:"priority"`
	Assignee     string            `json:"assignee"`
	Route        string            `json:"route"`
	Team         string            `json:"team"`
	Reports      int64             `json:"reports"`
	Observations int64             `json:"observations"`
	Sources      int64             `json:"sources"`
	FirstSeen    time.Time         `json:"first_seen"`
	LastSeen     time.Time         `json:"last_seen"`
	IssueURL     string            `json:"issue_url"`
}

// Describe gives the data of an event.
func Describe(card domain.Card, what domain.NoticeItem) Data {
	return Data{
		Actor: what.Actor, Detail: domain.HideCapabilities(what.Text), Untrusted: outbound.AccountOf(card, maxText),
		Problem: Problem{
			ID: card.ProblemID, URL: card.URL, Workspace: card.Workspace,
			Status: card.Status, Resolution: card.Resolution, MergedInto: card.MovedTo,
			Critical: card.Criticality > domain.NotCritical, Verified: card.Criticality == domain.CriticalVerified,
			Priority: cmp.Or(card.Priority, domain.PriorityNormal), Assignee: card.Assignee,
			Route: card.Route.Name, Team: card.Route.Team,
			Reports: card.Reports, Observations: card.Observations, Sources: card.Sources,
			FirstSeen: card.FirstSeen, LastSeen: card.LastSeen, IssueURL: card.IssueURL,
		},
	}
}
