// Package triage does the steps of a report's workflow against Postgres. Score, FindDuplicates and
// RouteByBlame propose, and UpdateReceipt commits. Only Score writes before that: it claims the recorded call
// that the report quotes. Each is safe to run twice.
package triage

import (
	"context"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"earshot/internal/config"
	"earshot/internal/dedupe"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/coalesce"
)

// scoredReports is the size of Pipeline.scored. It is more than the reports that a worker has in flight.
const scoredReports = 64

// Pipeline triages reports and observations.
type Pipeline struct {
	db        *store.DB
	cfg       *config.Live
	index     *dedupe.Index
	router    *route.Router
	batches   coalesce.Queue[filing, *filed]
	observing *semaphore.Weighted
	// scored holds reports as Score read them, for the steps that propose. UpdateReceipt reads them again.
	scored *lru.Cache[string, *store.Report]
	// model is nil unless a language model is configured.
	model  LanguageModel
	asking singleflight.Group
}

// New returns a pipeline on the database.
func New(db *store.DB, cfg *config.Live, router *route.Router) *Pipeline {
	p := &Pipeline{db: db, cfg: cfg, index: dedupe.New(nil, match.Fitted()), router: router, observing: semaphore.NewWeighted(1)}
	p.scored, _ = lru.New[string, *store.Report](scoredReports) // It fails only for a size below 1.
	p.batches.Run, p.batches.Timeout, p.batches.Gather = p.fileBatch, batchTimeout, batchGather
	return p
}

// UseIndex replaces the pipeline's own index, which compares words alone. Call it before any report is triaged.
func (p *Pipeline) UseIndex(index *dedupe.Index) { p.index = index }

// ReadExemplars brings the index up to date for every workspace, so that no report has to.
func (p *Pipeline) ReadExemplars(ctx context.Context) error {
	for _, workspace := range p.cfg.Get().AllWorkspaces() {
		if _, err := p.index.Search(ctx, p.db.Queries, dedupe.Pool{Origin: workspace.Name}); err != nil {
			return err
		}
	}
	return nil
}

// Triage takes Earshot's own steps one after another, for callers that have no workflow to do it.
func (p *Pipeline) Triage(ctx context.Context, id string) error {
	verdicts, err := p.propose(ctx, p.db.Queries, id, true)
	if err != nil {
		return err
	}
	_, err = p.UpdateReceipt(ctx, id, verdicts)
	return err
}

// TriageIn is Triage inside the caller's transaction, which a dry run rolls back. It spends no recorded call.
func (p *Pipeline) TriageIn(ctx context.Context, q *store.Queries, id string) error {
	verdicts, err := p.propose(ctx, q, id, false)
	if err != nil {
		return err
	}
	_, err = p.fileAlone(ctx, q, filing{id, verdicts})
	return err
}

func (p *Pipeline) propose(ctx context.Context, q *store.Queries, id string, verify bool) (domain.Verdicts, error) {
	return withReport(ctx, q, id, func(r *store.Report) (v domain.Verdicts, err error) {
		if verify {
			if err := callid.Verify(ctx, p.db, r); err != nil {
				return v, err
			}
		}
		v.Score = scoreOf(r)
		if !v.Score.New {
			return v, nil
		}
		if v.Match, err = p.findDuplicates(ctx, q, r); err != nil {
			return v, err
		}
		criticality := v.Score.Assessment.Criticality
		if v.Match.AskModel {
			judged, err := p.AskLanguageModel(ctx, id, v)
			if err != nil {
				return v, err
			}
			v.Opinion, v.Match, criticality = &judged.Opinion, judged.Match, judged.Criticality
		}
		v.Routing, err = p.routeByBlame(ctx, q, r, criticality)
		return v, err
	})
}

// withScored gives a step the report as Score read it on this worker, and otherwise reads it from Postgres.
func withScored[V any](ctx context.Context, p *Pipeline, id string, step func(*store.Report) (V, error)) (V, error) {
	if report, ok := p.scored.Peek(id); ok {
		return step(report)
	}
	return withReport(ctx, p.db.Queries, id, step)
}

// withReport gives a report that has been erased the zero verdict, so that its workflow runs to its end.
func withReport[V any](ctx context.Context, q *store.Queries, id string, step func(*store.Report) (V, error)) (none V, err error) {
	report, err := q.GetReportRow(ctx, id)
	if store.IsNotFound(err) {
		return none, nil
	}
	if err != nil {
		return none, fmt.Errorf("read report: %w", err)
	}
	return step(&report)
}
