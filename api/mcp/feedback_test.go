package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
)

func eachRevision(t *testing.T, test func(t *testing.T, revision string)) {
	t.Parallel()
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) { test(t, revision) })
	}
}

func TestAReportOfAnOperationCarriesTheGatewaysRecord(t *testing.T) {
	eachRevision(t, func(t *testing.T, revision string) {
		s := newSite(t, "", "")
		client := s.api(revision)
		assert.Equal(t, []string{"cancelOrder", "getOrder", "give_feedback"}, client.Names())
		assert.Equal(t, tool.Instructions, client.InitializeResult().Instructions)

		failed := client.Call("getOrder", `{"id": "503"}`)
		assert.True(t, failed.IsError)
		assert.Equal(t, []string{"GET /orders/{id} answered HTTP 503 Service Unavailable\n\n" + `{"error":"ledger_unavailable"}`}, failed.Texts)
		assert.Equal(t, 1, s.count("calls WHERE status_code = 503 AND agent = 'mcp/test-client'"), "committed before the reply")
		assert.False(t, client.Call("getOrder", `{"id": "customers-private-order"}`).IsError)

		receipt := client.File(mcptest.Complaint("mcp__shop__getorder", " Error Response "))
		report := s.report(receipt)
		assert.Len(t, s.rest.Requests(), 2, "filing sends nothing upstream")
		assert.Equal(t, domain.Submission{
			Agent: domain.Agent{Vendor: "mcp", Product: "test-client", Version: "1.2.3"}, Surface: "GET /orders/{id}",
			Domain: "api.acme.example", Kind: domain.KindAPIEndpoint, Category: domain.CategoryBug,
			Blame: domain.BlameAPI, Title: "getOrder: The ledger behind it is unavailable",
			Tool: &domain.ToolFeedback{
				Name: "getOrder", Category: domain.ToolErrorResponse,
				Expected: "The record that I asked for", Actual: "The ledger behind it is unavailable",
			},
		}, report.Body)
		assert.Equal(t, 503, report.Gateway.Status())
		assert.Equal(t, domain.CriticalVerified, report.Criticality)
		assert.Equal(t, "acme", report.Workspace)
		assert.Equal(t, receipt, client.File(mcptest.Complaint("getOrder", "error_response")))
		assert.False(t, s.stored("customers-private-order") || s.stored("ord_1"), "no arguments or payloads")
		s.await(1, "observations WHERE via = 'gateway' AND gateway->>'status_code' = '503'")
	})
}

func TestAReportThroughTheProxyCarriesTheGatewaysRecord(t *testing.T) {
	eachRevision(t, func(t *testing.T, revision string) {
		s := newSite(t, "", "")
		client := s.tools(revision)
		assert.Equal(t, []string{"charge", "hang", "stock", "give_feedback"}, client.Names())
		assert.Equal(t, "Prices are in cents.\n\n"+tool.Instructions, client.InitializeResult().Instructions)
		assert.True(t, client.Call("charge", `{}`).IsError)

		sent := len(s.servers[revision].Requests())
		report := s.report(client.File(mcptest.Complaint("shop.charge", "timeout")))
		assert.Len(t, s.servers[revision].Requests(), sent, "filing sends nothing upstream")
		assert.Equal(t, "charge", report.Body.Surface)
		assert.Equal(t, "test-client", report.Body.Agent.Product)
		assert.Equal(t, domain.OutcomeToolError, report.Gateway.Outcome)
		assert.Nil(t, report.Gateway.StatusCode)
		assert.Equal(t, domain.CriticalClaimed, report.Criticality)
	})
}

func TestBehindALoadBalancerASuccessOverrulesAClaimAtOnce(t *testing.T) {
	eachRevision(t, func(t *testing.T, revision string) {
		s := newSite(t, "", "")
		processes := []string{s.url, s.start()}
		var turn atomic.Int64
		balancer := mcptest.Serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			next, _ := url.Parse(processes[turn.Add(1)%2])
			r.SetURL(next)
		}})
		for path, name := range map[string]string{"/mcp/api": "getOrder", "/mcp/tools-" + revision: "stock"} {
			client := mcptest.Dial(t, balancer.URL+path, revision)
			require.False(t, client.Call(name, `{"id": "ord_1"}`).IsError)
			report := s.report(client.File(mcptest.Complaint(name, "timeout")))
			assert.Equal(t, http.StatusOK, report.Gateway.Status())
			assert.Equal(t, domain.NotCritical, report.Criticality)
			assert.Equal(t, "test-client", report.Body.Agent.Product)
		}
	})
}

func TestNoReportGetsAnotherCallersRecord(t *testing.T) {
	s := newSite(t, "", "")
	callers := []mcptest.Client{
		s.api(mcptest.Sessions), s.api(mcptest.Sessions), s.api(mcptest.Stateless),
		s.api(mcptest.Stateless, "Authorization", "Bearer ann"), s.api(mcptest.Stateless, "X-Shop-Key", "bob"),
		s.api(mcptest.Stateless, "Authorization", "Bearer "+s.token("acme")),
	}
	receipts := map[string]bool{}
	for i, caller := range callers {
		assert.Nil(t, s.report(caller.File(mcptest.Complaint("getOrder", "other"))).Gateway, "caller %d has made no call", i)
		caller.Call("getOrder", fmt.Sprintf(`{"id": "%d"}`, 500+i))
	}
	for i, caller := range callers {
		receipt := caller.File(mcptest.Complaint("getOrder", "error_response"))
		assert.Equal(t, 500+i, s.report(receipt).Gateway.Status())
		receipts[receipt] = true
	}
	assert.Len(t, receipts, len(callers))
}

func TestEachWayToFailIsRecorded(t *testing.T) {
	s := newSite(t, "timeout: 2s", "")
	api, tools := s.api(mcptest.Sessions), s.tools(mcptest.Stateless)
	odd := api.Call("getOrder", `{"id": "odd"}`)
	assert.Equal(t, mcptest.Result{Texts: []string{`{"id":"ord_1","total":"12.50"}`}, Structured: []byte("null")}, odd, "it is still delivered")
	assert.Equal(t, 1, s.count("calls WHERE outcome = 'wrong_shape' AND status_code = 200"))

	_, err := tools.CallTool(t.Context(), &sdk.CallToolParams{Name: "missing"})
	require.ErrorContains(t, err, "unknown tool")
	assert.Equal(t, 1, s.count("calls WHERE outcome = 'rpc_error'"))

	var slow sync.WaitGroup
	slow.Go(func() { assert.Contains(t, api.Call("getOrder", `{"id": "slow"}`).Texts[0], "did not answer in time") })
	assert.Contains(t, tools.Call("hang", `{}`).Texts[0], "did not answer in time")
	slow.Wait()
	assert.Equal(t, 2, s.count("calls WHERE outcome = 'timeout' AND latency_ms >= 1900 AND status_code IS NULL"))

	s.rest.Close()
	s.servers[mcptest.Stateless].Close()
	assert.True(t, api.Call("getOrder", `{"id": "ord_1"}`).IsError)
	assert.True(t, tools.Call("stock", `{}`).IsError)
	assert.Equal(t, 2, s.count("calls WHERE outcome = 'unreachable'"))
	assert.Equal(t, domain.CriticalVerified, s.report(tools.File(mcptest.Complaint("stock", "other"))).Criticality)
}

func TestACallerThatHangsUpIsNotTheAPIsFault(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Stateless)
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		defer hangUp()
		assert.Eventually(t, func() bool { return len(s.rest.Requests()) == 1 }, patience, 1e6)
	}()
	_, err := client.CallTool(ctx, &sdk.CallToolParams{Name: "getOrder", Arguments: json.RawMessage(`{"id": "slow"}`)})
	require.Error(t, err)
	s.await(1, "calls WHERE outcome = 'caller_hung_up'")
	assert.Zero(t, s.count("observations"))
}

func TestAWorkaroundReachesOnlyTheCallsThatMatchItsProblem(t *testing.T) {
	s := newSite(t, "", "")
	first, next := s.api(mcptest.Sessions), s.api(mcptest.Stateless)
	first.Call("getOrder", `{"id": "503"}`)
	problem := s.publish(first.File(mcptest.Complaint("getOrder", "error_response")), "Read it from /v2.")
	note := tool.PossibleWorkaroundNote + "Read it from /v2."

	failed := next.Call("getOrder", `{"id": "503"}`)
	require.Len(t, failed.Texts, 2)
	assert.Equal(t, note, failed.Texts[1])
	assert.Contains(t, next.Call("give_feedback", mcptest.Complaint("getOrder", "error_response")).Texts, note, "even before triage")
	assert.Contains(t, first.Call("give_feedback", mcptest.Complaint("getOrder", "error_response")).Texts,
		tool.WorkaroundNote+"Read it from /v2.", "triage is sure of this one")
	for name, id := range map[string]string{"getOrder": "404", "cancelOrder": "503"} {
		assert.Len(t, next.Call(name, `{"id": "`+id+`"}`).Texts, 1, "%s %s is another problem", name, id)
	}
	assert.Len(t, next.Call("getOrder", `{"id": "ord_1"}`).Texts, 1)
	assert.NotContains(t, next.Call("give_feedback", mcptest.Complaint("cancelOrder", "other")).Texts, note)

	s.exec("UPDATE problems SET status = 'resolved', resolution = 'fixed', fixed_from = now() WHERE id = $1", problem)
	assert.Len(t, next.Call("getOrder", `{"id": "503"}`).Texts, 1, "a fixed problem's workaround is not offered")
}

func TestAFailureWithNoStatusMatchesOnlyProblemsThatEndedTheSameWay(t *testing.T) {
	s := newSite(t, "", "")
	remarker, first, next := s.tools(mcptest.Sessions), s.tools(mcptest.Sessions), s.tools(mcptest.Stateless)
	s.publish(remarker.File(`{"tool": "charge", "category": "other", "blame": "api",
		"expected": "A description of the currency field", "actual": "The docs omit which currencies exist"}`), "See the currency table.")
	assert.Len(t, first.Call("charge", `{}`).Texts, 1)

	s.publish(first.File(mcptest.Complaint("charge", "error_response")), "Charge by invoice.")
	assert.Equal(t, []string{"the ledger is unavailable", tool.PossibleWorkaroundNote + "Charge by invoice."}, next.Call("charge", `{}`).Texts)
}

func TestARedirectDoesNotGetTheWorkaroundOfAnErrorStatus(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Sessions)
	client.Call("getOrder", `{"id": "503"}`)
	s.publish(client.File(mcptest.Complaint("getOrder", "error_response")), "Read it from /v2.")
	assert.Len(t, client.Call("getOrder", `{"id": "503"}`).Texts, 2)
	assert.Len(t, client.Call("getOrder", `{"id": "300"}`).Texts, 1)
}

func TestRefusedArgumentsDoNotHideWhatTheAPIDid(t *testing.T) {
	s := newSite(t, "", "")
	for id, want := range map[string]domain.Criticality{"ord_1": domain.NotCritical, "503": domain.CriticalVerified} {
		client := s.api(mcptest.Sessions)
		client.Call("getOrder", `{"id": "`+id+`"}`)
		require.Contains(t, client.Call("getOrder", `{}`).Texts[0], "Nothing was sent")
		assert.Equal(t, want, s.report(client.File(mcptest.Complaint("getOrder", "timeout"))).Criticality, id)
	}
}

func TestFeedbackOutlivesTheQuotaAndIsNotCounted(t *testing.T) {
	s := newSite(t, "monthly_quota: 2", "")
	for name, client := range map[string]mcptest.Client{"getOrder": s.api(mcptest.Stateless), "stock": s.tools(mcptest.Stateless)} {
		client.File(mcptest.Complaint(name, "other"))
		for range 2 {
			assert.False(t, client.Call(name, `{"id": "ord_1"}`).IsError)
		}
		spent := client.Call(name, `{"id": "ord_1"}`)
		assert.True(t, spent.IsError)
		assert.Contains(t, spent.Texts[0], "quota of 2 calls a month is spent")
		report := s.report(client.File(strings.Replace(mcptest.Complaint(name, "error_response"), `"api"`, `"runtime"`, 1)))
		assert.Equal(t, domain.OutcomeGatewayError, report.Gateway.Outcome)
		assert.Equal(t, domain.PlatformWorkspace, report.Workspace)
		assert.Equal(t, "acme", report.Origin)
	}
	assert.Len(t, s.rest.Requests(), 2)
	s.await(2, "call_months WHERE calls = 2")
}

func TestFeedbackIsLimitedPerSourceAndPerDeployment(t *testing.T) {
	s := newSite(t, "feedback_per_hour: 5", "limits: {submissions_per_hour: 2}\ntrusted_proxies: [127.0.0.1/32]")
	flood := func(client mcptest.Client) (filed int) {
		for i := range 4 {
			if !client.Call("give_feedback", mcptest.Complaint(fmt.Sprint("tool", i), "other")).IsError {
				filed++
			}
		}
		return filed
	}
	noisy := s.api(mcptest.Stateless, "X-Forwarded-For", "192.0.2.1")
	assert.Equal(t, 2, flood(noisy))
	var others sync.WaitGroup
	for i := range 4 {
		client := s.api(mcptest.Stateless, "X-Forwarded-For", fmt.Sprint("192.0.2.", 10+i))
		others.Go(func() { flood(client) })
	}
	others.Wait()
	assert.Equal(t, 5, s.count("reports"))
	noisy.File(mcptest.Complaint("tool0", "other")) // A repeat still gets its receipt.
	assert.Equal(t, 4, flood(s.api(mcptest.Stateless, "X-Earshot-Token", s.token("acme"))), "strangers cannot crowd out a token")
	assert.Equal(t, 2, flood(s.tools(mcptest.Stateless)), "another deployment has its own limit")
}

func TestRepeatsThatRaceGetOneReceipt(t *testing.T) {
	s := newSite(t, "", "")
	clients := []mcptest.Client{s.api(mcptest.Stateless), mcptest.Dial(t, s.start()+"/mcp/api", mcptest.Stateless)}
	receipts := make([]string, 10)
	var racing sync.WaitGroup
	for i := range receipts {
		racing.Go(func() { receipts[i] = clients[i%2].File(mcptest.Complaint("getOrder", "other")) })
	}
	racing.Wait()
	for _, receipt := range receipts {
		assert.Equal(t, receipts[0], receipt)
	}
	assert.Equal(t, 1, s.count("reports"))
}

func TestBadArgumentsAreExplainedAllAtOnce(t *testing.T) {
	s := newSite(t, "", "")
	result := s.tools(mcptest.Sessions).Call("give_feedback", `{"tool": 7, "expected": 200, "actual": {"status": 500}, "category": "rude"}`)
	assert.True(t, result.IsError)
	assert.Equal(t, []string{"Nothing was logged: tool must be a string; category must be one of error_response, timeout, " +
		"wrong_result_shape, auth_failed, other; blame is required: one of api, runtime, unknown."}, result.Texts)
	assert.Zero(t, s.count("reports"))
}

func TestUntrustedNamesAreBoundedAndRedacted(t *testing.T) {
	s := newSite(t, "", `redact: {patterns: ["acme_live_[a-z]{20}"]}`)
	secret := "acme_live_" + strings.Repeat("s", 20)
	name := `\u0000` + strings.Repeat("x", 110) + " " + secret + " " + strings.Repeat("支", 5000)
	meta := `"_meta": {"io.modelcontextprotocol/clientInfo": {"name": "` + name + `"}}`
	path := "/mcp/tools-" + mcptest.Stateless
	s.post(path, `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "`+name+`", `+meta+`}}`)
	_, answer := s.post(path, `{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "give_feedback", `+meta+`, "arguments":
		{"tool": "charge", "category": "other", "blame": "api", "expected": "x", "actual": "`+strings.Repeat("y", 230)+" "+secret+`"}}}`)
	require.Contains(t, answer, "rcpt_")
	s.await(1, "observations")
	assert.Equal(t, 1, s.count("calls WHERE length(tool) <= 128 AND length(agent) <= 128"))
	assert.False(t, s.stored("acme_live"), "not even the half that a cut would leave")
}

func TestTheStandaloneEndpointFilesChecksAndAttaches(t *testing.T) {
	eachRevision(t, func(t *testing.T, revision string) {
		s := newSite(t, "", "")
		client := mcptest.Dial(t, s.url+"/mcp", revision)
		assert.Equal(t, []string{"add_evidence", "check_receipt", "give_feedback"}, client.Names())
		complaint := mcptest.Complaint("search", "wrong_result_shape")
		assert.Equal(t, domain.PlatformWorkspace, s.report(client.File(complaint)).Workspace, "no domain, and several workspaces")
		withToken := mcptest.Dial(t, s.url+"/mcp/", revision, "Authorization", "Bearer "+s.token("acme"))
		assert.Equal(t, "acme", s.report(withToken.File(complaint)).Workspace)

		receipt := client.File(`{"domain": "API.beta.example",` + complaint[1:])
		s.publish(receipt, "Ask for one page.")
		assert.False(t, client.Call("add_evidence", `{"receipt_id": "`+receipt+`", "evidence": [{"type": "Log_Excerpt", "content": "no items"}]}`).IsError)
		report := s.report(receipt)
		assert.Equal(t, []any{"beta", domain.ViaMCP, domain.CategoryDocsMismatch, "no items"},
			[]any{report.Workspace, report.Via, report.Body.Category, report.Body.Evidence[0].Content})
		assert.Nil(t, report.Gateway)

		checked := client.Call("check_receipt", `{"receipt_id": " `+report.ID+`"}`)
		assert.Contains(t, string(checked.Structured), receipt)
		assert.Contains(t, checked.Texts, tool.WorkaroundNote+"Ask for one page.")
		for _, name := range []string{"check_receipt", "add_evidence"} {
			assert.True(t, client.Call(name, `{"receipt_id": "rcpt_none"}`).IsError)
			assert.Contains(t, client.Call(name, `{}`).Texts[0], "receipt_id is required")
		}
	})
}
