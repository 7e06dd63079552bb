package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// How much a language model is shown. Lengths are in characters.
const (
	maxCandidates    = 8
	longestReport    = 3000
	longestCandidate = 1000
	longestOperation = 200
)

// candidate is a problem that a report may belong to.
type candidate = store.ListCandidatesRow

// candidatesOf reads the first few of some problems, in the order given. It leaves out any of another workspace.
func (p *Pipeline) candidatesOf(ctx context.Context, it *item, ids []string) ([]candidate, error) {
	rows, err := p.db.ListCandidates(ctx, ids, it.pool.Origin, it.pool.Workspace)
	if err != nil {
		return nil, fmt.Errorf("read the nearest problems: %w", err)
	}
	slices.SortFunc(rows, func(a, b candidate) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return rows[:min(len(rows), maxCandidates)], nil
}

func keyOf(position int) string { return string(rune('A' + position)) }

func (p *Pipeline) question(
	ctx context.Context, r *store.Report, it *item, candidates []candidate,
) (domain.Question, error) {
	var ids []string
	for _, c := range candidates {
		ids = append(ids, c.ReportIds...)
	}
	rows, err := p.db.ListReportBodies(ctx, ids)
	if err != nil {
		return domain.Question{}, fmt.Errorf("read the nearest problems' reports: %w", err)
	}
	question := domain.Question{
		Report:     p.excerpt(it.operation, r.Body, longestReport),
		Candidates: make([]domain.Candidate, len(candidates)),
	}
	for i, c := range candidates {
		var reports []domain.Excerpt
		for _, row := range rows {
			if slices.Contains(c.ReportIds, row.ID) {
				reports = append(reports, p.excerpt(row.Operation, row.Body, longestCandidate))
			}
		}
		if reports == nil {
			// Its reports have expired, or it has only observations.
			reports = append(reports, p.excerpt(c.Operation, domain.Submission{Title: c.Title}, longestCandidate))
		}
		question.Candidates[i] = domain.Candidate{Key: keyOf(i), Reports: reports}
	}
	return question, nil
}

// excerpt redacts again, since a report may have been stored before a pattern was added.
func (p *Pipeline) excerpt(operation string, body domain.Submission, longest int) domain.Excerpt {
	parts := []string{body.Title, body.Summary, body.Hypothesis}
	if body.Tool != nil {
		parts = []string{"Expected: " + domain.Shorten(body.Tool.Expected, longest/2), "Actual: " + body.Tool.Actual}
	}
	for _, evidence := range body.AsFiled().Evidence {
		if evidence.Type != domain.EvidenceScreenshot {
			parts = append(parts, "Evidence: "+domain.Shorten(evidence.Content, 2*longest))
		}
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
	redactor := p.cfg.Get().Redact.Redactor()
	clean := func(text string) string { return domain.SpellHidden(redactor.Text(text)) }
	return domain.Excerpt{
		Operation: domain.Shorten(clean(cmp.Or(operation, body.Surface)), longestOperation),
		Text:      domain.Shorten(clean(domain.Shorten(text, 2*longest)), longest),
	}
}
