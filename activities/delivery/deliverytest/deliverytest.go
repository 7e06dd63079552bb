// Package deliverytest does the work of problems' workflows by hand, for tests that have no Temporal.
package deliverytest

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Step plans a subject and tries each of its writes once. It reports whether there were any. Rate limits and
// retries are not waited for.
func Step(ctx context.Context, t require.TestingT, db *store.DB, publisher *delivery.Publisher, subjectID string) (wrote bool) {
	plan, err := publisher.Plan(ctx, subjectID)
	require.NoError(t, err)
	for _, planned := range plan.Deliveries {
		if planned.Write == nil {
			continue
		}
		_, err := db.Pool.Exec(ctx, "DELETE FROM rate_limits")
		require.NoError(t, err)
		if _, err := publisher.Deliver(ctx, *planned.Write); !errors.As(err, new(*domain.Failure)) {
			require.NoError(t, err)
		}
		wrote = true
	}
	return wrote
}

// Flush makes every write that any changed subject needs now.
func Flush(ctx context.Context, t require.TestingT, db *store.DB, publisher *delivery.Publisher) {
	const mostSteps = 100
	for {
		rows, _ := db.Pool.Query(ctx, "SELECT subject_id FROM wakeups WHERE signal_at IS NOT NULL ORDER BY urgent DESC, subject_id")
		ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		if len(ids) == 0 {
			return
		}
		for _, id := range ids {
			for step := 0; Step(ctx, t, db, publisher, id); step++ {
				require.Less(t, step, mostSteps, "the writes of %s never end", id)
			}
		}
	}
}
