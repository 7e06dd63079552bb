package seed_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/bench/seed"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

func TestSeededProblemsAreWhatTheProductWouldCount(t *testing.T) {
	ctx, url := t.Context(), pgtest.EmptyURL(t)
	require.NoError(t, seed.Fill(ctx, url, seed.Plan{Problems: 60, Reports: 1200}))
	db, err := store.Open(ctx, url)
	require.NoError(t, err)
	defer db.Close()

	for sql, want := range map[string]int{
		"count(*) FROM reports": 1200, "count(*) FROM report_words": 1200, "sum(reports) FROM problem_hours": 1200,
		"sum(reports) FROM trend_totals WHERE days = 90 AND dimension = 'agent'": 1200,
		"count(*) FROM problems": 60, "count(DISTINCT problem_id) FROM exemplars": 60,
	} {
		var got int
		require.NoError(t, db.Pool.QueryRow(ctx, "SELECT "+sql).Scan(&got))
		assert.Equal(t, want, got, sql)
	}
	rows, err := db.Pool.Query(ctx, "SELECT id FROM problems")
	require.NoError(t, err)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	for _, id := range ids {
		change, err := problem.Lock(ctx, db.Queries, id)
		require.NoError(t, err)
		seeded := change.Problem
		require.NoError(t, change.Recount(ctx))
		assert.Equal(t, seeded, change.Problem)
	}
}
