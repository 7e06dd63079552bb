package main

import (
	"context"
	"log/slog"
	"os"

	sdkworker "go.temporal.io/sdk/worker"

	"earshot/activities"
	"earshot/activities/delivery"
	"earshot/activities/destinations"
	"earshot/activities/githubsync"
	"earshot/integrations/llm"
	"earshot/internal/dedupe"
	"earshot/internal/dedupe/match"
	"earshot/internal/embedded/temporal"
	"earshot/internal/operator/command"
	"earshot/internal/store"
	"earshot/internal/triage"
	"earshot/worker"
)

func (s *server) setUpWorker(ctx context.Context) error {
	// Histories then name the release. Otherwise the SDK hashes the whole binary at every start.
	sdkworker.SetBinaryChecksum(version)
	quiet := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if env := s.cfg.Get().Env; env.Temporal.Address == "" {
		embedded, err := temporal.Start(ctx, temporal.Options{
			DatabaseURL: s.databaseURL, Files: temporal.FilesIn(env.DataDir),
			Namespace: env.Temporal.Namespace, Logger: quiet,
		})
		if err != nil {
			return err
		}
		s.closers = append(s.closers, embedded.Stop)
		slog.Info("embedded Temporal is running", "address", embedded.Address(), "namespace", env.Temporal.Namespace)
	}
	env, err := temporalSettings(s.cfg.Get().Env)
	if err != nil {
		return err
	}
	client, err := worker.NewClient(env, quiet)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { client.Close(); return nil })

	// The worker has its own pool, so that a backlog never keeps intake waiting for a connection.
	db, err := s.openStore(ctx)
	if err != nil {
		return err
	}
	s.index = dedupe.New(s.startLocalModel(ctx, db), match.Fitted())
	pipe := triage.New(db, s.cfg, s.router)
	pipe.UseIndex(s.index)
	if model := s.languageModel(); model != nil {
		pipe.UseLanguageModel(model)
	}
	commands := command.New(db, s.cfg, s.hub, pipe)
	s.worker = worker.New(client, s.hub, &activities.Activities{
		DB:        db,
		Config:    s.cfg,
		Commands:  commands,
		Pipeline:  pipe,
		Publisher: s.publisher(db),
		GitHub:    githubsync.New(db, s.cfg, commands, s.clients.GitHub),
	})
	s.jobs = append(s.jobs, s.worker.Run)
	return nil
}

func (s *server) publisher(db *store.DB) *delivery.Publisher {
	return delivery.New(db, s.cfg, s.router, destinations.All(db, s.clients)...)
}

// languageModel returns nil unless one is configured.
func (s *server) languageModel() *llm.Client {
	env := s.cfg.Get().Env.LLM
	if env.URL == "" {
		return nil
	}
	return llm.New(llm.Options{URL: env.URL, Model: env.Model, APIKey: string(env.APIKey)})
}
