// Package triage does the steps of triage against Postgres. Workflows, the evaluation and the
// demo all call these, and each is safe to run twice.
package triage

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"earshot/internal/config"
	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/route"
	"earshot/internal/score"
	"earshot/internal/store"
	"earshot/internal/store/coalesce"
)

const (
	// batchTimeout is how long reports wait for each other, as when an operator's command has locked a problem.
	batchTimeout = 2 * time.Second
	// batchGather makes a busy worker's transactions fewer and fuller.
	batchGather = 30 * time.Millisecond
)

// Pipeline triages reports and observations.
type Pipeline struct {
	db        *store.DB
	cfg       *config.Live
	index     *dedupe.Index
	router    *route.Router
	batches   coalesce.Queue[filing, *filed]
	observing *semaphore.Weighted
}

// New returns a pipeline on the database.
func New(db *store.DB, cfg *config.Live, router *route.Router) *Pipeline {
	p := &Pipeline{db: db, cfg: cfg, index: dedupe.New(), router: router, observing: semaphore.NewWeighted(1)}
	p.batches.Run, p.batches.Timeout, p.batches.Gather = p.fileBatch, batchTimeout, batchGather
	return p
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
	return scoreOf(&report), nil
}

func scoreOf(r *store.Report) domain.Scored {
	return domain.Scored{Assessment: score.Assess(r.Body, r.Gateway), Evidence: len(r.Body.Evidence)}
}

// File brings a report's receipt up to date. The first time, it routes the report by blame and finds
// its duplicates. Later, it applies the score that new evidence earned, and lets an unanswered request lapse.
//
// Reports that come while others are being filed share the next transaction. Whatever goes wrong there,
// each is then tried alone, so that one report or one locked problem holds up no other.
func (p *Pipeline) File(ctx context.Context, id string, scored domain.Scored) (domain.Waits, error) {
	done, err := p.batches.Do(ctx, filing{id, scored}, 0)
	if err != nil || done == nil {
		err = p.db.InTx(ctx, func(q *store.Queries) error {
			done, err = p.fileAlone(ctx, q, filing{id, scored})
			return err
		})
	}
	if err != nil {
		return domain.Waits{}, err
	}
	if done.took > 0 {
		metrics.TriageSeconds.Observe(done.took.Seconds())
	}
	return done.waits, nil
}

// FileIn is File inside the caller's transaction, which a dry run rolls back.
func (p *Pipeline) FileIn(ctx context.Context, q *store.Queries, id string, scored domain.Scored) error {
	_, err := p.fileAlone(ctx, q, filing{id, scored})
	return err
}

func (p *Pipeline) fileBatch(ctx context.Context, batch []filing) (done []*filed, err error) {
	// A batch runs outside any activity, where nothing else keeps one bad report from ending the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("file reports: %v", cause)
		}
	}()
	err = p.db.InTx(ctx, func(q *store.Queries) error {
		done, err = p.fileNew(ctx, q, batch)
		return err
	})
	return done, err
}

func (p *Pipeline) fileAlone(ctx context.Context, q *store.Queries, f filing) (*filed, error) {
	done, err := p.fileNew(ctx, q, []filing{f})
	if err != nil {
		return nil, err
	}
	if done[0] != nil {
		return done[0], nil
	}
	waits, err := p.revisit(ctx, q, f.id, f.scored)
	return &filed{waits: waits}, err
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
