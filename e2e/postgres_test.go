package e2e

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

// behindPgBouncer returns the URL of a real PgBouncer in front of the world's database.
func (w *world) behindPgBouncer(program, mode string) string {
	database := w.db.Config().ConnConfig
	dir, err := os.MkdirTemp("/tmp", "pgbouncer-")
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, os.RemoveAll(dir)) })
	require.NoError(w.t, os.Chmod(dir, 0o755))
	address := rig.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	// The test cluster itself has only a socket in a private folder.
	relay, _, err := rig.NewPostgresRelay(context.WithoutCancel(w.t.Context()), w.db.Config().ConnString())
	require.NoError(w.t, err)
	w.t.Cleanup(relay.Close)
	_, relayPort, _ := net.SplitHostPort(relay.Address)
	settings := fmt.Sprintf("[databases]\nearshot = host=127.0.0.1 port=%s dbname=%s user=%s\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\n"+
		"pool_mode = %s\ndefault_pool_size = 80\n",
		relayPort, database.Database, database.User, port, mode)
	if os.Geteuid() == 0 {
		// It refuses to run as root.
		settings += "user = nobody\n"
	}
	file := filepath.Join(dir, "pgbouncer.ini")
	require.NoError(w.t, os.WriteFile(file, []byte(settings), 0o644))
	pooler := &rig.Process{Path: program, Args: []string{file}}
	pooler.Ready = func() bool { return strings.Contains(pooler.Output(), "process up") }
	require.NoError(w.t, pooler.Start())
	w.t.Cleanup(func() {
		assert.NoError(w.t, w.Stop())
		pooler.Kill()
	})
	return "postgres://" + database.User + "@" + address + "/earshot?sslmode=disable"
}

func TestTheEmbeddedTemporalRunsThroughPgBouncer(t *testing.T) {
	program := rig.SystemProgram(t, "pgbouncer")
	w := newWorld(t, setup{before: func(w *world) {
		w.Env = append(w.Env, "EARSHOT_DATABASE_URL="+w.behindPgBouncer(program, "session"))
	}})
	w.file(critical(1))
	w.alerts(1)
	assert.NotContains(t, w.doctorSays(), "Database connections")

	// Without prepared statements, nothing fails in transaction mode until a notification or a lock is lost.
	pooled := w.behindPgBouncer(program, "transaction") + "&default_query_exec_mode=exec"
	api := w.newServer("api", "EARSHOT_DATABASE_URL="+pooled, "EARSHOT_DATA_DIR="+t.TempDir())
	require.NoError(t, api.Start())
	said, _ := rig.Command(bin.Earshot, api.Env, "doctor").CombinedOutput()
	assert.Contains(t, string(said), "session mode")
}

func TestADatabaseUsersMissingRightsAndConnectionsAreNamed(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.EmptyURL(t))
	require.NoError(t, err)
	name := address.Path[1:]
	address.User = url.User("earshot") // The cluster's superuser.
	admin, err := pgx.Connect(t.Context(), address.String())
	require.NoError(t, err)
	defer func() { assert.NoError(t, admin.Close(t.Context())) }()
	grant := func(sql string) {
		_, err := admin.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	guest := "guest_" + strings.ToLower(domain.NewID("", time.Now()))
	grant("CREATE ROLE " + guest + " LOGIN CONNECTION LIMIT 10; GRANT CONNECT ON DATABASE " + name + " TO " + guest)
	address.User = url.User(guest)
	env := []string{"EARSHOT_DATA_DIR=" + t.TempDir(), "EARSHOT_DATABASE_URL=" + address.String()}

	// Each message gives the statement that leads on.
	server := rig.NewServer(bin, "all", env...)
	defer server.Kill()
	for _, remedy := range []string{
		`GRANT USAGE, CREATE ON SCHEMA public TO "` + guest + `"`, `GRANT CREATE ON DATABASE "` + name + `" TO "` + guest + `"`,
	} {
		require.ErrorContains(t, server.Start(), remedy)
		grant(remedy)
	}
	api := rig.NewServer(bin, "api", env...)
	require.NoError(t, api.Start())
	defer api.Kill()
	said, _ := rig.Command(bin.Earshot, api.Env, "doctor").CombinedOutput()
	assert.Contains(t, string(said), "Postgres allows 10, and under load this process alone opens up to 17")
}

func TestBackupsSuitTheServerBesideANewerPostgres(t *testing.T) {
	newer := filepath.Dir(rig.Tool(t, "pg_dump"))
	t.Parallel()
	source, dir := pgtest.Store(t), t.TempDir()
	var major int
	require.NoError(t, source.Pool.QueryRow(t.Context(), "SELECT current_setting('server_version_num')::int / 10000").Scan(&major))
	earshot := func(databaseURL string, args ...string) (string, error) {
		env := []string{"PATH=" + newer + ":" + os.Getenv("PATH"), "EARSHOT_DATA_DIR=" + dir, "EARSHOT_DATABASE_URL=" + databaseURL}
		out, err := rig.Command(bin.Earshot, env, args...).CombinedOutput()
		return string(out), err
	}
	dumpedBy := func(file string) string {
		listed, err := exec.Command(filepath.Join(newer, "pg_restore"), "--list", file).Output()
		require.NoError(t, err)
		return string(listed)
	}
	own, foreign, cut := filepath.Join(dir, "own"), filepath.Join(dir, "foreign"), filepath.Join(dir, "cut")
	sourceURL, serversOwn := source.Pool.Config().ConnString(), fmt.Sprintf("pg_dump version: %d.", major)
	out, err := earshot(sourceURL, "backup", own)
	require.NoError(t, err, out)
	assert.Contains(t, dumpedBy(own), serversOwn)
	require.NoError(t, exec.Command(filepath.Join(newer, "pg_dump"), "-Fc", "-n", "public", "-f", foreign, sourceURL).Run())
	require.NotContains(t, dumpedBy(foreign), serversOwn)

	whole, err := os.ReadFile(own)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)-200], 0o600))
	for _, file := range []string{own, foreign} {
		target := pgtest.EmptyURL(t)
		out, err = earshot(target, "restore", cut)
		require.Error(t, err, "a backup that was cut short leaves the database empty")
		assert.Contains(t, out, "pg_restore")
		out, err = earshot(target, "restore", file)
		require.NoError(t, err, out)
		restored, err := store.Open(t.Context(), target)
		require.NoError(t, err)
		assert.Equal(t, source.Sign("test", nil), restored.Sign("test", nil), "it is the same installation")
		restored.Close()
	}
}
