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
func Digest(ctx context.Context, q *store.Queries, d *store.Digest, publicURL string) (domain.Digest, error) {
	inbox := url.Values{"workspace": {d.Workspace}}
	var digest domain.Digest
	var err error
	switch d.Kind {
	case domain.DigestStorm:
		inbox.Set("storm", d.ID)
		digest, err = storm(ctx, q, d, publicURL)
	case domain.DigestSummary:
		digest, err = summary(ctx, q, d, publicURL)
	case domain.DigestWarning:
		digest = domain.Digest{Title: "Earshot needs attention", Text: d.Text, URL: publicURL + "/health"}
		if d.EndedAt != nil {
			digest.Title, digest.Text = "Earshot has recovered", "This is over: "+d.Text
		}
		return digest, nil
	}
	digest.URL = publicURL + "/?" + inbox.Encode()
	return digest, err
}

func storm(ctx context.Context, q *store.Queries, d *store.Digest, publicURL string) (domain.Digest, error) {
	rows, err := q.ListStormProblems(ctx, d.ID, d.Workspace, stormLines)
	if err != nil {
		return domain.Digest{}, fmt.Errorf("list the storm's problems: %w", err)
	}
	digest := domain.Digest{
		Title: fmt.Sprintf("Storm of alerts in %s, %s", d.Workspace, d.CreatedAt.UTC().Format("2 Jan 2006 15:04 MST")),
		Text: "Too many problems alerted at once, so the rest are gathered here. " +
			"Each gets its own issue if it is reported again after the storm, or an operator accepts it.",
		Sections: []domain.DigestSection{section("Problems", rows, publicURL)},
	}
	if d.EndedAt != nil {
		digest.Text = "The storm is over. " + digest.Text
	}
	return digest, nil
}

func summary(ctx context.Context, q *store.Queries, d *store.Digest, publicURL string) (domain.Digest, error) {
	digest := domain.Digest{Title: fmt.Sprintf("Morning summary of %s, %s", d.Workspace, d.Key)}
	for _, part := range []struct{ key, heading string }{
		{"new", "New in the last day"}, {"held", "Held by a cap"}, {"waiting", "Waiting for an operator"},
	} {
		rows, err := q.ListSummaryProblems(ctx, store.ListSummaryProblemsParams{
			Workspace: d.Workspace, Section: part.key, Since: d.CreatedAt.Add(-day), Most: summaryLines,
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
func DigestOutline(d domain.Digest) domain.Digest {
	d.Sections = nil
	return d
}
