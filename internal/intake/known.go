package intake

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
)

const (
	// maxKnownIssues is how many of a workspace's public problems are read, newest first.
	maxKnownIssues = 500
	// fixListedFor is how long a problem stays on the list after its fix has shipped.
	fixListedFor = 30 * 24 * time.Hour
)

// KnownIssues lists the public problems of the API that a domain belongs to. A surface narrows them to one operation.
func (s *Service) KnownIssues(ctx context.Context, domainName, surfaceText string) ([]domain.PublicProblem, error) {
	cfg := s.cfg.Get()
	subject, err := protocol.Normalize(domain.Submission{Domain: domainName, Surface: surfaceText})
	if err != nil {
		return nil, err
	}
	if subject.Domain == "" && len(cfg.Workspaces) > 1 {
		return nil, protocol.Invalid("domain", protocol.CodeRequired, "is required: the host name of the API")
	}
	origin := cfg.Origin(subject.Domain)
	rows, err := awaitBatch(ctx, s, &s.listings, origin.Name, len(origin.Name))
	if err != nil {
		return nil, err
	}
	listed, wanted := []domain.PublicProblem{}, surface.Parse(subject.Surface, origin.Templates())
	for _, p := range rows {
		if subject.Surface != "" && !wanted.Fits(surface.Parse(p.Operation, origin.Templates())) {
			continue
		}
		state := problemState{string(p.Status), string(p.Resolution), &p.Workaround, nil, &p.FixedIn, p.FixedFrom, true}
		listed = append(listed, domain.PublicProblem{ID: p.ID, Title: orNil(&p.Title), KnownIssue: state.forAgent()})
	}
	return listed, nil
}

// readPublicProblems reads each workspace once, so that a flood of readers holds one connection.
func (s *Service) readPublicProblems(
	ctx context.Context, origins []string,
) ([]outcome[[]store.ListPublicProblemsRow], error) {
	outcomes := make([]outcome[[]store.ListPublicProblemsRow], len(origins))
	first := map[string]int{}
	for i, origin := range origins {
		if earlier, read := first[origin]; read {
			outcomes[i] = outcomes[earlier]
			continue
		}
		rows, err := s.db.ListPublicProblems(ctx, origin, time.Now().Add(-fixListedFor), maxKnownIssues)
		if err != nil {
			return nil, fmt.Errorf("list public problems: %w", err)
		}
		first[origin], outcomes[i].value = i, rows
	}
	return outcomes, nil
}
