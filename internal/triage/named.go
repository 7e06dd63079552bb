package triage

import (
	"context"
	"fmt"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
	"earshot/internal/score"
	"earshot/internal/store"
)

// followName gives a report the known issue that it names, unless its text is sure to be another problem.
//
// Anyone can name a public problem, so the name is only a guess. It joins no closed problem, and the problem learns
// nothing from the report: otherwise a stranger could have it attract, and so silence, reports of another fault.
func (p *Pipeline) followName(
	ctx context.Context, q *store.Queries, r *store.Report, found domain.Match,
) (domain.Match, error) {
	if r.Body.ProblemID == "" || found.Sure || found.Repeat {
		return found, nil
	}
	named, err := q.GetNamedProblem(ctx, r.Body.ProblemID, r.Origin)
	if store.IsNotFound(err) || named.ID == found.ProblemID && err == nil {
		return found, nil
	}
	if err != nil {
		return found, fmt.Errorf("read the problem that the report names: %w", err)
	}
	// A failure of another operation needs an alert of its own.
	templates := p.cfg.Get().Workspace(r.Origin).Templates()
	elsewhere := !surface.Parse(r.Body.Surface, templates).Fits(surface.Parse(named.Operation, templates))
	if level, _ := score.Criticality(r.Body, r.Gateway); elsewhere && level > domain.NotCritical {
		return found, nil
	}
	return domain.Match{ProblemID: named.ID, Reason: "The agent named this known issue.", Similar: found.Similar}, nil
}
