package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
)

func (w *world) metrics() string {
	return string(w.call(http.StatusOK, http.MethodGet, "/metrics", nil, "Authorization", "Bearer "+w.Token).Body)
}

// doctorSays runs the checks that the Health page shows too, and returns what they print.
func (w *world) doctorSays() string {
	out, _ := rig.Command(bin.Earshot, w.Env, "doctor").CombinedOutput()
	return string(out)
}

func TestADatabaseThatCannotStoreReportsIsNotHealthy(t *testing.T) {
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true})
	alter := func(setting string) func() {
		return func() {
			w.ddl(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I ` + setting + `', current_database()); END $$;
				SELECT pg_terminate_backend(pid) FROM pg_stat_activity
				WHERE datname = current_database() AND pid <> pg_backend_pid()`)
		}
	}
	for _, fault := range []struct {
		name, cause string
		begin, end  func()
	}{
		{"read-only", "read-only transaction", alter("SET default_transaction_read_only = on"), alter("RESET ALL")},
		{"no room for the tables", "No space left", func() {
			w.ddl(`CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql
				AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
				CREATE TRIGGER no_space BEFORE INSERT ON reports FOR EACH ROW EXECUTE FUNCTION no_space()`)
		}, func() { w.ddl("DROP TRIGGER no_space ON reports") }},
	} {
		fault.begin()
		w.await(fault.name, func() bool {
			_, _ = w.Do(http.MethodPost, "/api/v1/feedback", defect(1))
			return strings.Contains(w.doctorSays(), fault.cause)
		})
		w.await(fault.name+" in the metrics", func() bool {
			return strings.Contains(w.metrics(), "\nearshot_database_up 1\n")
		})
		assert.Contains(t, w.metrics(), "\nearshot_database_writable 0\n", fault.name)
		assert.False(t, w.Ready(), fault.name)

		fault.end()
		w.await("recovery", func() bool {
			reply, _ := w.Do(http.MethodPost, "/api/v1/feedback", defect(1))
			return reply.Status == http.StatusCreated && w.Ready()
		})
	}
}

func TestDoctorNoticesAProxyUntilItIsTrusted(t *testing.T) {
	const warning = "127.0.0.1 is your proxy, add it to trusted_proxies"
	w := newWorld(t, setup{before: func(w *world) { require.NoError(t, os.WriteFile(w.configPath, []byte("{}"), 0o600)) }})
	w.submit(defect(1))
	assert.NotContains(t, w.doctorSays(), warning)
	w.submit(defect(2), from(1)...)
	assert.Contains(t, w.doctorSays(), warning)
	w.configure("")
	w.await("the proxy to be trusted", func() bool { return !strings.Contains(w.doctorSays(), warning) })
}

func TestAWorkspaceWithDataLeavesTheSettingsOnlyWhenRetired(t *testing.T) {
	named := func(names ...string) (text string) {
		for _, name := range names {
			text += "\n- {name: " + name + ", domains: " + name + ".example, slack: {channel: " + channel + "}}"
		}
		return "workspaces:" + text
	}
	reloads := func(w *world) int { return strings.Count(w.Output(), "configuration reloaded") }
	w := newWorld(t, setup{config: named("unused"), errorsExpected: true})
	w.configure(named("acme"))
	w.await("a workspace with no data to be renamed", func() bool { return reloads(w) == 1 })
	w.command("/pause", `{"workspace": "acme"}`)
	w.file(critical(1))

	w.configure(named("acme-inc"))
	w.await("the refusal", func() bool { return strings.Contains(w.doctorSays(), "retired_workspaces: [acme]") })
	w.command("/resume", `{"workspace": "acme"}`)
	w.alerts(1)
	require.NoError(t, w.Stop())
	require.ErrorContains(t, w.newServer("api").Start(), "`name: acme`")

	w.configure(named("acme-inc") + "\nretired_workspaces: Acme")
	require.NoError(t, w.Start())
	w.configure(named("acme-inc", "beta"))
	w.await("the retired name to be needed no more", func() bool { return reloads(w) == 2 })
}

// ddl runs statements that change no rows.
func (w *world) ddl(sql string) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), sql)
	require.NoError(w.t, err)
}
