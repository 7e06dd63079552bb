package main

import (
	"context"
	"fmt"
	"net"

	"github.com/labstack/echo/v4"

	"earshot/api"
	"earshot/api/httpx/scrape"
)

func (s *server) setUpMetrics(e *echo.Echo) error {
	scrape.Register(e, s.tokens, s.db, s.cfg)
	address := s.cfg.Get().Env.MetricsListen
	if address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: set EARSHOT_METRICS_LISTEN to another address", err)
	}
	private := api.New(s.ready)
	scrape.Register(private, nil, s.db, s.cfg)
	s.jobs = append(s.jobs, func(ctx context.Context) error { return api.Serve(ctx, private, listener) })
	return nil
}
