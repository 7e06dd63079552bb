package migrations_test

import (
	"database/sql"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
	"earshot/migrations"
)

// upgraded opens a database of the first release in which the statements were run.
func upgraded(t *testing.T, statements string) *store.DB {
	t.Helper()
	const released = 6
	url := pgtest.EmptyURL(t)
	old, err := sql.Open("pgx", url)
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectPostgres, old, migrations.FS, goose.WithTableName("earshot_migrations"))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), released)
	require.NoError(t, err)
	_, err = old.ExecContext(t.Context(), statements)
	require.NoError(t, err)
	require.NoError(t, old.Close())

	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

func TestWhatTheFirstReleasePublishedKeepsItsText(t *testing.T) {
	db := upgraded(t, `
		INSERT INTO problems (id, workspace, origin, best_id, first_seen, last_seen, spread_at)
		SELECT id, 'acme', 'acme', 'of ' || id, now(), now(), now() FROM unnest('{sent,held,preview,accepted}'::text[]) AS id;
		INSERT INTO deliveries (subject_id, destination, workspace, state) SELECT id, 'github', 'acme', id FROM problems WHERE id <> 'accepted';
		UPDATE problems SET accepted_at = '2026-03-02 00:00Z', accepted_report = best_id WHERE id = 'accepted';
		INSERT INTO reports (id, workspace, origin, source, via, received_at, body)
		VALUES ('of accepted', 'acme', 'acme', 'ip:192.0.2.1', 'http', now(), '{"hypothesis": "read", "evidence": [
			{"content": "filed"}, {"content": "before", "attached_at": "2026-03-01T00:00:00Z"},
			{"content": "after", "attached_at": "2026-03-03T00:00:00Z"}]}')`)
	for id, shown := range map[string]string{"sent": "of sent", "held": "of held", "accepted": "of accepted", "preview": ""} {
		p, err := db.GetProblemRow(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, shown, p.ShownID, id)
		assert.Equal(t, shown != "", p.TextFrozen, id)
	}
	accepted, err := db.GetProblemRow(t.Context(), "accepted")
	require.NoError(t, err)
	card, err := publish.ForPublic(t.Context(), db.Queries, &accepted, domain.Card{})
	require.NoError(t, err)
	assert.Equal(t, "read", card.Report.Hypothesis)
	require.Len(t, card.Report.Evidence, 2)
	assert.Equal(t, "before", card.Report.Evidence[1].Content)
}

func TestOnlyASeverityThatTheAgentGaveIsKept(t *testing.T) {
	db := upgraded(t, `
		INSERT INTO reports (id, workspace, origin, source, via, received_at, body)
		SELECT via, 'acme', 'acme', 'ip:192.0.2.1', via, now(), '{"severity": "low", "tool": {"actual": "odd"}}'
		FROM unnest('{http,tool,mcp}'::text[]) AS via`)
	for id, want := range map[string]domain.Severity{"http": domain.SeverityLow, "tool": "", "mcp": ""} {
		report, err := db.GetReportRow(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, report.Body.Severity, id)
		assert.Equal(t, "odd", report.Body.Tool.Actual, id)
		assert.True(t, report.SureMatch, "its receipt keeps its workaround")
	}
}
