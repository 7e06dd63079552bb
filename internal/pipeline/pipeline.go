// Package pipeline does the steps of triage against Postgres. Workflows, the evaluation and the
// demo all call these, and each is safe to run twice.
package pipeline

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/grouping"
	"earshot/internal/routing"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// reviewWait is how long the report that founded a problem waits for an operator.
const reviewWait = 7 * 24 * time.Hour

// Pipeline triages reports and observations.
type Pipeline struct {
	db     *store.DB
	cfg    *config.Live
	index  *grouping.Index
	router *routing.Router
}

// New returns a pipeline on the database.
func New(db *store.DB, cfg *config.Live, router *routing.Router) *Pipeline {
	return &Pipeline{db: db, cfg: cfg, index: grouping.New(), router: router}
}

// Score assesses a report as it now stands, and stores nothing. A deleted report scores zero.
func (p *Pipeline) Score(ctx context.Context, id string) (domain.Scored, error) {
	report, err := p.db.GetReportRow(ctx, id)
	if store.IsNotFound(err) {
		return domain.Scored{}, nil
	}
	if err != nil {
		return domain.Scored{}, fmt.Errorf("read report: %w", err)
	}
	return score(&report), nil
}

func score(r *store.Report) domain.Scored {
	return domain.Scored{Assessment: triage.Assess(r.Body, r.Gateway), Evidence: len(r.Body.Evidence)}
}

// File brings a report's receipt up to date. The first time, it routes the report by blame and finds
// its duplicates. Later, it applies the score that new evidence earned, and lets an unanswered request lapse.
func (p *Pipeline) File(ctx context.Context, id string, scored domain.Scored) (waits domain.Waits, err error) {
	err = p.db.InTx(ctx, func(q *store.Queries) error {
		waits, err = p.FileIn(ctx, q, id, scored)
		return err
	})
	return waits, err
}

// FileIn is File inside the caller's transaction, which a dry run rolls back.
func (p *Pipeline) FileIn(ctx context.Context, q *store.Queries, id string, scored domain.Scored) (domain.Waits, error) {
	row, err := q.LockUntriagedReport(ctx, id)
	if store.IsNotFound(err) {
		return p.revisit(ctx, q, id, scored)
	}
	if err != nil {
		return domain.Waits{}, fmt.Errorf("lock report: %w", err)
	}
	return p.fileNew(ctx, q, &row.Report, scored, row.Blocked)
}

// Triage scores and files a report, for callers that have no workflow to do it.
func (p *Pipeline) Triage(ctx context.Context, id string) error {
	scored, err := p.Score(ctx, id)
	if err != nil {
		return err
	}
	_, err = p.File(ctx, id, scored)
	return err
}
