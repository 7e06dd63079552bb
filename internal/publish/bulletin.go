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

// Bulletin gathers what a storm's digest, a morning summary or a warning shows.
func Bulletin(ctx context.Context, q *store.Queries, b *store.Bulletin, publicURL string) (domain.Bulletin, error) {
	inbox := url.Values{"workspace": {b.Workspace}}
	var bulletin domain.Bulletin
	var err error
	switch b.Kind {
	case domain.BulletinStorm:
		inbox.Set("storm", b.ID)
		bulletin, err = storm(ctx, q, b, publicURL)
	case domain.BulletinSummary:
		bulletin, err = summary(ctx, q, b, publicURL)
	case domain.BulletinTrouble:
		bulletin = domain.Bulletin{Title: "Earshot needs attention", Text: b.Text, URL: publicURL + "/health"}
		if b.EndedAt != nil {
			bulletin.Title, bulletin.Text = "Earshot has recovered", "This is over: "+b.Text
		}
		return bulletin, nil
	}
	bulletin.URL = publicURL + "/?" + inbox.Encode()
	return bulletin, err
}

func storm(ctx context.Context, q *store.Queries, b *store.Bulletin, publicURL string) (domain.Bulletin, error) {
	rows, err := q.ListStormProblems(ctx, b.ID, b.Workspace, stormLines)
	if err != nil {
		return domain.Bulletin{}, fmt.Errorf("list the storm's problems: %w", err)
	}
	bulletin := domain.Bulletin{
		Title: fmt.Sprintf("Storm of alerts in %s, %s", b.Workspace, b.CreatedAt.UTC().Format("2 Jan 2006 15:04 MST")),
		Text: "Too many problems alerted at once, so the rest are gathered here. " +
			"Each gets its own issue if it is reported again after the storm, or an operator accepts it.",
		Sections: []domain.BulletinSection{section("Problems", rows, publicURL)},
	}
	if b.EndedAt != nil {
		bulletin.Text = "The storm is over. " + bulletin.Text
	}
	return bulletin, nil
}

func summary(ctx context.Context, q *store.Queries, b *store.Bulletin, publicURL string) (domain.Bulletin, error) {
	bulletin := domain.Bulletin{Title: fmt.Sprintf("Morning summary of %s, %s", b.Workspace, b.Key)}
	for _, part := range []struct{ key, heading string }{
		{"new", "New in the last day"}, {"held", "Held by a cap"}, {"waiting", "Waiting for an operator"},
	} {
		rows, err := q.ListSummaryProblems(ctx, store.ListSummaryProblemsParams{
			Workspace: b.Workspace, Section: part.key, Since: b.CreatedAt.Add(-day), Most: summaryLines,
		})
		if err != nil {
			return bulletin, fmt.Errorf("list %s problems: %w", part.key, err)
		}
		if len(rows) > 0 {
			bulletin.Sections = append(bulletin.Sections, section(part.heading, rows, publicURL))
		}
	}
	return bulletin, nil
}

func section[Row store.ListStormProblemsRow | store.ListSummaryProblemsRow](heading string, rows []Row, publicURL string) domain.BulletinSection {
	section := domain.BulletinSection{Heading: heading}
	for _, row := range rows {
		p := store.ListStormProblemsRow(row)
		section.Total = p.Total
		section.Lines = append(section.Lines, domain.BulletinLine{
			ProblemID: p.ID, URL: ProblemURL(publicURL, p.ID), Title: p.Title, Criticality: p.Criticality, Reports: p.ReportCount,
			Route: p.Route,
		})
	}
	return section
}

// DigestOutline returns a digest without its lists, which change all the time.
func DigestOutline(b domain.Bulletin) domain.Bulletin {
	b.Sections = nil
	return b
}
