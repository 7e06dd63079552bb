package pagerduty

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	events "github.com/PagerDuty/go-pagerduty"

	"earshot/integrations/internal/outbound"
	"earshot/internal/domain"
)

// A summary may have 1,024 characters, but it is read aloud and sent by SMS.
const maxTitle, maxText = 200, 2000

// Page is what a trigger says.
type Page struct {
	DedupKey string           `json:"dedup_key"`
	URL      string           `json:"client_url"`
	Payload  events.V2Payload `json:"payload"`
}

type details struct {
	Why       string           `json:"why"`
	Route     string           `json:"route,omitempty"`
	Reports   int64            `json:"reports"`
	Sources   int64            `json:"sources"`
	Untrusted outbound.Account `json:"untrusted"`
}

// Render words the page for a problem. Why says in Earshot's words what caused it.
func Render(card domain.Card, why string, at time.Time) Page {
	account := outbound.AccountOf(card, maxText)
	title := strings.FieldsFunc(cmp.Or(account.Title, account.Operation, card.ProblemID), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	})
	return Page{DedupKey: card.ProblemID, URL: card.URL, Payload: events.V2Payload{
		Summary: "Agents report: " + domain.Shorten(strings.Join(title, " "), maxTitle),
		Source:  card.Workspace, Severity: "critical", Timestamp: at.UTC().Format(time.RFC3339),
		Group: card.Route.Team, Class: card.Criticality.Basis(),
		Details: details{
			Why: why, Route: card.Route.Name, Reports: card.Reports, Sources: card.Sources, Untrusted: account,
		},
	}}
}
