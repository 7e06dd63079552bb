package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/tool"
	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// asShop makes the test binary a stdio MCP server, for `earshot wrap` to run.
const asShop = "serve-the-shop"

func init() {
	if len(os.Args) != 2 || os.Args[1] != asShop {
		return
	}
	server := mcptest.MCP()
	sdk.AddTool(server, &sdk.Tool{Name: "crash"}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
		os.Exit(7)
		return nil, nil, nil
	})
	if err := server.Run(context.Background(), &sdk.StdioTransport{}); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// shopWorld serves the shop with flags alone: its API at /mcp/api, and its MCP server at /mcp/tools.
func shopWorld(t *testing.T, revision string) (w *world, rest *mcptest.Upstream) {
	t.Helper()
	rest = mcptest.Serve(t, mcptest.REST())
	flags := []string{
		"--openapi", mcptest.DescriptionFile(t), "--upstream", rest.URL,
		"--mcp", mcptest.Serve(t, mcptest.Streamable(mcptest.MCP(), revision)).URL,
	}
	return newWorld(t, setup{before: func(w *world) { w.Args = append(w.Args, flags...) }}), rest
}

// gatewayOf returns the record on a receipt's report, as an operator reads it once the report is triaged.
func (w *world) gatewayOf(receiptID string) *domain.GatewayRecord {
	w.t.Helper()
	reply := w.call(http.StatusOK, http.MethodGet, "/ops/v1/reports/"+*w.triaged(receiptID).FeedbackID, nil)
	return field[struct{ Gateway *domain.GatewayRecord }](w.t, reply, "data").Gateway
}

// requireAlerted checks that the only alert and the only issue carry the gateway's 503 and its latency.
func (w *world) requireAlerted(receiptID, agent string) {
	w.t.Helper()
	record := w.gatewayOf(receiptID)
	require.Equal(w.t, http.StatusServiceUnavailable, record.Status())
	for _, text := range []string{w.alerts(1)[0].Shown(), w.issues(1)[0].Body} {
		for _, needed := range []string{"503", fmt.Sprint(record.LatencyMS, " ms"), "GET /orders/{id}", agent, "The record that I asked for"} {
			assert.Contains(w.t, text, needed)
		}
	}
}

func TestTheGoClientsFailedCallBecomesAnAlertAnIssueAndAWorkaround(t *testing.T) {
	w, rest := shopWorld(t, mcptest.Sessions)
	w.awaitBanner()
	assert.Contains(t, w.Output(), `"api": {"type": "http", "url": "`+w.URL+`/mcp/api"}`)
	assert.Contains(t, w.Output(), "POST /invoices (uploadInvoice) is not served")
	first := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Sessions)
	assert.Equal(t, []string{"cancelOrder", "getOrder", "give_feedback"}, first.Names())
	require.True(t, first.Call("getOrder", `{"id": "503"}`).IsError)
	receipt := first.File(mcptest.Complaint("getOrder", "error_response"))
	w.requireAlerted(receipt, "test-client")
	assert.Len(t, rest.Requests(), 1, "filing sends nothing upstream")

	problem := *w.receipt(receipt).ProblemID
	w.command("/problems/"+problem+"/workaround", `{"text": "Read it from /v2."}`)
	next := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Stateless)
	assert.Equal(t, tool.PossibleWorkaroundNote+"Read it from /v2.", next.Call("getOrder", `{"id": "503"}`).Texts[1])
	w.await("both failed calls to count on the problem", func() bool {
		return w.count("SELECT observation_count FROM problems WHERE id = $1", problem) == 2
	})
	assert.Contains(t, next.Call("give_feedback", mcptest.Complaint("getOrder", "error_response")).Texts, tool.WorkaroundNote+"Read it from /v2.")
	w.issues(1)
}

func TestTheTypeScriptClientsFailedCallBecomesAnAlertAndAnIssue(t *testing.T) {
	if _, err := os.Stat("node/node_modules/@modelcontextprotocol/client"); err != nil {
		t.Skip("the TypeScript SDK is not installed: run make node-deps")
	}
	t.Parallel()
	for _, revision := range []string{mcptest.Sessions, mcptest.Stateless} {
		t.Run(revision, func(t *testing.T) {
			w, _ := shopWorld(t, revision)
			story := func(path, name, category string) string {
				cmd := exec.CommandContext(t.Context(), "node", "node/client.js", w.URL+path, revision, name, `{"id": "503"}`, mcptest.Complaint(name, category))
				cmd.Stderr = t.Output()
				output, err := cmd.Output()
				require.NoError(t, err)
				var saw struct {
					Tools   []string
					Failed  bool
					Receipt string
				}
				require.NoError(t, json.Unmarshal(output, &saw))
				assert.Subset(t, saw.Tools, []string{name, "give_feedback"})
				assert.True(t, saw.Failed)
				return saw.Receipt
			}
			w.requireAlerted(story("/mcp/api", "getOrder", "error_response"), "ts-client")
			assert.Equal(t, domain.OutcomeToolError, w.gatewayOf(story("/mcp/tools", "charge", "other")).Outcome)
		})
	}
}

func TestAClaimedTimeoutOnASuccessRaisesNoAlertThroughAnotherProcess(t *testing.T) {
	w, _ := shopWorld(t, mcptest.Stateless)
	other := w.newServer("api")
	other.Args = slices.Concat(other.Args, w.Args[3:])
	require.NoError(t, other.Start())
	here, there := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Stateless), mcptest.Dial(t, other.URL+"/mcp/api", mcptest.Stateless)
	require.False(t, there.Call("getOrder", `{"id": "ord_1"}`).IsError)
	assert.Equal(t, http.StatusOK, w.gatewayOf(here.File(mcptest.Complaint("getOrder", "timeout"))).Status())
	w.alerts(0)
}

func TestFailedCallsThatNobodyReportsRaiseASpike(t *testing.T) {
	w, _ := shopWorld(t, mcptest.Stateless)
	for source := range 6 {
		client := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Stateless, from(source)...)
		for range 10 {
			client.Call("getOrder", `{"id": "500"}`)
		}
	}
	w.await("every failed call to count on one problem", func() bool {
		return w.count("SELECT count(*) FROM problems WHERE observation_count = 60") == 1
	})
	assert.Contains(t, w.alerts(1)[0].Shown(), "GET /orders/{id}")
	w.issues(0)
}

func wrapShop(t *testing.T, env ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	return rig.Command(bin.Earshot, env, "wrap", "--name", "shop", "--", self, asShop)
}

func TestAWrappedServerReportsAndOutlivesEarshot(t *testing.T) {
	w := newWorld(t, setup{})
	var token query.Token
	require.NoError(t, json.Unmarshal([]byte(w.earshot(0, "tokens", "create", "shop", "--role", "agent", "--json", "--token", rig.AdminToken)), &token))
	connect := func(revision string, env ...string) mcptest.Client {
		return mcptest.Connect(t, &sdk.CommandTransport{Command: wrapShop(t, append(env, "EARSHOT_URL="+w.URL)...)}, revision)
	}
	verified, anonymous := connect(mcptest.Sessions, "EARSHOT_AGENT_TOKEN="+token.Secret), connect(mcptest.Stateless)
	assert.Equal(t, []string{"charge", "crash", "hang", "stock", "give_feedback"}, anonymous.Names())
	assert.Equal(t, "Prices are in cents.\n\n"+tool.Instructions, verified.InitializeResult().Instructions)

	require.False(t, verified.Call("stock", `{}`).IsError)
	record := w.gatewayOf(verified.File(mcptest.Complaint("stock", "timeout")))
	assert.Equal(t, domain.GatewayRecord{Deployment: "wrap:shop", Tool: "stock", Outcome: domain.OutcomeOK, LatencyMS: record.LatencyMS}, *record)
	w.alerts(0)
	verified.File(`{"tool": "stock", "category": "other", "blame": "api", "severity": "critical",
		"expected": "A count", "actual": "Reading the count set it to zero"}`)
	assert.Contains(t, w.alerts(1)[0].Shown(), "set it to zero", "harm outweighs a recorded success")

	require.True(t, anonymous.Call("charge", `{}`).IsError)
	receipt := anonymous.File(mcptest.Complaint("charge", "error_response"))
	assert.True(t, w.gatewayOf(receipt).Unverified)
	w.command("/problems/"+*w.receipt(receipt).ProblemID+"/workaround", `{"text": "Charge by invoice."}`)
	w.await("the workaround on a failed call", func() bool {
		return slices.Contains(verified.Call("charge", `{}`).Texts, tool.PossibleWorkaroundNote+"Charge by invoice.")
	})

	require.NoError(t, w.Stop())
	assert.Equal(t, []string{"the ledger is unavailable"}, anonymous.Call("charge", `{"second": true}`).Texts)
	assert.Equal(t, []string{"7 in stock"}, anonymous.Call("stock", `{}`).Texts)
	assert.Contains(t, anonymous.Call("give_feedback", mcptest.Complaint("stock", "other")).Texts[0], "was not logged")
	require.NoError(t, w.Start())
	assert.Equal(t, domain.OutcomeOK, w.gatewayOf(anonymous.File(mcptest.Complaint("stock", "other"))).Outcome, "the call waited for Earshot")
}

func TestAWrappedServersCrashIsAnsweredForAndItsExitCodeKept(t *testing.T) {
	t.Parallel()
	cmd := wrapShop(t, "EARSHOT_URL=http://"+rig.FreeAddress())
	client := mcptest.Connect(t, &sdk.CommandTransport{Command: cmd}, mcptest.Stateless)
	assert.Contains(t, client.Call("crash", `{}`).Texts[0], "the server ended before it had answered")
	_ = client.Close()
	assert.Equal(t, 7, cmd.ProcessState.ExitCode())
}

func TestWrapPassesOnWhatItDoesNotUnderstandAndHidesItsToken(t *testing.T) {
	t.Parallel()
	input := "not JSON\r\n" + `{ "jsonrpc": "2.0", "method": "notifications/novel", "big": "` + strings.Repeat("x", 1<<20) + "\" }\n"
	cmd := rig.Command(bin.Earshot, []string{"EARSHOT_AGENT_TOKEN=private", "EARSHOT_URL=http://" + rig.FreeAddress()},
		"wrap", "sh", "-c", `cat; echo "token=$EARSHOT_AGENT_TOKEN"`)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	require.NoError(t, err)
	assert.Equal(t, input+"token=\n", string(output))
}

func TestToolsListsOperationsAndThoseLeftOut(t *testing.T) {
	t.Parallel()
	output, err := rig.Command(bin.Earshot, nil, "tools", "--openapi", mcptest.DescriptionFile(t), "--upstream", "https://api.example").Output()
	require.NoError(t, err)
	assert.Equal(t, `/mcp/api: 2 tools, and give_feedback
  cancelOrder  DELETE /orders/{id}
  getOrder     GET /orders/{id}
  Note: POST /invoices (uploadInvoice) is not served: its body is a file or binary data (application/pdf)
  Size: 3 kB
`, string(output))
}

func TestToolsWarnsOfALargeListAndOffersFiltersThatCutIt(t *testing.T) {
	t.Parallel()
	description := "swagger: '2.0'\nhost: api.example\npaths:\n  /v1/orders: {get: {}}\n  /v1/orders/{id}: {get: {}}\n"
	for i := range 150 {
		description += fmt.Sprintf("  /v1/n%d: {get: {tags: [admin]}}\n", i)
	}
	file := filepath.Join(t.TempDir(), "api.yaml")
	require.NoError(t, os.WriteFile(file, []byte(description), 0o600))
	tools := func(flags ...string) string {
		output, err := rig.Command(bin.Earshot, nil, append([]string{"tools", "--openapi", file}, flags...)...).Output()
		require.NoError(t, err)
		return string(output)
	}
	assert.Regexp(t, `(?s)Warning: The list has 153 tools.*tag:admin +150 tools +\d+ kB\n +/v1/orders/\*\* +2 tools`, tools())
	for _, cut := range []string{tools("--exclude", "tag:admin"), tools("--include", "/v1/orders/**")} {
		assert.Contains(t, cut, ": 2 tools")
		assert.NotContains(t, cut, "Warning")
	}
}
