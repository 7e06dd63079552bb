package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"earshot/internal/store/pgtest"
)

const countTables = "SELECT count(*) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"

func TestDatabasesAreMigratedAndSeparate(t *testing.T) {
	t.Parallel()
	first, second := pgtest.New(t), pgtest.New(t)
	_, err := first.Exec(t.Context(), "CREATE TABLE extra ()")
	require.NoError(t, err)

	var inFirst, inSecond int
	require.NoError(t, first.QueryRow(t.Context(), countTables).Scan(&inFirst))
	require.NoError(t, second.QueryRow(t.Context(), countTables).Scan(&inSecond))
	require.Positive(t, inSecond)
	require.Equal(t, inSecond+1, inFirst)
}

func TestEmptyURLHasNoTables(t *testing.T) {
	t.Parallel()
	conn, err := pgx.Connect(t.Context(), pgtest.EmptyURL(t))
	require.NoError(t, err)
	var tables int
	require.NoError(t, conn.QueryRow(t.Context(), countTables).Scan(&tables))
	require.Zero(t, tables)
	require.NoError(t, conn.Close(t.Context()))
}
