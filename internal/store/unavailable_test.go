package store_test

import (
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

func TestOnlyTheDatabasesOwnTroubleMakesItUnavailable(t *testing.T) {
	t.Parallel()
	db := pgtest.Store(t)
	for statement, want := range map[string]bool{
		"DO $$ BEGIN RAISE disk_full; END $$":                true,
		"SET TRANSACTION READ ONLY; DELETE FROM first_start": true,
		"SELECT 1 / 0": false,
		"DO $$ BEGIN RAISE internal_error; END $$": false,
	} {
		_, err := db.Pool.Exec(t.Context(), statement)
		require.Error(t, err)
		assert.Equal(t, want, store.IsUnavailable(err), statement)
	}
	assert.True(t, store.IsUnavailable(&pgconn.PgError{Code: pgerrcode.InternalError, File: "md.c"}), "a quota")
	assert.True(t, store.IsUnavailable(&pgconn.PgError{Code: pgerrcode.InternalError, SeverityUnlocalized: "PANIC"}))
}

func TestATransactionThatAFrozenProcessLeftIdleIsAnOutage(t *testing.T) {
	t.Parallel()
	conn, err := pgtest.New(t).Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	_, err = conn.Exec(t.Context(), "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 1")
	require.NoError(t, err)
	_, err = conn.Conn().WaitForNotification(t.Context())
	require.ErrorContains(t, err, pgerrcode.IdleInTransactionSessionTimeout)
	assert.True(t, store.IsUnavailable(err))
}
