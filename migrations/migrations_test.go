package migrations_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	url := pgtest.EmptyURL(t)
	keys := make([][]byte, 4)
	var starts sync.WaitGroup
	for i := range keys {
		starts.Go(func() {
			db, err := store.Open(t.Context(), url)
			if assert.NoError(t, err) {
				keys[i] = db.Sign("test", nil)
				restoredAt, err := db.RestoredAt(t.Context())
				assert.NoError(t, err)
				assert.Zero(t, restoredAt.Unix(), "a start is no restore")
				db.Close()
			}
		})
	}
	starts.Wait()
	for _, key := range keys {
		assert.Equal(t, keys[0], key, "they share one installation")
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	url := pgtest.URL(t)
	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Pool.Exec(t.Context(), "INSERT INTO earshot_migrations (version_id, is_applied) VALUES (9999, true)")
	require.NoError(t, err)
	_, err = store.Open(t.Context(), url)
	assert.ErrorContains(t, err, "schema version 9999")
}

func TestTroubleInAnUpgradedOutboxIsFound(t *testing.T) {
	db := upgraded(t, `
		INSERT INTO outbox (workspace, job, subject_id, priority, failures, created_at) VALUES
			('acme', 'triage', 'parked', 2, 5, now() - interval '3 hours'),
			('acme', 'triage', 'waiting', 2, 0, now() - interval '1 hour'),
			('acme', 'triage', 'new', 2, 0, now())`)
	for age, late := range map[time.Duration]bool{time.Minute: true, 2 * time.Hour: false} {
		trouble, err := db.OutboxTrouble(t.Context(), time.Now().Add(-age))
		require.NoError(t, err)
		assert.Equal(t, store.OutboxTroubleRow{Late: late, Parked: true}, trouble, age)
	}
}

func TestEveryTableHasAWorkspace(t *testing.T) {
	var lacking []string
	require.NoError(t, pgtest.New(t).QueryRow(t.Context(), `
		SELECT coalesce(array_agg(tablename::text), '{}') FROM pg_tables t
		WHERE schemaname = 'public' AND tablename <> 'earshot_migrations' AND NOT EXISTS (
			SELECT FROM information_schema.columns c WHERE c.table_name = t.tablename AND c.column_name = 'workspace' AND c.is_nullable = 'NO')`,
	).Scan(&lacking))
	assert.Empty(t, lacking)
}
