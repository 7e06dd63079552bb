package problem_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/bench/seed"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
	"earshot/internal/triage"
)

func TestAdjustmentsComeToWhatARecountWould(t *testing.T) {
	ctx, url := t.Context(), pgtest.EmptyURL(t)
	require.NoError(t, seed.Fill(ctx, url, seed.Plan{Problems: 30, Reports: 500}))
	db, err := store.Open(ctx, url)
	require.NoError(t, err)
	defer db.Close()
	// A few sources, so that each has several reports in a problem.
	_, err = db.Pool.Exec(ctx, `UPDATE reports SET source = 'ip:198.18.0.' || abs(hashtext(source) % 12)`)
	require.NoError(t, err)
	var reports, all []string
	require.NoError(t, db.Pool.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM reports ORDER BY id), ARRAY(SELECT id FROM problems ORDER BY id)`).Scan(&reports, &all))
	for _, id := range all {
		change, err := problem.Lock(ctx, db.Queries, id)
		require.NoError(t, err)
		require.NoError(t, change.Recount(ctx))
		require.NoError(t, change.SaveUnseen(ctx))
	}

	cfg, err := config.Load(func(string) string { return "" })
	require.NoError(t, err)
	live := config.NewLive(cfg)
	commands := command.New(db, live, notify.NewHub(db.Pool), triage.New(db, live, route.New(live)))
	admin, random := auth.Grant(auth.AdminName, domain.AllWorkspaces, domain.RoleAdmin), rand.New(rand.NewPCG(1, 1))
	changes := 0
	for step := range 84 {
		report, other := reports[random.IntN(len(reports))], all[random.IntN(len(all))]
		home, err := db.ProblemOfReport(ctx, report)
		if store.IsNotFound(err) {
			continue
		}
		require.NoError(t, err)
		steps := [][]command.Command{
			{{Action: command.RejectReport, ID: report}, {Action: command.RejectReport, ID: report, Reason: "Again."}, {Action: command.RestoreReport, ID: report}},
			{{Action: command.MarkDuplicate, ID: report, ProblemID: other}},
			{{Action: command.RejectReport, ID: report}},
			{{Action: command.SplitReport, ID: report}},
			{{Action: command.Merge, ID: home, Into: other}},
			{{Action: command.EraseReport, ID: report}},
			{{Action: command.RejectReport, ID: report}, {Action: command.EraseReport, ID: report}},
		}
		for _, cmd := range steps[step%len(steps)] {
			result, err := commands.Run(ctx, admin, cmd)
			if refusal.As(err) != nil {
				continue
			}
			require.NoError(t, err)
			changes++
			requireRecounted(t, db, home)
			requireRecounted(t, db, result.ProblemID)
		}
	}
	require.Greater(t, changes, 84)

	var large, emptied string
	require.NoError(t, db.Pool.QueryRow(ctx, `SELECT ids[1], ids[2] FROM (
		SELECT array_agg(id ORDER BY report_count DESC, id) AS ids FROM problems WHERE status <> 'resolved') open`).Scan(&large, &emptied))
	for _, cmd := range []command.Command{{Action: command.RejectProblem, ID: emptied}, {Action: command.Merge, ID: large, Into: emptied}} {
		_, err := commands.Run(ctx, admin, cmd)
		require.NoError(t, err)
	}
	requireRecounted(t, db, emptied)

	for _, cmd := range []command.Command{
		{Action: command.Block, Source: "198.18.0.1"}, {Action: command.EraseSource, Source: "198.18.0.1"}, {Action: command.EraseSource, Source: "198.18.0.2"},
	} {
		result, err := commands.Run(ctx, admin, cmd)
		require.NoError(t, err)
		require.Positive(t, result.Count)
		for _, id := range all {
			requireRecounted(t, db, id)
		}
	}
}

func requireRecounted(t *testing.T, db *store.DB, id string) {
	t.Helper()
	ctx := t.Context()
	state := func(p store.Problem) (_ store.Problem, rows string) {
		require.NoError(t, db.Pool.QueryRow(ctx, `SELECT concat(
			ARRAY(SELECT (hour, sum(reports), sum(observations)) FROM problem_hours
				WHERE problem_id = ANY (parts_of($1)) GROUP BY hour ORDER BY hour),
			ARRAY(SELECT (party, source, bool_or(reported), bool_or(critical), max(last_seen)) FROM problem_sources
				WHERE problem_id = ANY (parts_of($1)) GROUP BY party, source ORDER BY source))`, id).Scan(&rows))
		p.Agents = slices.Sorted(slices.Values(p.Agents))
		return p, rows
	}
	change, err := problem.Lock(ctx, db.Queries, id)
	require.NoError(t, err)
	adjusted, adjustedRows := state(change.Problem)
	require.NoError(t, change.Recount(ctx))
	recounted, recountedRows := state(change.Problem)
	require.Equal(t, recounted, adjusted)
	require.Equal(t, recountedRows, adjustedRows)
}
