package publish

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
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
		Accepted: p.AcceptedAt != nil && p.AcceptedReport == p.BestID,
	}
	if p.BestID == "" {
		return card, showObservation(ctx, q, p, &card)
	}
	best, err := q.GetReportRow(ctx, p.BestID)
	if err != nil {
		return card, fmt.Errorf("read best report: %w", err)
	}
	card.Report, card.Gateway = best.Body, best.Gateway
	if p.Criticality == domain.CriticalVerified && best.Criticality != domain.CriticalVerified {
		if card.Gateway, err = q.FirstVerifiedCall(ctx, &p.ID); err != nil && !store.IsNotFound(err) {
			return card, fmt.Errorf("read the gateway's record: %w", err)
		}
	}
	others, err := q.ListAttachedReports(ctx, &p.ID, p.BestID)
	if err != nil {
		return card, fmt.Errorf("read attachments: %w", err)
	}
	for _, other := range others {
		for _, evidence := range other.Evidence {
			if evidence.IsAttachment() {
				card.Attachments = append(card.Attachments, evidence)
			}
		}
	}
	return card, nil
}

func showObservation(ctx context.Context, q *store.Queries, p *store.Problem, card *domain.Card) error {
	observation, err := q.AnyObservation(ctx, &p.ID)
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("read an observation: %w", err)
	}
	card.Report, card.Gateway = observation.Body, observation.Gateway
	card.Report.Title, card.Report.Category = p.Title, p.Category
	if card.Report.Surface == "" {
		card.Report.Surface = p.Operation
	}
	if p.Title == domain.ErasedTitle {
		*card = Withhold(*card, "Its reports were erased on request.")
	}
	return nil
}

// Withhold returns the card with a reason in place of all agents' text.
func Withhold(card domain.Card, why string) domain.Card {
	card.Report, card.Attachments, card.Agents, card.Operation, card.Gateway = domain.Submission{}, nil, nil, "", nil
	card.Withheld = why
	return card
}

// ForPublic narrows a card to the text that an operator had before them when they accepted the problem.
func ForPublic(ctx context.Context, q *store.Queries, p *store.Problem, card domain.Card) (domain.Card, error) {
	card = Withhold(card, "This repository is public, and no operator has accepted the agent's text.")
	accepted, err := q.GetReportRow(ctx, p.AcceptedReport)
	if err != nil && !store.IsNotFound(err) {
		return card, fmt.Errorf("read accepted report: %w", err)
	}
	if accepted.ID == "" || p.AcceptedAt == nil || accepted.RejectedAt != nil {
		return card, nil
	}
	card.Withheld, card.Report, card.Operation, card.Score = "", accepted.Body, accepted.Operation, accepted.Score
	card.Agents, card.Gateway = []string{accepted.Agent}, accepted.Gateway
	card.Report.Evidence = slices.DeleteFunc(card.Report.Evidence, func(e domain.Evidence) bool { return e.AttachedAt.After(*p.AcceptedAt) })
	return card, nil
}

// Gist returns the card without what every duplicate changes, to tell news from mere counts.
func Gist(card domain.Card) domain.Card {
	card.Reports, card.Observations, card.Sources, card.Agents = 0, 0, 0, nil
	card.FirstSeen, card.LastSeen = time.Time{}, time.Time{}
	return card
}
