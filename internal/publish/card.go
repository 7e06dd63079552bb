package publish

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

// Marker derives the tag by which a message, issue or notice is found again.
func Marker(db *store.DB, name string) string {
	const bytes = 12
	return hex.EncodeToString(db.Sign("marker", []byte(name))[:bytes])
}

// ProblemURL is the problem's page.
func ProblemURL(publicURL, id string) string { return publicURL + "/problems/" + id }

// Card gathers what a private destination shows of a problem. The caller adds its links and marker.
func Card(ctx context.Context, q *store.Queries, p *store.Problem) (domain.Card, error) {
	card := domain.Card{
		ProblemID: p.ID, Workspace: p.Workspace, Status: p.Status, Resolution: p.Resolution,
		Criticality: p.Criticality, CriticalReason: p.CriticalReason, Snooze: p.Snooze, MovedTo: p.MergedInto,
		LastAction: p.LastAction, Workaround: p.Workaround, FixedIn: p.FixedIn, Score: p.Score, Operation: p.Operation,
		Reports: p.ReportCount, Observations: p.ObservationCount, Sources: p.SourceCount, Agents: p.Agents,
		FirstSeen: p.FirstSeen.UTC(), LastSeen: p.LastSeen.UTC(), Route: p.Route, Suspect: p.Suspect,
		Assignee: p.Assignee, Priority: p.PriorityInForce(),
		Accepted: p.AcceptedAt != nil && p.AcceptedReport == p.Shown(),
		Version:  version.Of(p).Showing(version.View{Extent: domain.ExtentExcerpt}).String(),
	}
	if p.TitleEdited {
		card.EditedTitle = p.Title
	}
	if p.BestID == "" {
		return card, showObservation(ctx, q, p, &card)
	}
	shown, err := q.GetReportRow(ctx, p.Shown())
	if err != nil {
		return card, fmt.Errorf("read the shown report: %w", err)
	}
	card.Report, card.Gateway, card.Score = shown.Body, shown.Gateway, shown.Score
	if !p.TitleEdited {
		card.Report.Title = p.Title
	}
	if p.Criticality == domain.CriticalVerified && shown.Criticality != domain.CriticalVerified {
		if card.Gateway, err = q.FirstVerifiedCall(ctx, p.ID); err != nil && !store.IsNotFound(err) {
			return card, fmt.Errorf("read the gateway's record: %w", err)
		}
	}
	if card.Further, err = furtherAccounts(ctx, q, p, &shown); err != nil {
		return card, err
	}
	if card.RequestIDs, err = requestIDs(ctx, q, p.ID); err != nil {
		return card, err
	}
	err = addAttachments(ctx, q, &card, shown.ID)
	return card, err
}

func showObservation(ctx context.Context, q *store.Queries, p *store.Problem, card *domain.Card) error {
	observation, err := q.AnyObservation(ctx, p.ID)
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("read an observation: %w", err)
	}
	card.Report, card.Gateway = observation.Body, observation.Gateway
	card.Report.Title, card.Report.Category = p.Title, p.Category
	if p.TitleEdited {
		card.Report.Title = observation.Body.Headline()
	}
	card.Report.Surface = cmp.Or(card.Report.Surface, p.Operation)
	if p.Title == domain.ErasedTitle {
		*card = Withhold(*card, "Its reports were erased on request.")
	}
	return nil
}

// Withhold returns the card with a reason in place of all agents' text.
func Withhold(card domain.Card, why string) domain.Card {
	card.Report, card.Attachments, card.Agents, card.Operation, card.Gateway = domain.Submission{}, nil, nil, "", nil
	card.Further, card.RequestIDs, card.EditedTitle, card.Withheld = nil, nil, "", why
	return card
}

// Outline returns the card without what any agent can change unasked: counts, further accounts, ids and attachments.
// A change of the outline is news, and worth a prompt edit. Any other change waits for the periodic one.
func Outline(card domain.Card) domain.Card {
	card.Reports, card.Observations, card.Sources, card.Agents = 0, 0, 0, nil
	card.FirstSeen, card.LastSeen = time.Time{}, time.Time{}
	card.Further, card.RequestIDs, card.Score = nil, nil, 0
	card.Report.Evidence = slices.DeleteFunc(slices.Clone(card.Report.Evidence), domain.Evidence.IsUnasked)
	card.Attachments = slices.DeleteFunc(slices.Clone(card.Attachments), domain.Evidence.IsUnasked)
	return card
}
