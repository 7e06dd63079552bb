package mcp_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/internal/config"
)

// redeploy replaces acme's deployments. In their text, SPEC is a file that holds the description.
func (s *site) redeploy(description string, deployments ...string) {
	spec := filepath.Join(s.t.TempDir(), "api.yaml")
	require.NoError(s.t, os.WriteFile(spec, []byte(description), 0o600))
	text := "workspaces: [{name: beta, domains: [api.beta.example]}, {name: acme, domains: [api.acme.example], deployments: [" +
		strings.ReplaceAll(strings.Join(deployments, ", "), "SPEC", spec) + "]}]"
	require.NoError(s.t, os.WriteFile(s.file, []byte(text), 0o600))
	cfg, err := s.load()
	require.NoError(s.t, err)
	s.cfg = config.NewLive(cfg)
	s.url = s.start()
}

func TestAShortenedToolKeepsItsFullName(t *testing.T) {
	const full = "getTheOrderOfACustomerWithAllItsLinesAndTheirShipmentsById"
	s := newSite(t, "", "")
	s.redeploy(strings.Replace(string(mcptest.Description), "getOrder", full, 1),
		`{name: api, openapi: SPEC, upstream: "`+s.rest.URL+`", include: [`+full+`]}`)
	for _, revision := range revisions {
		client := s.api(revision)
		names := client.Names()
		require.Len(t, names, 2)
		require.LessOrEqual(t, len("mcp__api__"+names[0]), 64)
		for _, name := range []string{names[0], full} {
			assert.False(t, client.Call(name, `{"id": "ord_1"}`).IsError, name)
		}
		client.Call(names[0], `{"id": "500"}`)
		report := s.report(client.File(mcptest.Complaint("mcp__api__"+names[0], "error_response")))
		assert.Equal(t, []any{full, 500}, []any{report.Gateway.Tool, report.Gateway.Status()})
	}
}

func TestWhatTheModelMustBeToldIsInTheStructuredContentToo(t *testing.T) {
	s := newSite(t, "", "")
	client, complaint := s.api(mcptest.Stateless), mcptest.Complaint("getOrder", "error_response")
	s.publish(client.File(complaint), "Use v2.")
	result := client.Call("give_feedback", complaint)
	assert.Regexp(t, `"message":"The problem was logged, not fixed[^"]*published[^"]*Use v2\."`, string(result.Structured))
	assert.JSONEq(t, string(result.Structured), result.Texts[1])
}

func TestDoctorFindsDeploymentsThatClientsCannotUse(t *testing.T) {
	s := newSite(t, "", "")
	description := "openapi: 3.0.3\npaths:\n"
	for i := range 200 {
		description += fmt.Sprintf("  /n%d: {get: {}}\n", i)
	}
	front := func(name string, handler http.Handler) string {
		return fmt.Sprintf("{name: %s, mcp: %q}", name, mcptest.Serve(t, handler).URL)
	}
	s.redeploy(description,
		`{name: large, openapi: SPEC, upstream: "`+s.rest.URL+`"}`,
		`{name: cut, openapi: SPEC, upstream: "`+s.rest.URL+`", include: ["/n1?"]}`,
		front("old", sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return mcptest.MCP() }, nil)),
		front("misplaced", http.NotFoundHandler()),
		front("guarded", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })),
		front("sessions", mcptest.Streamable(mcptest.MCP(), mcptest.Sessions)),
		front("stateless", mcptest.Streamable(mcptest.MCP(), mcptest.Stateless)))
	findings := s.gateway.Check(t.Context(), s.cfg.Get().AllWorkspaces())
	want := []string{
		"large false .*201 tools", "cut true .*: 11", `old false .*old HTTP\+SSE`, "misplaced false .*404",
		"guarded true", "sessions true", "stateless true",
	}
	require.Len(t, findings, len(want))
	for i, finding := range findings {
		assert.Regexp(t, "^MCP deployment "+want[i], fmt.Sprint(finding.Check, " ", finding.OK, " ", finding.Detail))
	}
	assert.Empty(t, s.gateway.Check(t.Context(), []*config.Workspace{s.cfg.Get().Workspace("beta")}))
}
