package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"earshot/activities/destinations"
	"earshot/api"
	"earshot/api/httpx"
	"earshot/cmd/earshot/datadir"
	"earshot/integrations/github"
	"earshot/integrations/slack"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/embedded/postgres"
	"earshot/internal/embedded/temporal"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/worker"
)

// server wires one process together.
type server struct {
	role role
	load func() (*config.Config, error)
	out  io.Writer
	// prepare, if set, has the database to itself before any work starts.
	prepare func(context.Context) error

	cfg         *config.Live
	databaseURL string
	db          *store.DB
	hub         *notify.Hub
	router      *route.Router
	index       *dedupe.Index
	adminToken  string
	tokens      *auth.Service
	clients     destinations.Clients
	worker      *worker.Worker

	// jobs run until the process is told to stop. Then the closers run, last first.
	jobs    []func(context.Context) error
	closers []func() error
}

func (s *server) run(ctx context.Context) (err error) {
	defer func() {
		for _, closer := range slices.Backward(s.closers) {
			err = errors.Join(err, closer())
		}
	}()
	listener, err := s.listen()
	if err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	if s.prepare != nil {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	if s.role != roleAPI {
		if err := s.setUpWorker(ctx); err != nil {
			return err
		}
	}
	e := api.New(s.ready)
	httpx.ServeUnder(e, s.cfg.Get().Env.PublicURL)
	if err := s.setUpMetrics(e); err != nil {
		return err
	}
	if s.role != roleWorker {
		if err := s.setUpAPI(ctx, e, listener); err != nil {
			return err
		}
	}
	s.jobs = append(s.jobs, func(ctx context.Context) error { return api.Serve(ctx, e, listener) })
	slog.Info("serving", "role", s.role, "address", listener.Addr().String(), "version", version)

	group, ctx := errgroup.WithContext(ctx)
	for _, job := range s.jobs {
		group.Go(func() error { return job(ctx) })
	}
	return group.Wait()
}

// listen reads the settings and takes the port, so that a mistake in either shows before anything is started.
func (s *server) listen() (net.Listener, error) {
	cfg, err := s.load()
	if err != nil {
		return nil, err
	}
	for _, warning := range cfg.Warnings(os.Environ()) {
		slog.Warn(warning)
	}
	listener, err := net.Listen("tcp", cfg.Env.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: set EARSHOT_LISTEN to another address", err)
	}
	if strings.HasSuffix(cfg.Env.PublicURL, ":0") {
		cfg.Env.PublicURL = config.URLOf(listener.Addr().String())
	}
	s.cfg = config.NewLive(cfg)
	s.background(func(ctx context.Context) {
		s.cfg.Watch(ctx, func() (*config.Config, error) { return s.reload(ctx) })
	})
	return listener, nil
}

// connect reaches what both roles use.
func (s *server) connect(ctx context.Context) (err error) {
	env := s.cfg.Get().Env
	if s.databaseURL = string(env.DatabaseURL); s.databaseURL == "" {
		var stop func() error
		if s.databaseURL, stop, err = embeddedPostgres(ctx, env.DataDir, s.role != roleAll); err != nil {
			return err
		}
		s.closers = append(s.closers, stop)
	}
	if s.db, err = s.openStore(ctx); err != nil {
		return err
	}
	if err := s.recordWorkspaces(ctx, s.cfg.Get()); err != nil {
		return err
	}
	s.hub, s.router = notify.NewHub(s.db.Pool), route.New(s.cfg)
	s.background(s.hub.Run)
	if s.adminToken = string(env.AdminToken); s.adminToken == "" && s.role != roleWorker {
		if s.adminToken, err = datadir.AdminToken(env.DataDir); err != nil {
			return err
		}
	}
	s.tokens = auth.New(s.db, s.hub, s.adminToken)

	timeout := s.cfg.Get().Publishing.Timeout
	if env.Slack.BotToken != "" {
		s.clients.Slack = slack.New(slack.Options{Token: string(env.Slack.BotToken), APIURL: env.Slack.APIURL, Timeout: timeout})
	}
	if env.GitHub.Token != "" || env.GitHub.AppID != 0 {
		s.clients.GitHub, err = github.New(github.Options{
			Token: string(env.GitHub.Token), AppID: env.GitHub.AppID, AppKey: string(env.GitHub.AppKey),
			APIURL: env.GitHub.APIURL, Timeout: timeout, Throttle: s.db.Throttle(string(domain.GitHub)),
		})
	}
	return err
}

// embeddedPostgres starts the data directory's cluster. With share, one that another process runs will do.
func embeddedPostgres(ctx context.Context, dataDir string, share bool) (url string, stop func() error, err error) {
	cluster, err := postgres.Start(ctx, dataDir)
	if errors.Is(err, postgres.ErrInUse) && share {
		url, err = postgres.RunningURL(ctx, dataDir)
		return url, func() error { return nil }, err
	}
	if err != nil {
		return "", nil, err
	}
	return cluster.URL(), cluster.Stop, nil
}

func (s *server) openStore(ctx context.Context, settings ...store.Setting) (*store.DB, error) {
	db, err := store.Open(ctx, s.databaseURL, settings...)
	if err != nil && s.cfg.Get().Env.DatabaseURL != "" {
		return nil, fmt.Errorf("EARSHOT_DATABASE_URL: %w", err)
	}
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() error { db.Close(); return nil })
	return db, nil
}

// mostConnections is how many connections to Postgres this process can have open.
func (s *server) mostConnections() int {
	const listener = 1
	pool := int(s.db.Pool.Config().MaxConns)
	switch {
	case s.role == roleAPI:
		return listener + pool
	case s.cfg.Get().Env.Temporal.Address != "":
		return listener + 2*pool
	default:
		return listener + 2*pool + temporal.MostConnections()
	}
}

func (s *server) background(job func(context.Context)) {
	s.jobs = append(s.jobs, func(ctx context.Context) error { job(ctx); return nil })
}

// ready leaves an outside Temporal out when the process also serves the API:
// intake goes on without Temporal, and a load balancer must not take it away.
func (s *server) ready(ctx context.Context) error {
	if err := s.db.Writable(ctx); err != nil {
		return err
	}
	if s.role == roleWorker || s.role == roleAll && s.cfg.Get().Env.Temporal.Address == "" {
		return s.worker.Ready(ctx)
	}
	return nil
}
