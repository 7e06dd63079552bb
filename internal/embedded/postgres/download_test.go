package postgres

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	library = "github.com/fergusstrange/embedded-postgres/v2"
	// archiveVariable names the archive in the run whose library expects it.
	archiveVariable = "POSTGRES_TEST_ARCHIVE"
)

// The library accepts only the published archive, which a test may not fetch. So this test packs the installed
// Postgres in the same way, and runs itself again with a copy of the library that differs only in the checksums.
func TestACompletedDownloadIsTriedAndThenUsed(t *testing.T) {
	archive := os.Getenv(archiveVariable)
	if archive == "" {
		archive = packInstalled(t)
		again := exec.Command("go", "test", "-count=1", "-modfile="+moduleTrusting(t, archive), "-run=^"+t.Name()+"$", ".")
		again.Env = append(os.Environ(), archiveVariable+"="+archive)
		out, err := again.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, archive) }))
	defer mirror.Close()
	cache := openDir(t)
	paths, err := newLayout(openDir(t))
	require.NoError(t, err)
	account, err := serverAccount(paths.home())
	require.NoError(t, err)
	f := finder{account: account, download: download{
		provider: embeddedpostgres.DownloadProvider{CacheDir: cache, BaseURL: mirror.URL}, shared: account != nil,
	}}
	bin, err := f.find(t.Context(), paths)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(bin, cache), bin)

	mirror.Close()
	again, err := f.find(t.Context(), paths)
	require.NoError(t, err, "it is downloaded once")
	t.Setenv("PATH", again+string(filepath.ListSeparator)+os.Getenv("PATH"))
	server := start(t, openDir(t))
	assert.Equal(t, bin, server.cluster.bin)
	assert.Equal(t, "1", query(t, server.URL(), "SELECT 1"))

	oldLinux := "#!/bin/sh\necho \"libc.so.6: version 'GLIBC_2.36' not found\" >&2; exit 1\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "initdb"), []byte(oldLinux), 0o755))
	_, err = f.find(t.Context(), paths)
	for _, said := range []string{"GLIBC_2.36' not found", "needs glibc 2.36", "apt install postgresql", "EARSHOT_DATABASE_URL"} {
		assert.ErrorContains(t, err, said)
	}
}

// openDir can be entered by the account that runs Postgres for root.
func openDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "download-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	require.NoError(t, err, "%s %v", program, args)
	return strings.TrimSpace(string(out))
}

// packInstalled returns an archive whose programs hand over to the installed ones, under each name that a build has.
func packInstalled(t *testing.T) string {
	t.Helper()
	installed, err := finder{candidates: installedDirs()}.find(t.Context(), layout{t.TempDir()})
	require.NoError(t, err)
	dir := t.TempDir()
	for _, cpu := range []string{"x86_64", "aarch64"} {
		for _, system := range []string{"unknown-linux-gnu", "unknown-linux-musl", "apple-darwin"} {
			bin := filepath.Join(dir, fmt.Sprintf("postgresql-%s-%s-%s", pinnedVersion, cpu, system), "bin")
			require.NoError(t, os.MkdirAll(bin, 0o700))
			for _, name := range []string{"postgres", "initdb", "pg_ctl", "psql", "createdb"} {
				script := fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", filepath.Join(installed, name))
				require.NoError(t, os.WriteFile(filepath.Join(bin, name), script, 0o700))
			}
		}
	}
	archive := filepath.Join(t.TempDir(), "build.tar.gz")
	run(t, "sh", "-c", `cd "$1" && tar -czf "$2" postgresql-*`, "sh", dir, archive)
	return archive
}

// moduleTrusting returns a go.mod whose library has the archive's checksum for every build.
func moduleTrusting(t *testing.T, archive string) string {
	t.Helper()
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return data
	}
	dir := t.TempDir()
	copied := filepath.Join(dir, "library")
	require.NoError(t, os.CopyFS(copied, os.DirFS(run(t, "go", "list", "-m", "-f", "{{.Dir}}", library))))
	manifest := filepath.Join(copied, "internal", "binaries", "manifest.json")
	sum := fmt.Appendf(nil, "%x", sha256.Sum256(read(archive)))
	require.NoError(t, os.WriteFile(manifest, regexp.MustCompile(`[0-9a-f]{64}`).ReplaceAll(read(manifest), sum), 0o600))

	own := strings.TrimSuffix(run(t, "go", "env", "GOMOD"), ".mod")
	module := fmt.Appendf(read(own+".mod"), "\nreplace %s => %q\n", library, copied)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), module, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), read(own+".sum"), 0o600))
	return filepath.Join(dir, "go.mod")
}
