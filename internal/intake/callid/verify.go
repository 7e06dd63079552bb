package callid

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Window is how far apart a failure and the report that it verifies may be.
const Window = 24 * time.Hour

// A report and its span may arrive in either order, or together. Each is committed before it looks for the other:
// the report with Verify, and the span with VerifyQuoting. So whichever looks last finds the other.

// Verify gives a report the record of the failed call whose id it quotes, if there is one that is not spent.
func Verify(ctx context.Context, db *store.DB, r *store.Report) error {
	if r.Gateway != nil || len(r.CallIds) == 0 || r.RejectedAt != nil {
		return nil
	}
	// Most reports have no such call, and take no lock.
	_, err := db.FindQuotedCall(ctx, r.CallIds, r.Origin, time.Now().Add(-Window))
	if err == nil {
		r.Gateway, err = linkCall(ctx, db, r.Origin, r.ID)
	}
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("look for the quoted call: %w", err)
	}
	return nil
}

// VerifyQuoting gives a workspace's calls, which have just been committed, to the reports that came before them.
func VerifyQuoting(ctx context.Context, db *store.DB, workspace string, keys []string) error {
	reportIDs, err := db.ReportsQuoting(ctx, keys, domain.FirstID(domain.ReportPrefix, time.Now().Add(-Window)), workspace)
	if err != nil {
		return fmt.Errorf("look for reports that quote the calls: %w", err)
	}
	for _, id := range reportIDs {
		if _, err := linkCall(ctx, db, workspace, id); err != nil && !store.IsNotFound(err) {
			return fmt.Errorf("verify a report: %w", err)
		}
	}
	return nil
}

// linkCall gives a report the call that it quotes. It finds no rows if another report, or another call, came first.
func linkCall(ctx context.Context, db *store.DB, origin, reportID string) (*domain.GatewayRecord, error) {
	var record domain.GatewayRecord
	err := db.InTx(ctx, func(q *store.Queries) error {
		// One id may name several calls, so a lock on one row could let it verify two reports.
		if err := q.LockName(ctx, "verify reports of "+origin); err != nil {
			return err
		}
		report, err := q.LockUnverifiedReport(ctx, reportID)
		if err != nil {
			return err
		}
		found, err := q.FindQuotedCall(ctx, report.CallIds, origin, time.Now().Add(-Window))
		if err != nil {
			return err
		}
		if _, err := q.ClaimCall(ctx, []byte(reportID), found.Call.ID); err != nil {
			return err
		}
		record = found.Call.Record()
		// Triage takes the report's lock too, so one that it has yet to commit will be scored with the record.
		if err := q.GiveReportItsCall(ctx, &record, Keys(&record), reportID); err != nil || !report.Triaged {
			return err
		}
		_, err = q.Enqueue(ctx, store.EnqueueParams{
			Workspace: report.Workspace, Job: domain.JobWake, SubjectID: reportID, Priority: domain.OutboxCritical,
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return &record, nil
}
