package triage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// rescoreIfRecorded returns verdicts that take account of a record which reached a new report while its steps were running.
// With nothing proposed, the report is matched and routed afresh under the lock.
func rescoreIfRecorded(r *store.Report, v domain.Verdicts) domain.Verdicts {
	if r.CallUnscored && !v.Score.Recorded {
		v.Score, v.Match, v.Routing = scoreOf(r), domain.Match{}, domain.Routed{}
	}
	return v
}

// applyRecord tells a problem that one of its reports has been scored with a record that came late. The problem
// alerts only if that is what first makes it critical.
func (p *Pipeline) applyRecord(ctx context.Context, q *store.Queries, r *store.Report, change *problem.Change) error {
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
		return change.Reassess(ctx, r)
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

// isOtherFault reports whether the API gave a problem's failures another error code than the item's. That outweighs
// any likeness in what agents wrote.
func (it *item) isOtherFault(ctx context.Context, q *store.Queries, problemID string) (bool, error) {
	if it.errorCode == "" || problemID == "" {
		return false, nil
	}
	other, err := q.HasOtherErrorCode(ctx, it.errorCode, problemID, int32(it.doc.Status))
	if err != nil {
		return false, fmt.Errorf("compare error codes: %w", err)
	}
	return other, nil
}

// dropOtherFaults forgets each proposal of a problem that has another error code.
func dropOtherFaults(ctx context.Context, q *store.Queries, items []*item) error {
	for _, it := range items {
		if it.proposed == nil {
			continue
		}
		other, err := it.isOtherFault(ctx, q, it.proposed.ProblemID)
		if err != nil {
			return err
		}
		if other {
			it.proposed = &domain.Match{}
		}
	}
	return nil
}

// asRecorded returns a submission as it is matched, given the record of its call, which may be nil.
func asRecorded(body domain.Submission, record *domain.GatewayRecord) domain.Submission {
	if record == nil || body.Tool != nil {
		return body
	}
	if record.Path != "" {
		// The record knows the operation better than an agent that only quoted the call's id.
		body.Surface = record.Method + " " + record.Path
	}
	if strings.ContainsFunc(record.RequestID, unicode.IsLetter) {
		// An id that does not look random would pass for what the report is about.
		without := strings.NewReplacer(record.RequestID, "").Replace
		body.Title, body.Summary, body.Evidence = without(body.Title), without(body.Summary), slices.Clone(body.Evidence)
		for i := range body.Evidence {
			body.Evidence[i].Content = without(body.Evidence[i].Content)
		}
	}
	return body
}
