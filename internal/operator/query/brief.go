package query

import (
	"context"
	"fmt"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/problem/version"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// Brief returns what someone needs to start on a problem. For a merged one, it is the survivor's.
func (s *Service) Brief(ctx context.Context, p auth.Principal, id string) (domain.Brief, error) {
	row, err := s.problemRow(ctx, p, id)
	if err == nil && row.MergedInto != "" {
		row, err = s.problemRow(ctx, p, row.MergedInto)
	}
	if err != nil {
		return domain.Brief{}, err
	}
	brief, err := publish.Brief(ctx, s.db.Queries, &row)
	if store.IsNotFound(err) {
		return brief, errReportDeleted
	}
	if err != nil {
		return brief, err
	}
	// A brief may shorten any text, and a program may be its only reader, so its version approves none.
	brief.Version = version.Of(&row).String()
	requests, err := s.requests(ctx, &row)
	if err != nil {
		return brief, err
	}
	for _, request := range requests {
		brief.RequestLinks = append(brief.RequestLinks, request.URL)
	}
	issue, err := s.db.IssueOfProblem(ctx, row.ID)
	if err != nil && !store.IsNotFound(err) {
		return brief, fmt.Errorf("find the problem's issue: %w", err)
	}
	brief.IssueURL = issue.URL
	return brief, nil
}
