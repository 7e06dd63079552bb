package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/store"
)

const (
	maxBriefAccounts = 6
	maxBriefEvidence = 6
	maxBriefNotes    = 20
)

func withRequestIDs(ids, more []string) []string {
	for _, id := range more {
		if len(ids) < maxRequestIDs && !slices.ContainsFunc(ids, func(listed string) bool { return callid.Key(listed) == callid.Key(id) }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Brief gathers a problem's card, and adds more accounts and evidence, who is affected, and the team's notes.
func Brief(ctx context.Context, q *store.Queries, p *store.Problem) (brief domain.Brief, err error) {
	if brief.Card, err = Card(ctx, q, p); err != nil {
		return brief, err
	}
	reports, err := q.ListStrongestReports(ctx, p.ID, p.BestID)
	if err != nil {
		return brief, fmt.Errorf("read the strongest reports: %w", err)
	}
	addReports(&brief, reports)

	sources, err := q.ListNamedSources(ctx, p.ID, domain.MaxBriefSources)
	if err != nil {
		return brief, fmt.Errorf("read who is affected: %w", err)
	}
	for _, source := range sources {
		if customer, ok := source.Customer(); ok {
			brief.Customers = append(brief.Customers, customer)
		} else {
			brief.Tokens = append(brief.Tokens, strings.TrimPrefix(string(source), "token:"))
		}
	}
	notes, err := q.ListNotes(ctx, p.ID, maxBriefNotes)
	if err != nil {
		return brief, fmt.Errorf("read notes: %w", err)
	}
	for _, note := range slices.Backward(notes) {
		brief.Notes = append(brief.Notes, domain.Note{At: note.At, Author: note.Actor, Text: note.Detail})
	}
	return brief, nil
}

// addReports takes from reports, strongest first, the accounts and the evidence that say something new.
// The card's further accounts give up their abridged evidence, which competes here at full length.
func addReports(brief *domain.Brief, reports []domain.Submission) {
	reports = slices.Concat(reports, brief.Further)
	shown := brief.Report
	shown.Evidence = nil
	accounts := wordsOf(shown)
	evidence := wordsOf(domain.Submission{Evidence: slices.Concat(brief.Report.Evidence, brief.Attachments)})
	brief.Further = nil
	for _, report := range reports {
		// Reports that were triaged before request ids were stored have them only in their text.
		brief.RequestIDs = withRequestIDs(brief.RequestIDs, report.RequestIDs())
		for _, e := range report.Evidence {
			if len(brief.Evidence) < maxBriefEvidence && addsTo(evidence, domain.Submission{Summary: e.Content}) {
				brief.Evidence = append(brief.Evidence, e)
			}
		}
		report.Evidence = nil
		if len(brief.Further) < maxBriefAccounts && addsTo(accounts, report) {
			brief.Further = append(brief.Further, report)
		}
	}
}
