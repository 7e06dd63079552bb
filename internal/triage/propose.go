package triage

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/route"
	"earshot/internal/score"
	"earshot/internal/store"
)

// Score assesses a report with the evidence that it has now. It first gives the report the record of the call whose id
// it quotes, if that has been stored.
func (p *Pipeline) Score(ctx context.Context, id string) (domain.Scored, error) {
	return withReport(ctx, p.db.Queries, id, func(r *store.Report) (domain.Scored, error) {
		if err := callid.Verify(ctx, p.db, r); err != nil {
			return domain.Scored{}, err
		}
		p.scored.Add(id, r)
		return scoreOf(r), nil
	})
}

func scoreOf(r *store.Report) domain.Scored {
	return domain.Scored{
		Assessment: score.Assess(r.Body, r.Gateway), Evidence: len(r.Body.Evidence), Recorded: r.Gateway != nil,
		New: r.TriagedAt == nil,
	}
}

// FindDuplicates looks for the problem that a report describes.
func (p *Pipeline) FindDuplicates(ctx context.Context, id string) (domain.Match, error) {
	return withScored(ctx, p, id, func(r *store.Report) (domain.Match, error) {
		return p.findDuplicates(ctx, p.db.Queries, r)
	})
}

func (p *Pipeline) findDuplicates(ctx context.Context, q *store.Queries, r *store.Report) (domain.Match, error) {
	it := p.describeReport(r)
	found, err := p.index.EmbedAndFind(ctx, q, it.pool, it.doc, func() dedupe.Requester {
		return dedupe.Requester{Source: r.Source, Critical: scoreOf(r).Assessment.Criticality != domain.NotCritical}
	})
	if err != nil {
		return found, fmt.Errorf("find duplicates: %w", err)
	}
	found.AskModel = p.model != nil && !found.Repeat && r.RejectedAt == nil
	return p.followName(ctx, q, r, found)
}

// RouteByBlame says which workspace, team and targets a report belongs to.
func (p *Pipeline) RouteByBlame(ctx context.Context, id string, criticality domain.Criticality) (domain.Routed, error) {
	return withScored(ctx, p, id, func(r *store.Report) (domain.Routed, error) {
		routed, err := p.routeByBlame(ctx, p.db.Queries, r, criticality)
		if err != nil || len(routed.Steps) == 0 {
			return routed, err
		}
		var longest time.Duration
		for _, step := range routed.Steps {
			longest = max(longest, step.Timeout)
		}
		return routed, p.releaseSlot(ctx, id, longest)
	})
}

func (p *Pipeline) routeByBlame(ctx context.Context, q *store.Queries, r *store.Report, criticality domain.Criticality) (domain.Routed, error) {
	routed := domain.Routed{Workspace: poolOf(r.Origin, r.Body, r.Gateway).Workspace}
	if workspace := p.cfg.Get().Workspace(routed.Workspace); workspace != nil {
		routed.Steps = workspace.Steps
	}
	var err error
	routed.Route, err = p.router.Route(ctx, q, route.Case{
		Workspace: routed.Workspace, Report: r.Body, Gateway: r.Gateway, Criticality: criticality,
	})
	if err != nil {
		return routed, fmt.Errorf("route report: %w", err)
	}
	return routed, nil
}

// releaseSlot extends the lease of a report that waits for a team's worker or a language model, and frees its
// dispatch slot, so that a slow step holds up no other report.
func (p *Pipeline) releaseSlot(ctx context.Context, id string, wait time.Duration) error {
	if err := p.db.ExtendOutboxLease(ctx, wait, id); err != nil {
		return fmt.Errorf("extend the report's lease: %w", err)
	}
	return p.db.Notify(ctx, []string{id})
}
