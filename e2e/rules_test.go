package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

func wish(n int) rig.Report {
	report := defect(n)
	report.Signal.Category = "feature_gap"
	return report
}

// observe sends an observation that says what the report says.
func (w *world) observe(r rig.Report, headers ...string) domain.Receipt {
	w.t.Helper()
	body := fmt.Sprintf(`{"surface": %q, "domain": %q, "agent_vendor": "example", "agent_product": "watcher", "summary": %q}`,
		r.Subject.Surface, r.Subject.Domain, r.Content.Title+". "+r.Content.Summary)
	return field[domain.Receipt](w.t, w.call(http.StatusCreated, http.MethodPost, "/api/v1/observations", body, headers...), "receipt")
}

func TestWishGetsAnIssueFromThreeSourcesOrAnOperator(t *testing.T) {
	w := newWorld(t, setup{})
	for _, address := range []string{"198.18.0.1", "198.18.0.1", "2001:db8:1:1::1", "2001:db8:1:2::1"} {
		w.file(wish(1), "X-Forwarded-For", address)
	}
	w.issues(0)
	w.file(wish(1), from(7)...)
	w.issues(1)

	lone := w.file(wish(2))
	w.issues(1)
	w.command("/problems/"+*lone.ProblemID+"/accept", "")
	w.issues(2)
	w.alerts(0)
}

func TestObservationsCountButAloneOpenNoIssue(t *testing.T) {
	w := newWorld(t, setup{})
	var observed domain.Receipt
	for i := range 4 {
		observed = w.triaged(w.observe(defect(1), from(i)...).ID)
	}
	assert.Nil(t, observed.FeedbackID)
	assert.Contains(t, w.awaitDelivery(*observed.ProblemID, "github", "none"), "observations alone")

	filed := w.file(defect(1))
	assert.Equal(t, observed.ProblemID, filed.ProblemID)
	assert.Equal(t, domain.ReceiptAccepted, filed.Status, "the first report is nobody's duplicate")
	assert.Contains(t, w.issues(1)[0].Body, "4 observations")
}

func TestBlameAndRoutesChooseTheTargets(t *testing.T) {
	w := newWorld(t, setup{github: githubtest.Options{Repos: []string{"acme/payments"}}, config: `
platform: {slack: {channel: C0PLATFORM}}
workspaces:
  - name: acme
    domains: [api.acme.example]
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    routes:
      - {name: payments, match: {path: "/v1/payments/**"}, slack: {channel: C0PAY}, github: {repo: acme/payments, labels: [payments]}}
  - {name: other, domains: [api.other.example]}`})
	payment, runtime, stray := critical(2), critical(1), critical(3)
	payment.Subject.Surface = "POST /v1/payments/pay_81Hq2/capture"
	runtime.Signal.Blame = "runtime"
	stray.Subject.Domain = "api.nobody.example"
	own, theirs := w.file(critical(1)), w.file(runtime)
	assert.NotEqual(t, own.ProblemID, theirs.ProblemID, "the same words with another blame are the platform's")
	w.file(payment)
	w.file(stray)

	w.alerts(4)
	w.issues(1)
	assert.Len(t, w.slack.Messages("C0ALERTS"), 1)
	assert.Len(t, w.slack.Messages("C0PAY"), 1)
	assert.Len(t, w.slack.Messages("C0PLATFORM"), 2)
	require.Len(t, w.github.Issues("acme/payments"), 1)
	assert.Equal(t, []string{"payments"}, w.github.Issues("acme/payments")[0].Labels)
}

func TestPreviewIsExactAndGoingLiveDoesNotFlood(t *testing.T) {
	w := newWorld(t, setup{
		realPace: true, publishing: map[string]string{"slack_edit_interval": "10m"},
		env: []string{"EARSHOT_SLACK_BOT_TOKEN=", "EARSHOT_GITHUB_TOKEN="},
	})
	var problems []string
	for i := range 3 {
		w.file(critical(i))
		problems = append(problems, *w.file(critical(i)).ProblemID)
		w.awaitDelivery(problems[i], "slack", "preview")
		w.awaitDelivery(problems[i], "github", "preview")
	}
	var title string
	require.NoError(t, w.db.QueryRow(t.Context(),
		"SELECT content ->> 'title' FROM deliveries WHERE subject_id = $1 AND destination = 'github'", problems[0]).Scan(&title))

	w.restart("EARSHOT_SLACK_BOT_TOKEN="+slacktest.BotToken, "EARSHOT_GITHUB_TOKEN="+githubtest.Token)
	w.file(critical(0))
	assert.Equal(t, title, w.issues(1)[0].Title)
	w.alerts(1)
	assert.Zero(t, w.count("SELECT count(*) FROM deliveries JOIN wakeups USING (subject_id) WHERE state = 'preview' AND signal_at IS NOT NULL"))
}

func TestOneSourceIsCappedUntilThereIsRoomOrAnOperatorAccepts(t *testing.T) {
	w := newWorld(t, setup{})
	var last []string
	for i := range 8 {
		last = append(last, *w.file(critical(i)).ProblemID)
		w.idle()
	}
	w.alerts(5)
	w.issues(5)
	assert.Contains(t, w.awaitDelivery(last[7], "slack", "held"), "5 alerts")
	assert.Contains(t, w.awaitDelivery(last[7], "github", "held"), "5 issues")

	w.command("/problems/"+last[7]+"/accept", "")
	w.issues(6)
	w.file(critical(6), from(1)...)
	w.issues(7)
	w.exec("UPDATE tallies SET at = at - interval '1 hour'")
	w.exec("UPDATE wakeups SET overdue_at = overdue_at - interval '61 minutes'")
	w.issues(8)
	w.alerts(8)
}

func TestAnonymousSourcesTogetherAreCappedButTokensAreNot(t *testing.T) {
	w := newWorld(t, setup{publishing: map[string]string{"anonymous_issues_per_hour": "3"}})
	for i := range 5 {
		w.file(defect(i), from(i)...)
	}
	w.issues(3)
	token := field[struct{ Token string }](t, w.command("/tokens", `{"name": "ci", "role": "agent", "workspace": "default"}`), "data").Token
	for i := range 7 {
		w.file(defect(10+i), "Authorization", "Bearer "+token)
	}
	w.issues(10)

	// A token's report frees a problem that the cap holds.
	for i := range 5 {
		w.file(defect(i), "Authorization", "Bearer "+token)
	}
	w.issues(12)
}

func TestRouteRulesNarrowAlerts(t *testing.T) {
	w := newWorld(t, setup{config: `
workspaces:
  - name: acme
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    alert: {min_sources: 2, mention: here}
    issue: {when: accepted}`})
	problem := *w.file(critical(1)).ProblemID
	assert.Contains(t, w.awaitDelivery(problem, "slack", "none"), "2 sources")
	w.file(critical(1), from(1)...)
	assert.NotEmpty(t, w.alerts(1)[0].Mentions())
	w.issues(0)
	timeline := w.call(http.StatusOK, http.MethodGet, "/ops/v1/problems/"+problem, nil).Body
	assert.Contains(t, string(timeline), "waits for 2 sources", "why it did not alert")
	assert.Contains(t, string(timeline), "Slack: alerted", "why it did")
}

func TestPublicRepositoryGetsOnlyAcceptedText(t *testing.T) {
	w := newWorld(t, setup{})
	w.github.Configure(repo, githubtest.Settings{Public: true})
	filed := w.file(defect(1))
	assert.Contains(t, w.awaitDelivery(*filed.ProblemID, "github", "held"), "public")
	w.issues(0)

	w.command("/problems/"+*filed.ProblemID+"/accept", "")
	assert.Contains(t, w.issues(1)[0].Body, defect(1).Content.Summary)
	w.attach(filed, rig.Evidence{Type: "other", Content: "unseen by any operator"})
	better := defect(1)
	better.Reporter.Product = "unseen-agent"
	better.Evidence = append(better.Evidence, rig.Evidence{Type: "repro_steps", Content: "1. Send the unseen request. 2. Count the items."})
	require.Equal(t, filed.ProblemID, w.file(better).ProblemID)
	assert.Contains(t, w.issues(1)[0].Body, "2 reports")
	assert.NotContains(t, w.published(), "unseen")

	w.command("/reports/"+*filed.FeedbackID+"/accept", w.versionOf("/reports/"+*filed.FeedbackID))
	assert.Contains(t, w.issues(1)[0].Body, "unseen by any operator", "accepting what was read lets its evidence out")
}

func TestDuplicatesCostNoWriteWithinTheEditInterval(t *testing.T) {
	w := newWorld(t, setup{realPace: true, publishing: map[string]string{"slack_edit_interval": "10m"}})
	w.file(critical(1))
	w.alerts(1)
	w.issues(1)
	slackCalls, githubWrites := len(w.slack.Calls("")), len(w.github.Calls(githubtest.Writes...))
	for i := range 15 {
		w.file(critical(1), from(i)...)
	}
	w.idle()
	assert.Len(t, w.slack.Calls(""), slackCalls)
	assert.Len(t, w.github.Calls(githubtest.Writes...), githubWrites)
}
