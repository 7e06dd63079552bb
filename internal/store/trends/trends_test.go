package trends_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
	"earshot/internal/store/trends"
)

const insertReport = `INSERT INTO reports (id, workspace, origin, source, via, received_at, body, triaged_at, operation, category, agent, criticality, problem_id)
	VALUES ($1, $2, $2, 'ip:192.0.2.1', 'http', $3, '{}', $3, $4, 'bug', 'a/b', $5, $2)`

// newStore has one problem in each workspace, whose id is the workspace's name.
func newStore(t *testing.T, workspaces ...string) *store.DB {
	t.Helper()
	db := pgtest.Store(t)
	for _, name := range workspaces {
		_, err := db.InsertProblems(t.Context(), store.InsertProblemsParams{
			Workspace: name, Origin: name, Ids: []string{name}, Ats: []time.Time{time.Now()},
		})
		require.NoError(t, err)
	}
	return db
}

func TestSumsEqualACountOfTheReportsWhateverHappensToThem(t *testing.T) {
	db, ctx := newStore(t, "a", "b"), t.Context()
	lines := func(t *rapid.T, sql string) []string {
		rows, err := db.Pool.Query(ctx, "SELECT x::text FROM ("+sql+") x ORDER BY 1")
		require.NoError(t, err)
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return found
	}
	now := time.Now()
	rapid.Check(t, func(t *rapid.T) {
		exec := func(sql string, args ...any) {
			_, err := db.Pool.Exec(ctx, sql, args...)
			require.NoError(t, err)
		}
		workspace, operation := rapid.SampledFrom([]string{"a", "b"}), rapid.SampledFrom([]string{"GET /x", "GET /y", ""})
		for range rapid.IntRange(0, 4).Draw(t, "reports") {
			at := now.Add(-time.Duration(rapid.IntRange(0, 100*24*60).Draw(t, "age")) * time.Minute)
			exec(insertReport, domain.NewID(domain.ReportPrefix, at), workspace.Draw(t, "workspace"), at, operation.Draw(t, "operation"), rapid.IntRange(0, 2).Draw(t, "level"))
		}
		change := rapid.SampledFrom([]string{
			"UPDATE reports SET workspace = 'b', problem_id = 'b'", "UPDATE reports SET problem_id = NULL",
			"UPDATE reports SET criticality = 1", "UPDATE reports SET triaged_at = NULL",
			"UPDATE reports SET triaged_at = now()", "UPDATE reports SET score = 1", "DELETE FROM reports",
		}).Draw(t, "change")
		exec(change+" WHERE id = (SELECT id FROM reports ORDER BY id OFFSET $1 LIMIT 1)", rapid.IntRange(0, 30).Draw(t, "which"))
		now = now.Add(time.Duration(rapid.IntRange(0, 2000).Draw(t, "minutes")) * time.Minute)
		require.NoError(t, trends.Fold(ctx, db, now))

		require.Equal(t,
			lines(t, `SELECT s.days, r.workspace, r.operation, count(*) FROM reports r JOIN trend_spans s ON r.received_at >= s.since
				WHERE r.triaged_at IS NOT NULL AND r.problem_id IS NOT NULL AND r.operation <> '' GROUP BY 1, 2, 3`),
			lines(t, `SELECT days, workspace, value, reports FROM trend_totals WHERE dimension = 'operation'`))
		require.Equal(t,
			lines(t, `SELECT date_trunc('hour', received_at, 'UTC'), workspace, count(*), count(*) FILTER (WHERE criticality = 1),
				count(*) FILTER (WHERE criticality = 2) FROM reports WHERE triaged_at IS NOT NULL AND problem_id IS NOT NULL GROUP BY 1, 2`),
			lines(t, `SELECT hour, workspace, reports, claimed, verified FROM trend_hours WHERE reports <> 0`))
	})
}

func TestASpanDropsItsOldestHourAndADeletedReportsText(t *testing.T) {
	db, ctx, now := newStore(t, "acme"), t.Context(), time.Now()
	edge := trends.Since(1, now)
	for operation, at := range map[string]time.Time{"GET /inside": edge, "GET /outside": edge.Add(-time.Millisecond)} {
		_, err := db.Pool.Exec(ctx, insertReport, domain.NewID(domain.ReportPrefix, at), "acme", at, operation, 0)
		require.NoError(t, err)
	}
	require.NoError(t, trends.Fold(ctx, db, now))
	read := func(workspace string, days int) query.Trends {
		found, err := query.New(db, config.NewLive(config.Default())).Trends(ctx, auth.Grant("v", workspace, domain.RoleViewer), "", days, now)
		require.NoError(t, err)
		return found
	}
	require.Equal(t, []query.Leader{{Value: "GET /inside", Reports: 1}}, read("acme", 1).Operations)
	for _, days := range trends.Periods[1:] {
		require.Len(t, read("acme", days).Operations, 2)
		require.EqualValues(t, 2, read("acme", days).Reports)
	}
	require.Empty(t, read("other", 7).Operations)

	_, err := db.Pool.Exec(ctx, "DELETE FROM reports")
	require.NoError(t, err)
	require.NoError(t, trends.Fold(ctx, db, now))
	var left int
	require.NoError(t, db.Pool.QueryRow(ctx, `SELECT (SELECT count(*) FROM trend_parts) + (SELECT count(*) FROM trend_totals) +
		(SELECT count(*) FROM trend_changes) + (SELECT count(*) FROM trend_hours)`).Scan(&left))
	require.Zero(t, left)
}
