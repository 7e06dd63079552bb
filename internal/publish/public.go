package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// AllowsUnreadText reports whether a route lets a public repository show text that no operator has accepted.
// That permission covers only the repository that it names.
func AllowsUnreadText(route domain.Route, repo string) bool {
	return route.Issue.PublicText && strings.EqualFold(route.Repo, repo)
}

// ForPublic narrows a card to the text that an operator had on their screen when they accepted the problem.
func ForPublic(ctx context.Context, q *store.Queries, p *store.Problem, card domain.Card) (domain.Card, error) {
	card = Withhold(card, "This repository is public, and no operator has accepted the agent's text.")
	if p.TitleEdited && !p.TitleUnread {
		card.EditedTitle = p.Title
	}
	accepted, err := q.GetReportRow(ctx, p.AcceptedReport)
	if err != nil && !store.IsNotFound(err) {
		return card, fmt.Errorf("read accepted report: %w", err)
	}
	if accepted.ID == "" || p.AcceptedAt == nil || accepted.RejectedAt != nil || p.AcceptedExtent == domain.ExtentNone {
		return card, nil
	}
	card.Withheld, card.Report, card.Score = "", accepted.Body.Within(p.AcceptedExtent), accepted.Score
	// A problem's screens show its own title and operation, which may have come from an operator or another submission.
	if !p.AcceptedTitle {
		card.Report.Title = ""
	}
	if accepted.Operation == p.Operation {
		card.Operation = domain.ClipOperation(p.Operation)
	}
	if p.AcceptedExtent < domain.ExtentFull {
		return card, nil
	}
	card.Agents = []string{accepted.Agent}
	// Once another report is verified, screens show that one's call instead.
	if p.Criticality != domain.CriticalVerified || accepted.Criticality == domain.CriticalVerified {
		card.Gateway = accepted.Gateway
	}
	for _, e := range accepted.Body.Evidence[:min(len(accepted.Body.Evidence), int(p.AcceptedEvidence))] {
		e.Wanted = true
		card.Report.Evidence = append(card.Report.Evidence, e)
	}
	return card, nil
}

// DigestForPublic keeps only the titles that their problems' own routes would publish, unread, in that repository.
func DigestForPublic(digest domain.Digest, repo string) domain.Digest {
	digest.Sections = slices.Clone(digest.Sections)
	for i := range digest.Sections {
		lines := slices.Clone(digest.Sections[i].Lines)
		for j, line := range lines {
			opensUnasked := !line.Route.Preview && line.Route.Issue.WithDefaults().When == domain.IssueAuto
			if !AllowsUnreadText(line.Route, repo) || !opensUnasked || line.Reports == 0 {
				lines[j].Title = ""
			}
		}
		digest.Sections[i].Lines = lines
	}
	return digest
}

// KeepsIssueText reports whether an issue's text must be left as it is, because retention has deleted its source.
func KeepsIssueText(p *store.Problem, card *domain.Card) bool {
	return p.TextExpired() || p.ExpiredReports > 0 && p.AcceptedAt != nil && card.Withheld != ""
}
