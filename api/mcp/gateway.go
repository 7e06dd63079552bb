// Package mcp serves Earshot's MCP endpoints: the standalone one, a workspace's deployments, and the one that
// `earshot wrap` reports to. Its sub-packages hold the parts.
package mcp

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/api/mcp/feedback"
	"earshot/api/mcp/upstream"
	"earshot/api/mcp/wrap"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/intake"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// Path is the standalone endpoint. A deployment is at Path/<name>.
const Path = "/mcp"

// reloadCheck is how soon a changed configuration's tools are built, and their faults logged, if no request comes first.
const reloadCheck = time.Second

// Dependencies are what the gateway shares with the rest of the API.
type Dependencies struct {
	DB      *store.DB
	Config  *config.Live
	Hub     *notify.Hub
	Tokens  *auth.Service
	Intake  *intake.Service
	Version string
}

// Gateway holds no state that another process would need.
type Gateway struct {
	deps       Dependencies
	feedback   *feedback.Service
	client     *http.Client
	standalone func(http.ResponseWriter, *clientRequest)

	stopping context.Context
	stop     context.CancelFunc

	mu          sync.Mutex
	builtFrom   *config.Config
	deployments map[string]*deployment
}

// New builds the configured deployments. Run the gateway, and Close it after the last request.
func New(ctx context.Context, deps Dependencies) (*Gateway, error) {
	service, err := feedback.New(ctx, deps.DB, deps.Config, deps.Hub, deps.Intake)
	if err != nil {
		return nil, err
	}
	g := &Gateway{deps: deps, feedback: service, client: upstream.NewClient()}
	g.stopping, g.stop = context.WithCancel(context.Background())
	g.standalone = g.standaloneHandler()
	g.current()
	return g, nil
}

// Register adds the gateway's routes.
func (g *Gateway) Register(e *echo.Echo) {
	methods := []string{http.MethodPost, http.MethodGet, http.MethodDelete}
	for _, slash := range []string{"", "/"} {
		e.Match(methods, Path+slash, g.serveStandalone, g.guard)
		e.Match(methods, Path+"/:name"+slash, g.serveDeployment, g.guard)
	}
	e.POST(wrap.Path, g.serveWrapper, g.guard)
	e.Match([]string{http.MethodGet, http.MethodHead}, "/llms.txt", g.serveLLMs)
}

// Run keeps the record written and the deployments current until the context ends.
func (g *Gateway) Run(ctx context.Context) {
	defer g.stop()
	var recording sync.WaitGroup
	defer recording.Wait()
	recording.Go(func() { g.feedback.Calls.Run(ctx) })
	recording.Go(func() { g.feedback.WatchRequests(ctx, g.deps.Hub) })
	for ticks := time.Tick(reloadCheck); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			g.current()
		}
	}
}

// Close writes what is left of the record.
func (g *Gateway) Close() {
	g.feedback.Close()
	g.client.CloseIdleConnections()
}

func (g *Gateway) serveDeployment(c echo.Context) error {
	d := g.current()[c.Param("name")]
	if d == nil {
		return httpx.NotFound("No MCP deployment has this name.")
	}
	in, err := g.identify(c, d.credentialHeaders)
	if err != nil {
		return err
	}
	if in.workspace != "" && in.workspace != d.scope.Workspace {
		return httpx.Unauthorized("The Earshot token belongs to another workspace.")
	}
	if d.settings.RequireToken && !in.caller.Source.Verified() {
		return httpx.Unauthorized("This deployment needs an Earshot agent token, as a bearer token or in " + TokenHeader + ".")
	}
	httpx.ChargeBody(c, httpx.GatewayCalls, in.caller.Source)
	d.serve(c.Response(), in)
	return nil
}
