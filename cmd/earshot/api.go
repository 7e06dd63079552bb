package main

import (
	"context"
	"log/slog"
	"net"

	"github.com/labstack/echo/v4"

	"earshot/activities/destinations"
	"earshot/api/agent"
	"earshot/api/dashboard"
	"earshot/api/dashboard/session"
	"earshot/api/dashboard/simulate"
	"earshot/api/dashboard/temporalui"
	"earshot/api/hooks"
	"earshot/api/httpx"
	"earshot/api/ops"
	"earshot/api/otlp"
	"earshot/cmd/earshot/datadir"
	"earshot/internal/config"
	"earshot/internal/intake"
	"earshot/internal/intake/spans"
	"earshot/internal/operator/command"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
	"earshot/internal/triage"
)

func (s *server) setUpAPI(ctx context.Context, e *echo.Echo, listener net.Listener) (err error) {
	env := s.cfg.Get().Env
	if err := datadir.SetURL(env.DataDir, config.URLOf(listener.Addr().String())); err != nil {
		slog.Warn("the command line on this machine will need --url", "error", err)
	}

	submissions := intake.New(s.db, s.cfg, s.hub)
	s.background(submissions.Run)
	agent.Register(e, submissions, s.tokens, s.cfg, s.db)
	otlp.Register(e, spans.New(s.db, s.cfg, submissions), s.tokens)
	gateway, err := s.setUpGateway(ctx, e, submissions)
	if err != nil {
		return err
	}
	pipe := triage.New(s.db, s.cfg, s.router)
	if s.index != nil {
		// The simulator then foresees what the worker will find, and the process holds the exemplars once.
		pipe.UseIndex(s.index)
	}
	queries, commands := query.New(s.db, s.cfg), command.New(s.db, s.cfg, s.hub, pipe)
	proxies := &httpx.ProxyWatch{Config: s.cfg}
	e.Use(proxies.Middleware)
	checks := &doctor.Service{DB: s.db, Config: s.cfg, Deployments: gateway.Check, UntrustedProxy: proxies.Untrusted}
	checks.Probes = destinations.Probes(s.db, s.clients)
	if model := s.languageModel(); model != nil {
		checks.LanguageModel = model.Check
	}
	if s.worker != nil {
		checks.Temporal = s.worker.Ready
	}
	(&ops.API{Auth: s.tokens, Queries: queries, Commands: commands, Doctor: checks}).Register(e)
	s.background(hooks.RegisterSlack(e, s.db, commands, s.clients.Slack, env.Slack).Run)
	hooks.RegisterGitHub(e, s.db, string(env.GitHub.WebhookSecret))
	sessions := session.New(s.db, s.cfg, s.tokens)
	checks.SignIn, checks.Connections = sessions.CheckProvider, s.mostConnections()
	temporal := &temporalui.UI{
		Path: dashboard.TemporalPath, Settings: func() (config.TemporalEnv, error) { return temporalSettings(env) },
	}
	dashboard.Register(ctx, e, dashboard.Options{
		DB: s.db, Config: s.cfg, Hub: s.hub, Sessions: sessions, Queries: queries, Commands: commands,
		Simulator: simulate.New(s.db, submissions, pipe, s.publisher(s.db)), Doctor: checks, Temporal: temporal.Serve,
	})
	link, err := sessions.FirstLink(ctx, s.adminToken)
	if err != nil {
		return err
	}
	return s.printBanner(ctx, link)
}
