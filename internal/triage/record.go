package triage

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// verifyAndScore first gives the report the record of the call whose id it quotes, if that has been stored.
func (p *Pipeline) verifyAndScore(ctx context.Context, r *store.Report) (domain.Scored, error) {
	if err := callid.Verify(ctx, p.db, r); err != nil {
		return domain.Scored{}, err
	}
	return scoreOf(r), nil
}

// catchUp returns verdicts that take account of a record which reached a new report while its steps were running.
// With nothing proposed, the report is matched and routed afresh under the lock.
func catchUp(r *store.Report, v domain.Verdicts) domain.Verdicts {
	if r.CallUnscored && !v.Score.Recorded {
		v.Score, v.Match, v.Routing = scoreOf(r), domain.Match{}, domain.Routed{}
	}
	return v
}

// weighRecord tells a problem that one of its reports has been scored with a record that came late. The problem
// alerts only if that is what first makes it critical.
func (p *Pipeline) weighRecord(ctx context.Context, q *store.Queries, r *store.Report, change *problem.Change) error {
	if change.FirstReportID == r.ID && change.ReportCount == 1 {
		// The failures that follow will look for their problem by what the API says, not by what the agent did.
		it := p.describeReport(r)
		change.Operation, change.StatusCode = it.operation, int32(it.doc.Status)
	}
	if err := noteErrorCode(ctx, q, change, r.Gateway); err != nil {
		return err
	}
	change.Record(problem.Event{
		Kind: domain.EventCallRecorded, ReportID: r.ID, Detail: "The call that the report quotes was recorded as a failure.",
	})
	if r.Criticality >= change.Criticality || change.ReportCount > 1 {
		return change.Reweigh(ctx, r)
	}
	// The record has overruled the only claim that the problem rested on.
	if err := writeReport(ctx, q, r, ""); err != nil {
		return err
	}
	return change.Recount(ctx)
}

// noteErrorCode gives a problem the first error code that was recorded with its status.
func noteErrorCode(ctx context.Context, q *store.Queries, change *problem.Change, record *domain.GatewayRecord) error {
	if record.Code() == "" || record.Unverified || change.ErrorCode != "" || int(change.StatusCode) != record.Status() {
		return nil
	}
	change.ErrorCode = record.ErrorCode
	if err := q.SetErrorCode(ctx, change.ID, change.ErrorCode); err != nil {
		return fmt.Errorf("note the error code: %w", err)
	}
	return nil
}
