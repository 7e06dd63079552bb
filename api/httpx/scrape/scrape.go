// Package scrape serves /metrics.
package scrape

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/store"
)

const statusTimeout = 3 * time.Second

// Register adds /metrics. With tokens nil it is open, for a listener that only the scraper can reach.
func Register(e *echo.Echo, tokens *auth.Service, db *store.DB, cfg *config.Live) {
	shared := prometheus.NewRegistry()
	shared.MustRegister(installation{db, cfg})
	serve := echo.WrapHandler(promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, shared}, promhttp.HandlerOpts{}))
	e.Add(http.MethodGet, "/metrics", func(c echo.Context) error {
		if tokens == nil {
			return serve(c)
		}
		who, err := httpx.Operator(c.Request(), tokens, "Or scrape EARSHOT_METRICS_LISTEN.")
		switch {
		case err != nil:
			return err
		case !viewsAll(who, cfg.Get()):
			return httpx.Forbidden("Metrics cover every workspace, so they need a token for the workspace *.")
		}
		return serve(c)
	})
}

// viewsAll counts a lone workspace as all of them.
func viewsAll(who auth.Principal, cfg *config.Config) bool {
	return who.Can(domain.AllWorkspaces, domain.RoleViewer) || len(cfg.Workspaces) == 1 && who.Can(cfg.Workspaces[0].Name, domain.RoleViewer)
}

// installation reads from Postgres, at each scrape, the figures that are the same in every process.
type installation struct {
	db  *store.DB
	cfg *config.Live
}

func (i installation) Describe(chan<- *prometheus.Desc) {}

func (i installation) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("earshot_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	flag := func(name, help string, set bool) { gauge(name, help, map[bool]float64{true: 1}[set]) }
	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	status, err := query.New(i.db, i.cfg).Status(ctx, auth.Grant("metrics", domain.AllWorkspaces, domain.RoleViewer), "")
	flag("config_rejected", "1 if the latest config file was refused and an older one is in force.", i.cfg.Err() != nil)
	flag("database_up", "1 if Postgres answered.", err == nil)
	flag("database_writable", "1 if Postgres can store a report: its disk has room and it is not read-only.",
		err == nil && i.db.Writable(ctx) == nil)
	if err != nil {
		return
	}
	gauge("backlog", "Submissions not yet triaged.", float64(status.Backlog))
	gauge("backlog_oldest_seconds", "How long the oldest of them has waited.", status.OldestSeconds)
	gauge("jobs_parked", "Submissions whose triage keeps failing.", float64(status.JobsParked))
	gauge("deliveries_pending", "Messages and issues that wait to be written.", float64(status.DeliveriesPending))
	gauge("deliveries_parked", "Messages and issues that need an operator.", float64(status.DeliveriesParked))
	gauge("deliveries_held", "Messages and issues that a cap holds back.", float64(status.DeliveriesHeld))
	flag("paused", "1 if any outbound writes are paused.", status.Paused)
	i.collectCritical(ctx, out)
}

// collectCritical gives a figure for every workspace, so that a rule can tell "none" from "no data".
func (i installation) collectCritical(ctx context.Context, out chan<- prometheus.Metric) {
	rows, err := i.db.CountOpenCriticalProblems(ctx)
	if err != nil {
		return
	}
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row.Workspace] = row.Count
	}
	desc := prometheus.NewDesc("earshot_open_critical_problems", "Critical problems that are not resolved.",
		[]string{"workspace"}, nil)
	for _, w := range i.cfg.Get().AllWorkspaces() {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(counts[w.Name]), w.Name)
	}
}
