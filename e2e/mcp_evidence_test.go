package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// way is one way to the shop's tools, with a call that works and one that fails.
type way struct {
	connect      func(w *world, token string) mcptest.Client
	works, fails string
	good, bad    string
}

func overHTTP(path string) func(*world, string) mcptest.Client {
	return func(w *world, token string) mcptest.Client {
		return mcptest.Dial(w.t, w.URL+path, mcptest.Sessions, "X-Earshot-Token", token)
	}
}

func wrapped(w *world, token string) mcptest.Client {
	command := wrapShop(w.t, "EARSHOT_URL="+w.URL, "EARSHOT_AGENT_TOKEN="+token)
	return mcptest.Connect(w.t, &sdk.CommandTransport{Command: command}, mcptest.Sessions)
}

func TestTheEvidenceLoopCompletesThroughEachWayOfMCP(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]way{
		"OpenAPI": {overHTTP("/mcp/api"), "getOrder", "getOrder", `{"id": "ord_1"}`, `{"id": "503"}`},
		"proxy":   {overHTTP("/mcp/tools"), "stock", "charge", `{}`, `{}`},
		"wrap":    {wrapped, "stock", "charge", `{}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			w, rest := shopWorld(t, mcptest.Sessions)
			token := field[query.Token](t, w.command("/tokens", `{"name": "bot", "role": "agent"}`), "data").Secret
			first, second := way.connect(w, token), way.connect(w, "")
			report := func(agent mcptest.Client) mcptest.Result {
				require.True(t, agent.Call(way.fails, way.bad).IsError)
				return agent.Call(tool.Name, `{"tool": "`+way.fails+`", "category": "error_response",
					"blame": "api", "severity": "critical", "expected": "The order with its total in cents",
					"actual": "Error 503 ledger_unavailable on every call since noon"}`)
			}
			var filed, asked struct {
				ReceiptID string        `json:"receipt_id"`
				Request   *tool.Request `json:"evidence_request"`
			}
			require.NoError(t, json.Unmarshal(report(first).Structured, &filed))
			require.Nil(t, filed.Request)
			receipt := w.triaged(filed.ReceiptID)
			w.command("/problems/"+*receipt.ProblemID+"/accept", "")
			w.issues(1)
			plain := first.Call(way.works, way.good)

			const question = "Which ledger does the error name?"
			w.command("/problems/"+*receipt.ProblemID+"/request-evidence",
				`{"message": "`+question+`", "types": ["log_excerpt"]}`)
			var told mcptest.Result
			w.await("the request in a result", func() bool {
				assert.Equal(t, plain, second.Call(way.works, way.good), "another agent is not asked")
				told = first.Call(way.works, way.good)
				return len(told.Texts) > len(plain.Texts)
			})
			assert.Equal(t, plain.Texts[0], told.Texts[0])
			for _, needed := range []string{question, *receipt.FeedbackID, "log_excerpt", tool.Name} {
				assert.Contains(t, told.Texts[1], needed)
			}
			w.await("Earshot to know that it was told", func() bool {
				return w.count("SELECT count(told_request_due) FROM reports") == 1
			})
			assert.Equal(t, plain, first.Call(way.works, way.good), "it is asked once")
			assert.Len(t, way.connect(w, token).Call(way.fails, way.bad).Texts, 1, "and not again in its next session")

			require.NoError(t, json.Unmarshal(report(second).Structured, &asked))
			if asked.Request == nil {
				// The answer waits only so long for triage, which a loaded machine may outlast.
				w.await("the request in a later result", func() bool { return len(second.Call(way.works, way.good).Texts) > 1 })
			} else {
				assert.Equal(t, question, asked.Request.Message)
				assert.Equal(t, *w.receipt(asked.ReceiptID).FeedbackID, asked.Request.FeedbackID)
			}

			sent := len(rest.Requests())
			answer := first.Call(tool.Name, fmt.Sprintf(`{"feedback_id": %q, "evidence": [{"type": "log_excerpt",
				"content": "ledger eu-2 is locked <!channel> password=hunter2secret"}]}`, *receipt.FeedbackID))
			require.False(t, answer.IsError, answer.Texts)
			w.awaitReceipt(receipt.ID, "the request to close", func(r domain.Receipt) bool { return !needsEvidence(r) })
			assert.Len(t, rest.Requests(), sent, "an answer sends nothing upstream")
			assert.Equal(t, 2, w.count("SELECT count(*) FROM reports"), "and files nothing")

			thread, comments := w.slack.Thread(w.alerts(1)[0]), w.issues(1)[0].Comments
			assert.Contains(t, thread[len(thread)-1].Shown(), "ledger eu-2 is locked")
			assert.Empty(t, thread[len(thread)-1].Mentions())
			assert.Contains(t, comments[len(comments)-1].Body, "ledger eu-2 is locked")
			assert.NotContains(t, w.published(), "hunter2secret")

			w.command("/reports/"+*receipt.FeedbackID+"/erase", "")
			w.await("the quotes to go", func() bool {
				return !strings.Contains(fmt.Sprint(w.slack.Thread(w.alerts(1)[0]), w.issues(1)), "eu-2")
			})
		})
	}
}
