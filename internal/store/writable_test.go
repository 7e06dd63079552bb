package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/embedded/postgres"
	"earshot/internal/store"
)

func TestADiskWithNoRoomIsNoticedBeforeAnyReportFails(t *testing.T) {
	// Only a superuser may limit a session's files, so the test has a cluster of its own.
	cluster, err := postgres.Start(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer func() { assert.NoError(t, cluster.Stop()) }()
	for room, want := range map[string]error{"2MB": nil, "500kB": store.ErrUnwritable} {
		db, err := store.Open(t.Context(), cluster.URL()+"&temp_file_limit="+room)
		require.NoError(t, err)
		assert.ErrorIs(t, db.Writable(t.Context()), want, room)
		db.Close()
	}
}
