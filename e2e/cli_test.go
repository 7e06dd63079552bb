package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// earshot runs the command line as on the server's machine, knowing only the data directory,
// requires the exit code, and returns standard output.
func (w *world) earshot(code int, args ...string) string {
	w.t.Helper()
	var out, notes strings.Builder
	cmd := rig.Command(bin.Earshot, []string{"EARSHOT_DATA_DIR=" + w.dataDir}, args...)
	cmd.Stdout, cmd.Stderr = &out, &notes
	err := cmd.Run()
	require.Equal(w.t, code, cmd.ProcessState.ExitCode(), "%v: %v\n%s%s", args, err, &out, &notes)
	return out.String()
}

// generatedToken has the server make its own admin token, as it does for a new user.
var generatedToken = []string{"EARSHOT_ADMIN_TOKEN="}

func TestTheCommandLineNeedsNoFlagsOnTheServersMachine(t *testing.T) {
	w := newWorld(t, setup{env: generatedToken})
	file := func(code int, token string) string {
		return w.earshot(code, "report", "--json", "--wait", "30", "--token", token, "--domain", "api.acme.example", "--severity", "critical",
			"--surface", "POST /v1/orders", "--title", "=1+1 Creating an order returns 500", "--evidence", "http_summary=POST /v1/orders -> 500")
	}
	var agent query.Token
	require.NoError(t, json.Unmarshal([]byte(w.earshot(0, "tokens", "create", "bot", "--role", "agent", "--json")), &agent))
	var receipt domain.Receipt
	require.NoError(t, json.Unmarshal([]byte(file(0, agent.Secret)), &receipt))
	problem := *w.triaged(receipt.ID).ProblemID
	issue := w.issues(1)[0]

	require.Contains(t, w.earshot(0, "problems", "list", "--critical"), problem)
	require.Contains(t, w.earshot(0, "problems", "show", problem), issue.URL)
	require.Contains(t, w.earshot(0, "reports", "show", *receipt.FeedbackID), "token:"+agent.ID)
	w.earshot(0, "problems", "resolve", problem, "--fixed-in", "v7")
	require.Equal(t, "v7", *w.receipt(receipt.ID).KnownIssue.FixedIn)
	require.True(t, w.issues(1)[0].Closed)
	require.Contains(t, w.earshot(0, "export", "--format", "csv"), ",'=1+1 Creating an order")
	require.Contains(t, w.earshot(0, "completion", "bash"), "earshot")
	w.earshot(4, "problems", "show", "prb_nope")
	w.earshot(3, "problems", "list", "--token", agent.Secret)

	w.earshot(0, "tokens", "revoke", agent.ID)
	w.await("the agent's token to stop working", func() bool {
		reply, err := w.Do(http.MethodPost, "/api/v1/feedback", "{}", "Authorization", "Bearer "+agent.Secret)
		return err == nil && reply.Status == http.StatusUnauthorized
	})
	file(3, agent.Secret)
}

func TestDoctorNamesEachFaultAndProvesThePath(t *testing.T) {
	w := newWorld(t, setup{env: generatedToken})
	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts", NotMember: true})
	w.github.Configure(repo, githubtest.Settings{IssuesOff: true})
	findings := w.earshot(1, "doctor")
	for _, want := range []string{`ok +Database`, `ok +Temporal`, `FAIL +Slack channel.*\n.*to fix.*invite`, `FAIL +GitHub.*acme/api.*\n.*to fix`} {
		require.Regexp(t, "(?i)"+want, findings)
	}
	require.Empty(t, w.slack.All())

	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts"})
	w.github.Configure(repo, githubtest.Settings{})
	require.Contains(t, w.earshot(0, "doctor", "--send-test"), "Opened and closed")
	require.Contains(t, w.alerts(1)[0].Text, "Test from Earshot")
	require.True(t, w.issues(1)[0].Closed)

	require.NoError(t, w.Stop())
	require.Contains(t, w.earshot(6, "doctor"), "no server answers at "+w.URL)
}
