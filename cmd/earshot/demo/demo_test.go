package demo_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/cmd/earshot/demo"
	"earshot/internal/config"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
)

func TestTheWeekHoldsEveryStory(t *testing.T) {
	env := map[string]string{"EARSHOT_DATA_DIR": t.TempDir(), "EARSHOT_CONFIG": filepath.Join(t.TempDir(), "earshot.yaml")}
	require.NoError(t, os.WriteFile(env["EARSHOT_CONFIG"], demo.Config, 0o600))
	cfg, err := config.Load(func(name string) string { return env[name] })
	require.NoError(t, err)
	db := pgtest.Store(t)
	require.NoError(t, demo.Seed(t.Context(), db, config.NewLive(cfg), notify.NewHub(db.Pool)))

	for story, condition := range map[string]string{
		"all triaged":          "NOT EXISTS (SELECT FROM reports WHERE triaged_at IS NULL)",
		"a week long":          "(SELECT max(received_at) - min(received_at) FROM reports) BETWEEN '6 days' AND '7 days'",
		"mostly duplicates":    "(SELECT count(*) FROM reports) > 10 * (SELECT count(*) FROM problems)",
		"varied wording":       "EXISTS (SELECT FROM reports GROUP BY problem_id HAVING count(DISTINCT title) > 1)",
		"verified and claimed": "(SELECT count(DISTINCT criticality) FROM problems) = 3",
		"a regression":         "EXISTS (SELECT FROM events WHERE kind = 'regressed' AND detail LIKE '%fixed in v4.17.0%')",
		"three resolutions":    "(SELECT count(DISTINCT resolution) FROM problems WHERE resolved_at < now() - interval '1 day') = 3",
		"the platform":         "EXISTS (SELECT FROM problems WHERE workspace = 'platform')",
		"a snooze":             "EXISTS (SELECT FROM problems WHERE snooze IS NOT NULL)",
		"a suggestion":         "EXISTS (SELECT FROM suggestions)",
		"evidence awaited":     "EXISTS (SELECT FROM reports WHERE evidence_request IS NOT NULL)",
		"evidence given":       "EXISTS (SELECT FROM events WHERE kind = 'evidence_attached' AND announce)",
		"failed calls":         "EXISTS (SELECT FROM call_hours WHERE failures > 0)",
		"trends":               "(SELECT sum(reports) FROM trend_hours) = (SELECT count(*) FROM reports)",
		"a spike after a release": `(SELECT hour FROM trend_hours ORDER BY reports DESC LIMIT 1) -
			(SELECT max(released_at) FROM releases) BETWEEN '-1 hour' AND '4 hours'`,
	} {
		var holds bool
		require.NoError(t, db.Pool.QueryRow(t.Context(), "SELECT "+condition).Scan(&holds))
		assert.True(t, holds, story)
	}
}
