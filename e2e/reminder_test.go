package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/internal/domain"
)

func TestAVerifiedFailureThatNobodyTouchesGetsOneReminder(t *testing.T) {
	flags := []string{"--openapi", mcptest.DescriptionFile(t), "--upstream", mcptest.Serve(t, mcptest.REST()).URL}
	w := newWorld(t, setup{
		config: "workspaces: [{name: acme, slack: {channel: C0ALERTS}, github: {repo: acme/api}, alert: {remind_after: 4s, mention: here}}]",
		before: func(w *world) { w.Args = append(w.Args, flags...) },
	})
	w.file(critical(1))
	w.alerts(1)
	client := mcptest.Dial(t, w.URL+"/mcp/api", mcptest.Stateless)
	require.True(t, client.Call("getOrder", `{"id": "503"}`).IsError)
	problemID := *w.triaged(client.File(mcptest.Complaint("getOrder", "error_response"))).ProblemID
	w.await("the alert", func() bool { return w.count("SELECT count(*) FROM deliveries WHERE alerted_at IS NOT NULL") == 2 })

	w.await("the reminder", func() bool { return len(w.slack.All()) == 3 })
	alerts := w.alerts(2)
	assert.Empty(t, w.slack.Thread(alerts[0]), "a claim gets none")
	thread := w.slack.Thread(alerts[1])
	require.Len(t, thread, 1)
	assert.Contains(t, thread[0].Shown(), "Reminder")
	assert.NotEmpty(t, thread[0].Mentions())
	assert.Empty(t, w.issues(2)[1].Comments)
	assert.Contains(t, w.history("problem/"+problemID), "Remind the channel")
	assert.Zero(t, statusOf[domain.Plan](w, "problem/"+problemID).Timer, "there is no second")
}
