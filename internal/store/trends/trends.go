// Package trends keeps the sums that the dashboard's charts read, so that no page scans reports.
package trends

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// batch bounds one transaction.
const batch = 20_000

// Periods are the numbers of days that have running totals. They match the rows of trend_spans.
var Periods = []int{1, 7, 30, 90}

// Since returns the start of a period: it holds the present hour and whole hours before it.
func Since(days int, now time.Time) time.Time {
	return now.Truncate(time.Hour).Add(time.Hour - time.Duration(days)*24*time.Hour)
}

// Fold brings the sums up to date. Several workers may call it at once, since each waits for a lock.
func Fold(ctx context.Context, db *store.DB, now time.Time) error {
	for folded := int64(batch); folded == batch; {
		if err := db.InTx(ctx, func(q *store.Queries) (err error) {
			folded, err = foldBatch(ctx, q, now)
			return err
		}); err != nil {
			return fmt.Errorf("update trends: %w", err)
		}
	}
	return nil
}

func foldBatch(ctx context.Context, q *store.Queries, now time.Time) (int64, error) {
	spans, err := q.LockTrendSpans(ctx)
	if err != nil {
		return 0, fmt.Errorf("lock spans: %w", err)
	}
	for _, days := range spans {
		if err := q.AdvanceTrendSpan(ctx, days, Since(int(days), now)); err != nil {
			return 0, fmt.Errorf("advance span: %w", err)
		}
	}
	folded, err := q.FoldTrendChanges(ctx, batch)
	if err != nil {
		return 0, fmt.Errorf("fold changes: %w", err)
	}
	if folded > 0 {
		if err := q.Notify(ctx, []string{notify.Workspace(domain.AllWorkspaces)}); err != nil {
			return 0, fmt.Errorf("tell the open pages: %w", err)
		}
	}
	return folded, q.DropEmptyTrends(ctx)
}
