package postgres

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience = time.Minute

// ownerDirVariable turns the test binary into a process that only runs a cluster, for tests to kill.
const ownerDirVariable = "POSTGRES_TEST_OWNER_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerDirVariable); dir != "" {
		if _, err := Start(context.Background(), dir); err != nil {
			panic(err)
		}
		time.Sleep(patience)
		return
	}
	m.Run()
}

func start(t *testing.T, dir string) *Server {
	t.Helper()
	server, err := Start(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	return server
}

// query runs statements and returns the first value of the last.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	return string(results[len(results)-1].Rows[0][0])
}

func postmasterID(t *testing.T, dir string) int {
	t.Helper()
	pid, _ := (&cluster{paths: layout{filepath.Join(dir, "postgres")}}).recordedPostmaster()
	require.Positive(t, pid)
	return pid
}

func TestClusterIsPrivateAndDurable(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o700))
	_, err := RunningURL(t.Context(), dir)
	require.ErrorIs(t, err, ErrNotRunning)

	server := start(t, dir)
	for sql, want := range map[string]string{
		"SHOW fsync":              "on",
		"SHOW synchronous_commit": "on",
		"SHOW listen_addresses":   "",
		"SHOW server_encoding":    "UTF8",
		"SELECT lower('ÉÖЖ')":     "éöж",
	} {
		assert.Equal(t, want, query(t, server.URL(), sql), sql)
	}
	for _, path := range []string{dir, filepath.Join(dir, "postgres")} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), path)
		assert.EqualValues(t, os.Geteuid(), ownerOf(info).Uid, path)
	}

	url, err := RunningURL(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, server.URL(), url)
	_, err = Start(t.Context(), dir)
	require.ErrorIs(t, err, ErrInUse)

	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "SELECT 'an agent wrote this'::int")
	require.Error(t, err)
	require.NoError(t, server.Stop(), "an open session must not hold up the stop")
	log, err := os.ReadFile(server.cluster.paths.log())
	require.NoError(t, err)
	assert.Contains(t, string(log), "database system is shut down")
	assert.NotContains(t, string(log), "an agent wrote this")
	_, err = RunningURL(t.Context(), dir)
	require.ErrorIs(t, err, ErrNotRunning)
}

func TestAwkwardPathsWorkWithPgDump(t *testing.T) {
	t.Parallel()
	for name, sub := range map[string]string{"long": strings.Repeat("long,", 40), "odd": "a b+é&%"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), sub)
			server := start(t, dir)
			query(t, server.URL(), "CREATE TABLE kept (); SELECT 1")

			url, err := RunningURL(t.Context(), dir)
			require.NoError(t, err)
			bin := server.cluster.bin
			dump, err := exec.Command(filepath.Join(bin, "pg_dump"), url).CombinedOutput()
			require.NoError(t, err, string(dump))
			assert.Contains(t, string(dump), "CREATE TABLE public.kept")

			assert.NotContains(t, strings.ReplaceAll(url, filepath.Dir(dir), ""), "/tmp", "a cleaner may empty that folder")
		})
	}
}

func TestDataSurvivesEveryKindOfDeath(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "postgres/cluster/draft/left-by-a-killed-initdb"), 0o700))
	rows := 0
	addRow := func(t *testing.T, url string) {
		rows++
		got := query(t, url, "CREATE TABLE IF NOT EXISTS kept (); INSERT INTO kept DEFAULT VALUES; SELECT count(*) FROM kept")
		require.Equal(t, strconv.Itoa(rows), got)
	}
	runOwner := func(t *testing.T) *os.Process {
		owner := exec.Command(os.Args[0])
		owner.Env = append(os.Environ(), ownerDirVariable+"="+dir)
		require.NoError(t, owner.Start())
		t.Cleanup(func() { _ = owner.Process.Kill() })
		addRow(t, awaitURL(t, dir))
		return owner.Process
	}
	kill := func(t *testing.T, owner *os.Process) {
		require.NoError(t, owner.Kill())
		_, err := owner.Wait()
		require.NoError(t, err)
	}

	t.Run("Earshot is killed", func(t *testing.T) {
		kill(t, runOwner(t))
		addRow(t, start(t, dir).URL())
	})
	t.Run("both are killed and the process id is reused", func(t *testing.T) {
		owner := runOwner(t)
		pid := postmasterID(t, dir)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		kill(t, owner)

		c := &cluster{paths: layout{filepath.Join(dir, "postgres")}}
		record, err := os.ReadFile(c.pidFile())
		require.NoError(t, err)
		lock, err := c.evictOrphans(t.Context())
		require.NoError(t, err)
		require.NoError(t, lock.Close())
		account, err := serverAccount(c.paths.home())
		require.NoError(t, err)
		bystander, err := startProcess(command("sleep", account, "60"))
		require.NoError(t, err)
		reused := strings.Replace(string(record), strconv.Itoa(pid), strconv.Itoa(bystander.cmd.Process.Pid), 1)
		require.NoError(t, os.WriteFile(c.pidFile(), []byte(reused), 0o644))

		addRow(t, start(t, dir).URL())
		require.NoError(t, bystander.cmd.Process.Signal(syscall.Signal(0)), "the unrelated process must live")
		require.NoError(t, bystander.stop())
	})
	t.Run("an orphan still runs", func(t *testing.T) {
		paths := layout{filepath.Join(dir, "postgres")}
		c, err := openCluster(t.Context(), paths)
		require.NoError(t, err)
		url, err := paths.url()
		require.NoError(t, err)
		orphan, err := c.launch(t.Context(), url)
		require.NoError(t, err)
		addRow(t, url)

		addRow(t, start(t, dir).URL())
		<-orphan.exited
	})
	t.Run("Postgres alone is killed", func(t *testing.T) {
		start(t, dir)
		require.NoError(t, syscall.Kill(postmasterID(t, dir), syscall.SIGKILL))
		addRow(t, awaitURL(t, dir))
	})
}

func awaitURL(t *testing.T, dir string) (url string) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		url, err = RunningURL(t.Context(), dir)
		return err == nil
	}, patience, pollInterval)
	return url
}

func TestFailedStartShowsTheLogAndFreesTheDirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, dir)
	forked, err := syscall.Dup(int(server.owner.Fd())) // As a child holds it until its exec.
	require.NoError(t, err)
	defer func() { assert.NoError(t, syscall.Close(forked)) }()
	require.NoError(t, server.Stop())
	config := filepath.Join(server.cluster.paths.data(), "postgresql.auto.conf")

	require.NoError(t, os.WriteFile(config, []byte("no_such_setting = 1\n"), 0o600))
	_, err = Start(t.Context(), dir)
	require.ErrorContains(t, err, "no_such_setting")

	require.NoError(t, os.WriteFile(config, nil, 0o600))
	start(t, dir)
}
