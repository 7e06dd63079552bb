package triage

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// MoveExemplar has later submissions follow a report that an operator moved to another problem.
func (p *Pipeline) MoveExemplar(ctx context.Context, q *store.Queries, r *store.Report, from string, to *problem.Change) error {
	it := p.describeReport(r)
	if to.Operation == "" {
		to.Operation, to.StatusCode = it.operation, int32(it.doc.Status)
	}
	if err := p.index.Move(ctx, q, r.Origin, r.ID, from, to.ID, it.doc); err != nil {
		return fmt.Errorf("move in the index: %w", err)
	}
	return nil
}

// Relearn makes sure that a report's problem, which the caller has locked, attracts submissions like it.
func (p *Pipeline) Relearn(ctx context.Context, q *store.Queries, id string) error {
	r, err := q.GetReportRow(ctx, id)
	if err != nil {
		return fmt.Errorf("read report: %w", err)
	}
	it := p.describeReport(&r)
	if err := p.index.Learn(ctx, q, r.Origin, *r.ProblemID, r.ID, it.doc); err != nil {
		return fmt.Errorf("index report: %w", err)
	}
	return nil
}

// Reroute routes a problem afresh, by the report that it shows or else an observation. The caller saves it.
func (p *Pipeline) Reroute(ctx context.Context, q *store.Queries, problem *problem.Change) error {
	shown, err := q.GetReportRow(ctx, problem.Shown())
	body, gateway := shown.Body, shown.Gateway
	if store.IsNotFound(err) {
		var observation store.Observation
		observation, err = q.AnyObservation(ctx, problem.ID)
		body, gateway = observation.Body, observation.Gateway
	}
	if store.IsNotFound(err) {
		body, err = domain.Submission{Surface: problem.Operation, Category: problem.Category}, nil
	}
	if err != nil {
		return fmt.Errorf("read what the problem is about: %w", err)
	}
	return p.route(ctx, q, problem, body, gateway)
}

// Reconsider embeds some stored exemplars, and compares the problems that changed with the others again.
// It returns how many of both there were.
func (p *Pipeline) Reconsider(ctx context.Context) (int, error) {
	embedded, err := p.index.EmbedStored(ctx, p.db.Queries)
	if err != nil {
		return 0, err
	}
	compared, err := p.index.Reconsider(ctx, p.db.Queries)
	return embedded + compared, err
}
