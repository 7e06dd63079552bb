// Package dashboard serves the operators' pages. They are rendered here, read through query and act
// through command, so they show and do exactly what the operator API does.
package dashboard

import (
	"context"
	"encoding/hex"
	"net/http"

	"github.com/labstack/echo/v4"

	"earshot/api/dashboard/session"
	"earshot/api/dashboard/simulate"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/operator/command"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// Options are the services behind the pages.
type Options struct {
	DB        *store.DB
	Config    *config.Live
	Hub       *notify.Hub
	Sessions  *session.Service
	Queries   *query.Service
	Commands  *command.Service
	Simulator *simulate.Service
	Doctor    *doctor.Service
	// Temporal serves Temporal's own UI under TemporalPath.
	Temporal func(http.ResponseWriter, *http.Request) error
}

type dashboard struct {
	Options
	// stopping ends the live streams, which would otherwise hold up a shutdown.
	stopping <-chan struct{}
	// installation tells this Earshot's cookies from another's on the same host, since cookies ignore ports.
	installation string
}

// Register adds the dashboard to a server that runs until the context ends.
func Register(ctx context.Context, e *echo.Echo, o Options) {
	d := &dashboard{Options: o, stopping: ctx.Done(), installation: hex.EncodeToString(o.DB.Sign("cookie", nil)[:4])}
	reads := []string{http.MethodGet, http.MethodHead}
	e.Match(reads, "/assets/*", serveAsset)

	e.Match(reads, "/login", d.guard(d.showLogin))
	e.POST("/login", d.guard(d.login))
	e.GET("/login/oidc", d.guard(d.beginOIDC))
	e.GET(session.CallbackPath, d.guard(d.finishOIDC))
	e.POST("/logout", d.guard(d.logout))
	e.POST(session.LinkPath, d.mintLink)

	for path, page := range map[string]handler{
		inboxView.path: d.showProblems(inboxView), heldView.path: d.showProblems(heldView), platformView.path: d.showProblems(platformView),
		reportsView.path: d.showReports, "/problems/:id": d.showProblem, "/reports/:id": d.showReport,
		"/problems/:id/brief": d.showBrief, "/problems/:id/rule": d.showRule,
		"/trends": d.showTrends, "/simulator": d.showSimulator,
		"/health": d.showHealth, "/routes": d.showRoutes, "/tokens": d.showTokens,
		"/parts/checks": d.showChecks, "/parts/candidates": d.showCandidates, "/parts/suggestions": d.showFilterSuggestions,
	} {
		e.Match(reads, path, d.signedIn(page))
	}
	e.GET(TemporalPath, d.signedIn(d.showTemporal))
	e.Any(TemporalPath+"/*", d.signedIn(d.showTemporal))
	e.GET("/live", d.signedIn(d.stream))
	e.POST("/commands", d.signedIn(d.runCommand))
	e.POST("/commands/token", d.signedIn(d.createToken))
	e.POST("/simulator/try", d.signedIn(d.tryReport))
	e.POST("/simulator/send", d.signedIn(d.sendReport))
	e.HTTPErrorHandler = d.withErrorPage(e.HTTPErrorHandler)
}

// handler answers someone who is signed in.
type handler func(c echo.Context, who auth.Principal) error
