package mcp_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/api"
	"earshot/api/mcp"
	"earshot/api/mcp/mcptest"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
	"earshot/internal/triage"
)

const (
	adminToken = "the-admin-token-of-the-tests"
	publicURL  = "https://earshot.example"
	patience   = time.Minute
)

// site is an installation with no worker. Its workspace acme has the deployments "api" and "tools".
type site struct {
	t       *testing.T
	db      *store.DB
	cfg     *config.Live
	file    string
	rest    *mcptest.Upstream
	servers map[string]*mcptest.Upstream
	// url is its first API process.
	url string
	// gateway is that of its latest.
	gateway *mcp.Gateway
}

// newSite takes further settings for both deployments, and further top-level ones.
func newSite(t *testing.T, deployment, top string) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, file: filepath.Join(t.TempDir(), "earshot.yaml"), rest: mcptest.Serve(t, mcptest.REST()), servers: map[string]*mcptest.Upstream{}}
	for _, revision := range revisions {
		s.servers[revision] = mcptest.Serve(t, mcptest.Streamable(mcptest.MCP(), revision))
	}
	s.db = pgtest.Store(t)
	s.configure(deployment, top)
	cfg, err := s.load()
	require.NoError(t, err)
	s.cfg = config.NewLive(cfg)
	s.url = s.start()
	return s
}

var revisions = []string{mcptest.Sessions, mcptest.Stateless}

func (s *site) configure(deployment, top string) {
	text := top + `
workspaces:
  - {name: beta, domains: [api.beta.example]}
  - name: acme
    domains: [api.acme.example]
    deployments:
      - {name: api, openapi: "` + mcptest.DescriptionFile(s.t) + `", upstream: "` + s.rest.URL + `", ` + deployment + "}\n"
	for revision, server := range s.servers {
		text += `      - {name: tools-` + revision + `, mcp: "` + server.URL + `", ` + deployment + "}\n"
	}
	require.NoError(s.t, os.WriteFile(s.file, []byte(text), 0o600))
}

func (s *site) load() (*config.Config, error) {
	env := map[string]string{"EARSHOT_CONFIG": s.file, "EARSHOT_PUBLIC_URL": publicURL, "HOME": "/", "SHOP_KEY": "the-shops-own-key"}
	return config.Load(func(name string) string { return env[name] })
}

// start runs one more API process, and returns its address.
func (s *site) start() string {
	ctx, cancel := context.WithCancel(context.Background())
	hub := notify.NewHub(s.db.Pool)
	listening, unsubscribe := hub.Subscribe("ready")
	defer unsubscribe()
	gateway, err := mcp.New(ctx, mcp.Dependencies{
		DB: s.db, Config: s.cfg, Hub: hub, Tokens: auth.New(s.db, hub, adminToken), Intake: intake.New(s.db, s.cfg, hub), Version: "test",
	})
	require.NoError(s.t, err)
	s.gateway = gateway
	var running sync.WaitGroup
	running.Go(func() { hub.Run(ctx) })
	running.Go(func() { gateway.Run(ctx) })
	<-listening
	e := api.New(s.db.Pool.Ping)
	gateway.Register(e)
	server := httptest.NewServer(e)
	s.t.Cleanup(func() { cancel(); running.Wait(); server.Close(); gateway.Close() })
	return server.URL
}

func (s *site) api(revision string, headers ...string) mcptest.Client {
	return mcptest.Dial(s.t, s.url+"/mcp/api", revision, headers...)
}

func (s *site) tools(revision string, headers ...string) mcptest.Client {
	return mcptest.Dial(s.t, s.url+"/mcp/tools-"+revision, revision, headers...)
}

func (s *site) token(workspace string) string {
	secret, hash := auth.NewToken(auth.RoleAgent)
	id := domain.NewID(domain.TokenPrefix, time.Now())
	_, err := s.db.InsertToken(s.t.Context(), store.InsertTokenParams{ID: id, Workspace: workspace, Name: id, Role: auth.RoleAgent, Hash: hash})
	require.NoError(s.t, err)
	return secret
}

// report triages the report of a receipt, and returns it.
func (s *site) report(receiptID string) store.Report {
	s.t.Helper()
	id, _, _ := domain.ReceiptSubjects(receiptID)
	require.NoError(s.t, triage.New(s.db, s.cfg, route.New(s.cfg)).Triage(s.t.Context(), id))
	report, err := s.db.GetReportRow(s.t.Context(), id)
	require.NoError(s.t, err)
	return report
}

// publish gives the problem of a receipt's report a workaround.
func (s *site) publish(receiptID, workaround string) (problemID string) {
	s.t.Helper()
	problemID = *s.report(receiptID).ProblemID
	s.exec("UPDATE problems SET workaround = $2 WHERE id = $1", problemID, workaround)
	return problemID
}

func (s *site) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.db.Pool.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}

func (s *site) count(sql string, args ...any) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.db.Pool.QueryRow(s.t.Context(), "SELECT count(*) FROM "+sql, args...).Scan(&n))
	return n
}

func (s *site) await(n int, sql string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.count(sql) == n }, patience, 10*time.Millisecond, sql)
}

// stored reports whether any row that the gateway leads to holds the text.
func (s *site) stored(text string) bool {
	for _, table := range []string{"calls", "call_hours", "reports", "observations", "tool_filings", "problems"} {
		if s.count(table+" t WHERE strpos(t::text, $1) > 0", text) > 0 {
			return true
		}
	}
	return false
}

const listTools = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`

// post sends a body as a client with no session would. Headers are names and values in turn.
func (s *site) post(path, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}
