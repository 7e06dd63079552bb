// Package e2e tests the built binary as its users meet it, on real Postgres and Temporal, with stand-ins for Slack and GitHub.
package e2e

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/store/pgtest"
)

const (
	channel = "C0ALERTS"
	repo    = "acme/api"
)

var bin rig.Binaries

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them fit than there are cores.
	_ = flag.Set("test.parallel", "4")
	var err error
	if bin, err = rig.Build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// setup describes a world. Its zero value is one server with the embedded Temporal, both stand-ins
// connected, a quick pace, and X-Forwarded-For believed so that a test can be several sources.
type setup struct {
	// config is YAML beside the trusted_proxies and publishing keys.
	config string
	// publishing replaces single publishing settings, and realPace leaves the rest at their defaults.
	publishing map[string]string
	realPace   bool
	// env is added last, so "NAME=" unsets a variable.
	env             []string
	slack           slacktest.Options
	github          githubtest.Options
	outsideTemporal bool
	// errorsExpected lets the server log errors.
	errorsExpected bool
	// before runs just before the first start, which then finds an empty database.
	before func(*world)
}

// world is a running Earshot with a database, a Slack and a GitHub of its own.
type world struct {
	*rig.Server
	t           *testing.T
	setup       setup
	env         []string
	dataDir     string
	configPath  string
	databaseURL string
	db          *pgxpool.Pool
	temporal    *rig.Temporal
	slack       *slacktest.Server
	github      *githubtest.Server
}

// newWorld marks the test as parallel and starts a world for it.
func newWorld(t *testing.T, s setup) *world {
	t.Helper()
	t.Parallel()
	s.github.Repos = append(s.github.Repos, repo)
	newDatabase := databaseWithSchemas
	if s.before != nil || s.outsideTemporal {
		newDatabase = pgtest.EmptyURL
	}
	w := &world{
		t: t, setup: s, dataDir: t.TempDir(), databaseURL: newDatabase(t),
		slack: slacktest.New(s.slack), github: githubtest.New(s.github),
	}
	t.Cleanup(func() {
		assert.Empty(t, w.slack.Violations(), "Slack's limits")
		assert.Empty(t, w.github.Violations(), "GitHub's limits")
		w.slack.Close()
		w.github.Close()
	})
	var err error
	w.db, err = pgxpool.New(t.Context(), w.databaseURL)
	require.NoError(t, err)
	t.Cleanup(w.db.Close)

	w.configPath = filepath.Join(w.dataDir, "earshot.yaml")
	w.configure(s.config)
	w.env = []string{
		"EARSHOT_DATA_DIR=" + w.dataDir, "EARSHOT_CONFIG=" + w.configPath, "EARSHOT_DATABASE_URL=" + w.databaseURL,
		"EARSHOT_SLACK_BOT_TOKEN=" + slacktest.BotToken, "EARSHOT_SLACK_API_URL=" + w.slack.URL,
		"EARSHOT_GITHUB_TOKEN=" + githubtest.Token, "EARSHOT_GITHUB_API_URL=" + w.github.URL,
	}
	if !strings.Contains(s.config, "workspaces:") {
		w.env = append(w.env, "EARSHOT_SLACK_CHANNEL="+channel, "EARSHOT_GITHUB_REPO="+repo)
	}
	if s.outsideTemporal {
		w.temporal = rig.NewTemporal(bin, databaseWithSchemas(t))
		require.NoError(t, w.temporal.Start())
		t.Cleanup(w.temporal.Kill)
		w.env = append(w.env, "EARSHOT_TEMPORAL_ADDRESS="+w.temporal.Address)
	}
	w.env = append(w.env, s.env...)
	w.Server = w.newServer("all")
	if s.before != nil {
		s.before(w)
	}
	require.NoError(t, w.Start())
	return w
}

// databaseWithSchemas has Earshot's tables and Temporal's, which take longer to make than most stories take to play.
func databaseWithSchemas(t testing.TB) string {
	return pgtest.URLAfter(t, "temporal", func(url string) error {
		temporal := rig.NewTemporal(bin, url)
		return errors.Join(temporal.Start(), temporal.Stop())
	})
}

// configure writes the config file, which a running server reloads.
func (w *world) configure(config string) {
	settings := map[string]string{}
	if !w.setup.realPace {
		settings = map[string]string{
			"slack_interval": "5ms", "github_interval": "5ms", "slack_edit_interval": "1s", "github_edit_interval": "1s", "settle": "2s",
		}
	}
	maps.Copy(settings, w.setup.publishing)
	config += "\ntrusted_proxies: [127.0.0.1/32]\npublishing: {"
	for key, value := range settings {
		config += key + ": " + value + ", "
	}
	require.NoError(w.t, os.WriteFile(w.configPath, []byte(config+"}\n"), 0o600))
}

// newServer returns another process of this world, not yet started.
func (w *world) newServer(role string, env ...string) *rig.Server {
	server := rig.NewServer(bin, role, append(append([]string{}, w.env...), env...)...)
	w.t.Cleanup(func() {
		assert.NoError(w.t, server.Stop(), "a clean stop")
		if !w.setup.errorsExpected {
			assert.NotContains(w.t, server.Output(), `"level":"ERROR"`)
		}
		if w.t.Failed() {
			w.t.Logf("output of the %s process:\n%s", role, server.Output())
		}
	})
	return server
}

// afterOtherStories ends a story that has a long wait ahead. The story gives up its place among those that run
// at once, and queues again with the rest of it, while its world runs on.
func (w *world) afterOtherStories(rest func(*testing.T)) {
	story := w.t
	story.Run("afterwards", func(t *testing.T) {
		t.Parallel()
		w.t = t
		t.Cleanup(func() { w.t = story })
		rest(t)
	})
}

// crash is kill -9 and a new start.
func (w *world) crash() {
	w.t.Helper()
	w.Kill()
	require.NoError(w.t, w.Start())
}

// restart is a clean stop and a new start, with any further variables.
func (w *world) restart(env ...string) {
	w.t.Helper()
	require.NoError(w.t, w.Stop())
	w.Env = append(w.Env, env...)
	require.NoError(w.t, w.Start())
}
