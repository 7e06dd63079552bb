package triage

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/problem"
	"earshot/internal/store"
)

const (
	// batchTimeout is how long reports wait for each other, as when an operator's command has locked a problem.
	batchTimeout = 2 * time.Second
	// batchGather makes a busy worker's transactions fewer and fuller.
	batchGather = 30 * time.Millisecond
	// reviewWait is how long a problem's first report waits for an operator.
	reviewWait = 7 * 24 * time.Hour
)

// filing asks for a report's verdicts to be committed.
type filing struct {
	id       string
	verdicts domain.Verdicts
}

// filed is the answer to a filing.
type filed struct {
	domain.Filed
	// took is the time from acceptance to triage, or zero if the report had been triaged before.
	took time.Duration
}

// UpdateReceipt commits a report's verdicts, and tells its problem, in one transaction. For a report that was
// triaged before, it applies the score that new evidence earned, and lets an unanswered request lapse.
//
// New reports that come while others are being filed share the next transaction. Whatever goes wrong there,
// each is then tried alone, so that one report or one locked problem holds up no other.
func (p *Pipeline) UpdateReceipt(ctx context.Context, id string, verdicts domain.Verdicts) (domain.Filed, error) {
	p.scored.Remove(id)
	var done *filed
	var err error
	if verdicts.Score.New {
		done, err = p.batches.Do(ctx, filing{id, verdicts}, 0)
	}
	if err != nil || done == nil {
		err = p.db.InTx(ctx, func(q *store.Queries) error {
			done, err = p.fileAlone(ctx, q, filing{id, verdicts})
			return err
		})
	}
	if err != nil {
		return domain.Filed{}, err
	}
	if done.took > 0 {
		metrics.TriageSeconds.Observe(done.took.Seconds())
	}
	return done.Filed, nil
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
	if f.verdicts.Score.New {
		done, err := p.fileNew(ctx, q, []filing{f})
		if err != nil {
			return nil, err
		}
		if done[0] != nil {
			return done[0], nil
		}
	}
	result, err := p.revisit(ctx, q, f.id, f.verdicts.Score)
	return &filed{Filed: result}, err
}

// filedOf says how a report stands, and what its workflow should wait for. The problem may be nil.
func filedOf(r *store.Report, change *problem.Change) domain.Filed {
	result := domain.Filed{Workspace: r.Workspace, Score: r.Score, Critical: r.Criticality > domain.NotCritical}
	first := change != nil && change.FirstReportID == r.ID
	result.Status = domain.StatusOfReceipt(r.RejectedAt != nil, r.EvidenceRequest != nil, change != nil && !first)
	if change != nil {
		result.ProblemID = change.ID
	}
	if r.EvidenceRequest != nil {
		result.EvidenceDue = r.EvidenceRequest.ExpiresAt
	}
	if first && change.Status == domain.StatusOpen && r.Status == "" && r.RejectedAt == nil {
		result.ReviewDue = r.ReceivedAt.Add(reviewWait)
	}
	return result
}
