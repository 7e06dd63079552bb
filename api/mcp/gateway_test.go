package mcp_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/wrap"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

var endpoints = []string{"/mcp", "/mcp/api", "/mcp/tools-" + mcptest.Stateless}

func TestThePublicHostIsAcceptedAndAForeignOriginIsNot(t *testing.T) {
	s := newSite(t, "", "")
	for _, path := range endpoints {
		for _, c := range []struct {
			host, origin string
			status       int
		}{
			{"earshot.example", "", http.StatusOK},
			{"Earshot.Example:443", publicURL, http.StatusOK},
			{"localhost:8080", "http://localhost:8080", http.StatusOK},
			{"earshot.example", "https://evil.example", http.StatusForbidden},
			{"earshot.example", "http://earshot.example", http.StatusForbidden},
			{"localhost:8080", "http://localhost:3000", http.StatusForbidden},
			{"", "null", http.StatusForbidden},
			{"rebound.example", "http://rebound.example", http.StatusForbidden},
			{"rebound.example", "", http.StatusForbidden},
		} {
			status, answer := s.post(path, listTools, "Host", c.host, "Origin", c.origin)
			assert.Equal(t, c.status, status, "%s %+v: %s", path, c, answer)
		}
	}
}

func TestTheCallersCredentialGoesUpstreamAndEarshotsNever(t *testing.T) {
	s := newSite(t, "", "source_header: X-Customer-Id\ntrusted_proxies: [127.0.0.1/32]")
	token := s.token("acme")
	for _, c := range []struct {
		headers       []string
		authorization string
	}{
		{[]string{"Authorization", "Bearer callers-own", "X-Earshot-Token", token}, "Bearer callers-own"},
		{[]string{"Authorization", "bearer  " + token}, ""},
		{[]string{"Authorization", "Bearer callers-own"}, "Bearer callers-own"},
	} {
		headers := slices.Concat(c.headers, []string{
			"X-Shop-Key", "callers-key", "Cookie", "dashboard=1", "X-Customer-Id", "c1", "X-Forwarded-Host", "other.example",
		})
		s.api(mcptest.Stateless, headers...).Call("getOrder", `{"id": "500"}`)
		s.tools(mcptest.Stateless, headers...).Call("charge", `{}`)
		for _, server := range []*mcptest.Upstream{s.rest, s.servers[mcptest.Stateless]} {
			requests := server.Requests()
			got := requests[len(requests)-1].Header
			assert.Equal(t, c.authorization, got.Get("Authorization"))
			assert.Equal(t, "callers-key", got.Get("X-Shop-Key"))
			for _, name := range []string{"X-Earshot-Token", "Cookie", "X-Customer-Id", "X-Forwarded-Host"} {
				assert.NotContains(t, got, name)
			}
		}
	}
	assert.Equal(t, 4, s.count("calls WHERE caller LIKE 'token:%'"))
	assert.False(t, s.stored("callers-") || s.stored(token))
}

func TestAWrongTokenIsRefusedAndNotPassedOn(t *testing.T) {
	s := newSite(t, "", "")
	for _, path := range append(endpoints, wrap.Path) {
		for _, headers := range [][]string{
			{"X-Earshot-Token", "nonsense"}, {"Authorization", "Bearer earshot_agent_revoked"},
			{"Authorization", "Bearer earshot_op_someone"}, {"Authorization", "Bearer " + adminToken},
		} {
			status, _ := s.post(path, listTools, headers...)
			assert.Equal(t, http.StatusUnauthorized, status, "%s %v", path, headers)
		}
	}
	status, _ := s.post("/mcp", listTools, "Authorization", "Bearer nonsense")
	assert.Equal(t, http.StatusUnauthorized, status)
	status, _ = s.post("/mcp/api", listTools, "X-Earshot-Token", s.token("beta"))
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Empty(t, s.servers[mcptest.Stateless].Requests())
}

func TestADeploymentWithItsOwnCredentialIsNoOpenProxy(t *testing.T) {
	s := newSite(t, `headers: {authorization: "Bearer ${SHOP_KEY}"}`, "")
	for _, path := range endpoints[1:] {
		status, _ := s.post(path, listTools, "Authorization", "Bearer a-strangers")
		assert.Equal(t, http.StatusUnauthorized, status)
	}
	assert.Empty(t, s.servers[mcptest.Stateless].Requests())
	headers := []string{"X-Earshot-Token", s.token(domain.AllWorkspaces), "Authorization", "Bearer callers-own"}
	s.api(mcptest.Stateless, headers...).Call("getOrder", `{"id": "ord_1"}`)
	s.tools(mcptest.Stateless, headers...).Call("stock", `{}`)
	for _, request := range slices.Concat(s.rest.Requests(), s.servers[mcptest.Stateless].Requests()) {
		assert.Equal(t, []string{"Bearer the-shops-own-key"}, request.Header.Values("Authorization"))
	}
}

func TestCallsGoOnWhileTheRecordCannotBeWritten(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Stateless)
	lock, err := s.db.Pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "LOCK calls, call_months, problems, tokens")
	require.NoError(t, err)
	assert.False(t, client.Call("getOrder", `{"id": "ord_1"}`).IsError)
	assert.Contains(t, client.Call("getOrder", `{"id": "500"}`).Texts[0], "HTTP 500")
	require.NoError(t, lock.Rollback(t.Context()))
	s.await(2, "calls")
}

func TestDeploymentsFollowTheConfiguration(t *testing.T) {
	s := newSite(t, "", "")
	go s.cfg.Watch(t.Context(), s.load)
	status, _ := s.post("/mcp/nowhere", listTools)
	assert.Equal(t, http.StatusNotFound, status)
	s.configure("require_token: true", "")
	require.Eventually(t, func() bool {
		status, _ := s.post("/mcp/api", listTools)
		return status == http.StatusUnauthorized
	}, patience, 20*time.Millisecond)
}

func TestEarshotsOwnToolsAnswerAScriptWithDefaultHeaders(t *testing.T) {
	s := newSite(t, "", "")
	for _, path := range []string{"/mcp", "/mcp/api"} {
		for contentType, accept := range map[string]string{"": "", "application/x-www-form-urlencoded": "*/*", "application/json": "application/json"} {
			status, answer := s.post(path, listTools, "Content-Type", contentType, "Accept", accept)
			assert.Equal(t, http.StatusOK, status, answer)
			assert.Contains(t, answer, `"name":"give_feedback"`)
		}
		status, _ := s.post(path, listTools, "Content-Type", "text/plain", "Origin", "https://other.example")
		assert.Equal(t, http.StatusForbidden, status)
	}
}

func TestAnOversizeRequestIsRefused(t *testing.T) {
	s := newSite(t, "", "")
	for _, path := range endpoints {
		status, _ := s.post(path, listTools+strings.Repeat(" ", 4<<20))
		assert.Equal(t, http.StatusRequestEntityTooLarge, status, path)
	}
}

func TestAWrapperCannotPassItsCallsOffAsTheGateways(t *testing.T) {
	s := newSite(t, "", "")
	report := func(calls string) string {
		return `{"name": "api", "domain": "api.acme.example", "calls": [` + calls + `]}`
	}
	status, _ := s.post(wrap.Path, report(`{"tool": "getOrder", "outcome": "unreachable", "status_code": 500, "latency_ms": -5, "age_ms": -9000000}`))
	require.Equal(t, http.StatusOK, status)
	assert.Equal(t, 1, s.count("calls WHERE deployment = 'unverified-wrap:api' AND unverified AND status_code IS NULL AND latency_ms = 0 AND at <= now()"))
	assert.Nil(t, s.report(s.api(mcptest.Stateless).File(mcptest.Complaint("getOrder", "other"))).Gateway)

	status, _ = s.post(wrap.Path, report(`{"tool": "getOrder", "outcome": "http_error"}`))
	assert.Equal(t, http.StatusBadRequest, status)
	var statuses []int
	for range 3 {
		status, _ = s.post(wrap.Path, report(strings.Repeat(`{"tool": "a", "outcome": "ok"},`, wrap.MaxCalls-1)+`{"tool": "a", "outcome": "ok"}`))
		statuses = append(statuses, status)
	}
	assert.Equal(t, []int{http.StatusOK, http.StatusTooManyRequests}, []int{statuses[0], statuses[2]})
}

func TestTheExampleInLLMsTxtIsAValidReport(t *testing.T) {
	s := newSite(t, "", "")
	response, err := http.Get(s.url + "/llms.txt")
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(page), publicURL+protocol.FeedbackPath)
	_, example, _ := strings.Cut(string(page), "-d '")
	example, _, _ = strings.Cut(example, "'\n")
	_, err = protocol.ParseFeedback([]byte(example))
	assert.NoError(t, err)
}
