package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/slack/slacktest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

func TestAnOutageIsPagedOwnedBriefedFixedAndItsPageResolved(t *testing.T) {
	pager, hook := pagerdutytest.New(), webhooktest.New()
	t.Cleanup(pager.Close)
	t.Cleanup(hook.Close)
	shop := []string{"--openapi", mcptest.DescriptionFile(t), "--upstream", mcptest.Serve(t, mcptest.REST()).URL}
	w := newWorld(t, setup{
		config: `
workspaces:
  - name: acme
    slack: {channel: ` + channel + `}
    github: {repo: ` + repo + `}
    webhooks: [{url: "` + hook.URL + `", secret: "` + webhooktest.Secret + `", events: [problem.assigned, problem.resolved]}]
    routes:
      - {name: orders, match: {status: 5xx}, team: shop, priority: urgent, pagerduty: {routing_key: ` + pagerdutytest.RoutingKey + `}}`,
		env: []string{
			"EARSHOT_PAGERDUTY_API_URL=" + pager.URL, "EARSHOT_SLACK_SIGNING_SECRET=" + slacktest.SigningSecret,
			"EARSHOT_GITHUB_WEBHOOK_SECRET=github-secret",
		},
		before: func(w *world) { w.Args = append(w.Args, shop...) },
	})
	w.slack.SetUser(slacktest.User{ID: slackUser, Name: "oncall"})
	w.slack.SetRequestURL(w.URL + "/hooks/slack")
	w.github.SetWebhook(w.URL+"/hooks/github", "github-secret")
	w.github.SetPermission(repo, "oncall", githubtest.PermissionWrite)
	w.github.SetPermission(repo, "dev", githubtest.PermissionWrite)
	earshot := func(args ...string) string {
		out, err := rig.Command(bin.Earshot, w.Env, args...).Output()
		require.NoError(t, err, args)
		return string(out)
	}

	// An agent's call fails, and its report pages on-call.
	agent := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Stateless)
	require.True(t, agent.Call("getOrder", `{"id": "503"}`).IsError)
	receipt := w.triaged(agent.File(mcptest.Complaint("getOrder", "error_response")))
	id := *receipt.ProblemID
	w.attach(receipt, rig.Evidence{Type: "http_summary", Content: "HTTP/1.1 503\nX-Request-Id: 7f3c2a10"})
	paged := func(state pagerdutytest.State) {
		w.await("the page to be "+string(state), func() bool { return slices.Equal(pager.States(id), []pagerdutytest.State{state}) })
	}
	paged(pagerdutytest.Triggered)

	// On-call takes it in Slack, renames it, and passes it on from GitHub.
	w.press("Take", "*Assignee*\noncall")
	w.press("Accept", "Accepted by oncall")
	paged(pagerdutytest.Acknowledged)
	earshot("problems", "edit", id, "--title", "Orders cannot be read")
	w.await("the issue to follow", func() bool {
		issue := w.issues(1)[0]
		return issue.Title == "Orders cannot be read" && slices.Equal(issue.Assignees, []string{"oncall"})
	})
	w.github.As("oncall").Assign(repo, 1, "dev")
	w.await("the problem to follow", func() bool { return w.problemNow(id).Assignee == "dev" })
	earshot("problems", "note", id, "--text", "The replica ran out of connections.")
	assert.Equal(t, id+"\n", earshot("problems", "list", "--team", "shop", "--priority", "urgent", "--ids"))

	// Dev's coding agent reads the brief, and reports its fix.
	token := field[query.Token](t, w.command("/tokens", `{"name": "dev", "role": "operator", "workspace": "acme"}`), "data").Secret
	coder := mcptest.Dial(t, w.URL+"/ops/mcp", mcptest.Sessions, "Authorization", "Bearer "+token)
	assert.Contains(t, coder.Call("list_problems", `{"assignee": "me"}`).Texts[0], id)
	w.idle()
	brief := coder.Call("get_brief", `{"id": "`+id+`"}`).Texts[0]
	for _, want := range []string{
		"Orders cannot be read", "HTTP 503", "urgent", "`dev`", "shop", "Request ids\n\n```text\n7f3c2a10", "ran out of connections",
		"The record that I asked for", w.issues(1)[0].URL,
	} {
		assert.Contains(t, brief, want)
	}
	assert.NotContains(t, brief, strings.TrimPrefix(receipt.ID, domain.ReceiptPrefix))
	assert.Equal(t, brief, earshot("problems", "brief", id))
	t.Run("the TypeScript SDK reads the same", func(t *testing.T) {
		if _, err := os.Stat("node/node_modules/@modelcontextprotocol/client"); err != nil {
			t.Skip("the TypeScript SDK is not installed: run make node-deps")
		}
		for _, revision := range []string{mcptest.Sessions, mcptest.Stateless} {
			cmd := exec.CommandContext(t.Context(), "node", "node/operator.js", w.URL+"/ops/mcp", revision, token, "me")
			cmd.Stderr = t.Output()
			out, err := cmd.Output()
			require.NoError(t, err)
			assert.Equal(t, brief, string(out))
		}
	})
	coder = mcptest.Dial(t, w.URL+"/ops/mcp", mcptest.Stateless, "Authorization", "Bearer "+token)
	require.False(t, coder.Call("resolve_problem", `{"id": "`+id+`", "reason": "The pool is larger."}`).IsError)

	paged(pagerdutytest.Resolved)
	w.await("the issue to close", func() bool { return w.issues(1)[0].Closed })
	w.await("the webhooks", func() bool { return len(hook.Topics(id)) == 3 })
	assert.Equal(t, []string{"problem.assigned", "problem.assigned", "problem.resolved"}, domain.Names(hook.Topics(id)))
	assert.Equal(t, domain.StatusResolved, w.receipt(receipt.ID).KnownIssue.Status)
	assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/ops/v1/audit", nil).Body), "dev (MCP)")
}

func TestBrowserTakesEditsAndNotesAProblem(t *testing.T) {
	w, b := browse(t, setup{})
	id := *w.file(defect(100)).ProblemID
	w.file(defect(200))
	b.visit("/problems/" + id)
	b.press("m")
	b.shows("#summary", "Assigned by admin")
	b.click("#ownership summary", "Rename")
	b.click("#ownership label", "Title")
	b.press(kb.End + " again" + kb.Enter)
	b.shows("h1", " again")
	b.click("#ownership label", "Note")
	b.press("Only on Mondays")
	b.click("#ownership button", "Add")
	b.shows("#timeline", "Only on Mondays")

	b.visit("/")
	b.click("a", "Mine")
	b.lists(id)
}
