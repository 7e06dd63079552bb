package publish

import (
	"context"
	"fmt"
	"net/url"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	stormLines   = 200
	summaryLines = 8
)

// Digest gathers what a storm's digest, a morning summary or a warning shows.
func Digest(ctx context.Context, q *store.Queries, b *store.Digest, publicURL string) (domain.Digest, error) {
	inbox := url.Values{"workspace": {b.Workspace}}
	var digest domain.Digest
	var err error
	switch b.Kind {
	case domain.DigestStorm:
		inbox.Set("storm", b.ID)
		digest, err = storm(ctx, q, b, publicURL)
	case domain.DigestSummary:
		digest, err = summary(ctx, q, b, publicURL)
	case domain.DigestTrouble:
		digest = domain.Digest{Title: "Earshot needs attention", Text: b.Text, URL: publicURL + "/health"}
		if b.EndedAt != nil {
			digest.Title, digest.Text = "Earshot has recovered", "This is over: "+b.Text
		}
		return digest, nil
	}
	digest.URL = publicURL + "/?" + inbox.Encode()
	return digest, err
}

func storm(ctx context.Context, q *store.Queries, b *store.Digest, publicURL string) (domain.Digest, error) {
	rows, err := q.ListStormProblems(ctx, b.ID, b.Workspace, stormLines)
	if err != nil {
		return domain.Digest{}, fmt.Errorf("list the storm's problems: %w", err)
	}
	digest := domain.Digest{
		Title: fmt.Sprintf("Storm of alerts in %s, %s", b.Workspace, b.CreatedAt.UTC().Format("2 Jan 2006 15:04 MST")),
		Text: "Too many problems alerted at once, so the rest are gathered here. " +
			"Each gets its own issue if it is reported again after the storm, or an operator accepts it.",
		Sections: []domain.DigestSection{section("Problems", rows, publicURL)},
	}
	if b.EndedAt != nil {
		digest.Text = "The storm is over. " + digest.Text
	}
	return digest, nil
}

func summary(ctx context.Context, q *store.Queries, b *store.Digest, publicURL string) (domain.Digest, error) {
	digest := domain.Digest{Title: fmt.Sprintf("Morning summary of %s, %s", b.Workspace, b.Key)}
	for _, part := range []struct{ key, heading string }{
		{"new", "New in the last day"}, {"held", "Held by a cap"}, {"waiting", "Waiting for an operator"},
	} {
		rows, err := q.ListSummaryProblems(ctx, store.ListSummaryProblemsParams{
			Workspace: b.Workspace, Section: part.key, Since: b.CreatedAt.Add(-day), Most: summaryLines,
		})
		if err != nil {
			return digest, fmt.Errorf("list %s problems: %w", part.key, err)
		}
		if len(rows) > 0 {
			digest.Sections = append(digest.Sections, section(part.heading, rows, publicURL))
		}
	}
	return digest, nil
}

func section[Row store.ListStormProblemsRow | store.ListSummaryProblemsRow](heading string, rows []Row, publicURL string) domain.DigestSection {
	section := domain.DigestSection{Heading: heading}
	for _, row := range rows {
		p := store.ListStormProblemsRow(row)
		section.Total = p.Total
		section.Lines = append(section.Lines, domain.DigestLine{
			ProblemID: p.ID, URL: ProblemURL(publicURL, p.ID), Title: p.Title, Criticality: p.Criticality, Reports: p.ReportCount,
			Route: p.Route,
		})
	}
	return section
}

// DigestOutline returns a digest without its lists, which change all the time.
func DigestOutline(b domain.Digest) domain.Digest {
	b.Sections = nil
	return b
}
