package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/jackc/pgx/v5"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/slack/slacktest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/embedded/postgres"
)

const (
	repo      = "acme/api"
	publicURL = "https://earshot.example"
)

// areas are the parts of the API, each with a Slack channel of its own.
var areas = []string{"billing", "search", "storage"}

const settings = `
trusted_proxies: [127.0.0.1/32]
limits: {submissions_per_hour: 100000, observations_per_hour: 100000}
workspaces:
  - name: acme
    domains: [api.acme.example]
    slack: {channel: C0STORAGE}
    github: {repo: ` + repo + `}
    routes:
      - {name: billing, match: {path: "/v1/billing/**"}, slack: {channel: C0BILLING}}
      - {name: search, match: {path: "/v1/search/**"}, slack: {channel: C0SEARCH}}
`

// paging adds to the workspace.
const paging = `    pagerduty: {routing_key: "${PAGERDUTY_KEY}"}
    webhooks: [{url: "${HOOK_URL}", secret: "${HOOK_SECRET}"}]
`

// site is a running installation, with its stand-ins.
type site struct {
	scenario
	dir   string
	began time.Time
	log   *log.Logger

	slackServer  *slacktest.Server
	githubServer *githubtest.Server
	pager        *pagerdutytest.Server
	hook         *webhooktest.Server
	// In the embedded set-up, both lists hold the one process.
	apis, workers []*rig.Server
	processes     []*rig.Process
	// postgres and temporal are nil in the embedded set-up.
	postgres *postgres.Server
	temporal *rig.Temporal
	// temporals counts the databases that the outside Temporal has had, which are kept to be searched for secrets.
	temporals int
	// The last API process and the last worker connect through these, which are nil in the embedded set-up.
	apiToPostgres, workerToPostgres, workerToTemporal *rig.Relay
	// searches are by place. What the embedded Temporal holds is searched each time before it is emptied.
	searches map[string]*search
}

func (s *site) dataDir() string { return filepath.Join(s.dir, "data") }

func (s *site) start(ctx context.Context, bin rig.Binaries) error {
	s.slackServer = slacktest.New(slacktest.Options{Limits: s.slack, Seed: s.seed})
	s.githubServer = githubtest.New(githubtest.Options{Repos: []string{repo}, Limits: s.github, Seed: s.seed})
	s.pager, s.hook = pagerdutytest.New(), webhooktest.New()
	configPath := filepath.Join(s.dir, "earshot.yaml")
	if err := errors.Join(os.Chmod(s.dir, 0o711), s.writeConfig(configPath)); err != nil {
		return err
	}
	env := []string{
		"EARSHOT_DATA_DIR=" + s.dataDir(), "EARSHOT_CONFIG=" + configPath, "EARSHOT_PUBLIC_URL=" + publicURL,
		"EARSHOT_SLACK_BOT_TOKEN=" + slacktest.BotToken, "EARSHOT_SLACK_API_URL=" + s.slackServer.URL,
		"EARSHOT_GITHUB_TOKEN=" + githubtest.Token, "EARSHOT_GITHUB_API_URL=" + s.githubServer.URL,
		"PAGERDUTY_KEY=" + pagerdutytest.RoutingKey, "EARSHOT_PAGERDUTY_API_URL=" + s.pager.URL,
		"HOOK_URL=" + s.hook.URL, "HOOK_SECRET=" + webhooktest.Secret,
	}
	if s.embedded {
		s.apis = []*rig.Server{rig.NewServer(bin, "all", env...)}
		s.workers, s.processes = s.apis, []*rig.Process{&s.apis[0].Process}
	} else if err := s.layOut(ctx, bin, env); err != nil {
		return err
	}
	for _, p := range s.processes {
		if err := p.Start(); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) writeConfig(path string) error {
	publishing, err := yaml.MarshalWithOptions(s.publishing, yaml.Flow(true))
	if err != nil {
		return fmt.Errorf("encode the settings: %w", err)
	}
	text := settings
	if s.paged {
		text += paging
	}
	text += "publishing: " + string(publishing)
	if !s.noOwnPattern {
		text += `redact: {patterns: ["` + ownPrefix + `[A-Za-z0-9]+"]}`
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

func (s *site) layOut(ctx context.Context, bin rig.Binaries, env []string) (err error) {
	if s.postgres, err = postgres.Start(ctx, s.dataDir()); err != nil {
		return err
	}
	store, err := s.newTemporalStore(ctx)
	if err != nil {
		return err
	}
	s.temporal = rig.NewTemporal(bin, store)
	s.processes = append(s.processes, &s.temporal.Process)
	env = append(env, "EARSHOT_DATABASE_URL="+s.postgres.URL(), "EARSHOT_TEMPORAL_ADDRESS="+s.temporal.Address)
	for range 2 {
		api, worker := rig.NewServer(bin, "api", env...), rig.NewServer(bin, "worker", env...)
		s.apis, s.workers = append(s.apis, api), append(s.workers, worker)
		s.processes = append(s.processes, &api.Process, &worker.Process)
	}
	return s.addRelays(ctx, s.apis[1], s.workers[1])
}

func (s *site) addRelays(ctx context.Context, api, worker *rig.Server) error {
	var apiURL, workerURL string
	var errs [3]error
	s.apiToPostgres, apiURL, errs[0] = rig.NewPostgresRelay(ctx, s.postgres.URL())
	s.workerToPostgres, workerURL, errs[1] = rig.NewPostgresRelay(ctx, s.postgres.URL())
	s.workerToTemporal, errs[2] = rig.NewRelay(ctx, "tcp", s.temporal.Address)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	api.Env = append(api.Env, "EARSHOT_DATABASE_URL="+apiURL)
	worker.Env = append(worker.Env, "EARSHOT_DATABASE_URL="+workerURL, "EARSHOT_TEMPORAL_ADDRESS="+s.workerToTemporal.Address)
	return nil
}

// newTemporalStore creates an empty database and returns its URL.
func (s *site) newTemporalStore(ctx context.Context) (string, error) {
	s.temporals++
	name := fmt.Sprintf("temporal_%d", s.temporals)
	if err := s.withDatabase(ctx, "", func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "CREATE DATABASE "+name)
		return err
	}); err != nil {
		return "", fmt.Errorf("create a database for Temporal: %w", err)
	}
	return s.databaseURL(ctx, name)
}

// databaseURL returns the URL of a database in the cluster, or with "" of Earshot's own.
func (s *site) databaseURL(ctx context.Context, name string) (string, error) {
	own, err := postgres.RunningURL(ctx, s.dataDir())
	if err != nil || name == "" {
		return own, err
	}
	address, err := url.Parse(own)
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), nil
}

func (s *site) withDatabase(ctx context.Context, name string, fn func(*pgx.Conn) error) error {
	address, err := s.databaseURL(ctx, name)
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	return errors.Join(fn(conn), conn.Close(ctx))
}

// close stops everything, and removes the directory or, to keep the logs, only the data.
func (s *site) close(keepLogs bool) error {
	var errs []error
	for i, p := range slices.Backward(s.processes) {
		if err := p.Stop(); err != nil {
			errs = append(errs, fmt.Errorf("stop %v: %w", p.Args, err))
		}
		errs = append(errs, os.WriteFile(filepath.Join(s.dir, fmt.Sprintf("process-%d.log", i)), []byte(p.Output()), 0o600))
	}
	if s.postgres != nil {
		errs = append(errs, s.postgres.Stop())
	}
	s.slackServer.Close()
	s.githubServer.Close()
	s.pager.Close()
	s.hook.Close()
	doomed := s.dir
	if keepLogs || errors.Join(errs...) != nil {
		doomed = s.dataDir()
		s.log.Printf("the logs are in %s", s.dir)
	}
	return errors.Join(append(errs, os.RemoveAll(doomed))...)
}
