package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/auth"
	"earshot/internal/domain"
)

const (
	repo = "acme/api"
	// teams is how many routes have a channel of their own.
	teams = 20
)

// world is one Earshot with a database, a Slack and a GitHub of its own.
type world struct {
	*rig.Server
	bench  *bench
	client *client
	db     *pgxpool.Pool
	slack  *slacktest.Server
	// workers are those in processes of their own.
	workers []*rig.Server
	// temporal is the process id of an outside Temporal, or 0.
	temporal int
	// accepted counts the submissions since the start that were answered with success.
	accepted int
	started  time.Time
}

// setup describes a world. Its zero value has every role, an empty database and the embedded Temporal.
type setup struct {
	apiOnly     bool
	temporal    *rig.Temporal
	databaseURL string
	// ownPostgres has Earshot run its embedded Postgres.
	ownPostgres bool
	// workers is how many worker processes run beside the server.
	workers int
	// workspace holds more settings for the one workspace, and env more variables.
	workspace string
	env       []string
}

func teamPath(team int) string    { return fmt.Sprintf("/v1/team-%c", 'a'+team) }
func teamChannel(team int) string { return fmt.Sprintf("C0TEAM%02d", team) }

// settings raises the budgets, and leaves pacing, caps and redaction as they come.
func settings() string {
	text := `limits: {submissions_per_hour: 1000000, observations_per_hour: 1000000, megabytes_per_day: 10000}
trusted_proxies: [127.0.0.1/32]
workspaces:
  - name: default
    slack: {channel: C0ALERTS}
    github: {repo: ` + repo + `}
    routes:
`
	for team := range teams {
		text += fmt.Sprintf("      - {name: team-%d, match: {path: %q}, slack: {channel: %s}}\n", team, teamPath(team)+"/**", teamChannel(team))
	}
	return text
}

func (b *bench) newWorld(ctx context.Context, s setup) (*world, error) {
	w := &world{bench: b, slack: slacktest.New(slacktest.Options{}), started: time.Now()}
	github := githubtest.New(githubtest.Options{Repos: []string{repo}})
	b.later(func() error { w.slack.Close(); github.Close(); return nil })
	dataDir, err := os.MkdirTemp(b.scratch, "data")
	if err != nil {
		return nil, err
	}
	configPath := filepath.Join(dataDir, "earshot.yaml")
	if err := os.WriteFile(configPath, []byte(settings()+"    "+s.workspace), 0o600); err != nil {
		return nil, err
	}
	if s.databaseURL == "" && !s.ownPostgres {
		if s.databaseURL, err = b.newDatabase(ctx); err != nil {
			return nil, err
		}
	}
	env := []string{
		"EARSHOT_DATA_DIR=" + dataDir, "EARSHOT_CONFIG=" + configPath, "EARSHOT_DATABASE_URL=" + s.databaseURL,
		"EARSHOT_SLACK_BOT_TOKEN=" + slacktest.BotToken, "EARSHOT_SLACK_API_URL=" + w.slack.URL,
		"EARSHOT_GITHUB_TOKEN=" + githubtest.Token, "EARSHOT_GITHUB_API_URL=" + github.URL,
	}
	env = append(env, s.env...)
	if s.temporal != nil {
		env, w.temporal = append(env, "EARSHOT_TEMPORAL_ADDRESS="+s.temporal.Address), s.temporal.PID()
	}
	w.Server = rig.NewServer(b.bin, map[bool]string{true: "api", false: "all"}[s.apiOnly], env...)
	for range s.workers {
		w.workers = append(w.workers, rig.NewServer(b.bin, "worker", env...))
	}
	for _, server := range w.servers() {
		b.later(func() error { return stop(server) })
		if err := server.Start(); err != nil {
			return nil, err
		}
	}
	if !s.ownPostgres {
		if w.db, err = b.connect(ctx, s.databaseURL); err != nil {
			return nil, err
		}
	}
	w.client = b.newClient(w.URL)
	return w, nil
}

// newOutsideWorld is a world beside a new Temporal.
func (b *bench) newOutsideWorld(ctx context.Context, databaseURL string) (*world, error) {
	temporal, err := b.startTemporal(ctx)
	if err != nil {
		return nil, err
	}
	return b.newWorld(ctx, setup{temporal: temporal, databaseURL: databaseURL})
}

func (w *world) servers() []*rig.Server { return append([]*rig.Server{w.Server}, w.workers...) }

func (w *world) pids() (pids []int) {
	for _, server := range w.servers() {
		pids = append(pids, server.PID())
	}
	return pids
}

// stop fails if the server logged an error, since its figures may then not be those of the work intended.
func stop(server *rig.Server) error {
	if err := server.Stop(); err != nil {
		return fmt.Errorf("stop Earshot: %w\n%s", err, server.Output())
	}
	for line := range strings.Lines(server.Output()) {
		if strings.Contains(line, `"level":"ERROR"`) {
			return fmt.Errorf("the server logged: %s", line)
		}
	}
	return nil
}

func (w *world) submit(ctx context.Context, requests []request) error {
	got, err := w.client.send(ctx, requests)
	w.accepted += len(got.took)
	return err
}

func (w *world) newToken(ctx context.Context, role string) (string, error) {
	token, hash := auth.NewToken(role)
	if _, err := w.db.Exec(ctx, "INSERT INTO tokens (id, workspace, name, role, hash) VALUES ($1, 'default', 'bench', $2, $3)",
		domain.NewID(domain.TokenPrefix, time.Now()), role, hash); err != nil {
		return "", fmt.Errorf("store a token: %w", err)
	}
	return token, nil
}

func (w *world) count(ctx context.Context, sql string, args ...any) (n int, err error) {
	if err := w.db.QueryRow(ctx, sql, args...).Scan(&n); err != nil {
		return 0, fmt.Errorf("count: %w", err)
	}
	return n, nil
}
