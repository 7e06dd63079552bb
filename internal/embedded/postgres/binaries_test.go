package postgres

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installation makes a directory whose programs only print a version.
func installation(t *testing.T, version string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"postgres", "initdb"} {
		script := "#!/bin/sh\necho 'postgres (PostgreSQL) " + version + "'\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755))
	}
	return dir
}

func clusterOfVersion(t *testing.T, major string) layout {
	t.Helper()
	paths := layout{t.TempDir()}
	require.NoError(t, os.MkdirAll(paths.data(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(paths.data(), "PG_VERSION"), []byte(major+"\n"), 0o600))
	return paths
}

func TestFindPrefersTheClustersOwnVersion(t *testing.T) {
	old, newer, older := installation(t, "14.9"), installation(t, "18beta1"), installation(t, "16.2 (Homebrew)")
	f := finder{candidates: []string{t.TempDir(), old, newer, older}}

	dir, err := f.find(t.Context(), layout{t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, newer, dir)

	dir, err = f.find(t.Context(), clusterOfVersion(t, "16"))
	require.NoError(t, err)
	assert.Equal(t, older, dir)
}

func TestMissingMajorVersionGetsTheStepsAndNoChange(t *testing.T) {
	paths := clusterOfVersion(t, "15")
	_, err := finder{candidates: []string{installation(t, "18.1")}}.find(t.Context(), paths)
	require.ErrorContains(t, err, "apt install postgresql-15")
	require.ErrorContains(t, err, "earshot restore")

	files, err := os.ReadDir(paths.data())
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestDownloadAsksForThePinnedBuildAndRefusesAnyOther(t *testing.T) {
	asked := make(chan string, 1)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		_, _ = w.Write([]byte("some other archive"))
	}))
	defer mirror.Close()
	f := finder{download: download{provider: embeddedpostgres.DownloadProvider{CacheDir: t.TempDir(), BaseURL: mirror.URL}}}

	_, err := f.find(t.Context(), layout{t.TempDir()})
	require.ErrorContains(t, err, "SHA-256 mismatch")
	require.ErrorContains(t, err, "apt install postgresql")
	assert.Regexp(t, `^/17\.[\d.]+/postgresql-17\..*\.tar\.gz$`, <-asked)

	f.candidates = []string{installation(t, "18.1")}
	_, err = f.find(t.Context(), clusterOfVersion(t, pinnedMajor()))
	require.ErrorContains(t, err, "The data is untouched")
	assert.Empty(t, asked, "nothing is downloaded beside an installed Postgres")
}

func TestMakeReadableAddsNoWriteAccess(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "program"), nil, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "text"), nil, 0o600))
	require.NoError(t, makeReadable(dir))
	for name, want := range map[string]os.FileMode{"program": 0o755, "text": 0o644} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), name)
	}
}

func TestClientsAreTheServersOwnVersionAndThenNewerOnes(t *testing.T) {
	clientOnly := func(version string) string {
		dir := t.TempDir()
		script := "#!/bin/sh\necho 'pg_dump (PostgreSQL) " + version + "'\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "pg_dump"), []byte(script), 0o755))
		return dir
	}
	older, same, newer, newest := clientOnly("15.9"), clientOnly("16.2"), clientOnly("17.1"), clientOnly("18.0")
	f := finder{candidates: []string{newest, older, t.TempDir(), newer, same, newest}}
	dirs, err := f.clients(t.Context(), 16)
	require.NoError(t, err)
	assert.Equal(t, []string{same, newer, newest}, dirs)

	_, err = f.clients(t.Context(), 19)
	require.ErrorContains(t, err, "apt install postgresql-client-19")
}
