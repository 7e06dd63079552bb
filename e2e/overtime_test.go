package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
)

// rush sends enough observations, from enough sources, to be a spike.
func (w *world) rush(report rig.Report, sources int) {
	w.t.Helper()
	for i := range 40 {
		w.observe(report, from(i%sources)...)
	}
	w.idle()
}

func TestRegressionReopensAndAlertsInTheThread(t *testing.T) {
	w := newWorld(t, setup{})
	problem := *w.file(critical(1)).ProblemID
	w.issues(1)
	w.command("/problems/"+problem+"/resolve", "")
	assert.Equal(t, "completed", w.issues(1)[0].Reason)

	assert.Equal(t, problem, *w.file(critical(1)).ProblemID)
	w.file(critical(1))
	issue := w.issues(1)[0]
	assert.False(t, issue.Closed)
	require.Len(t, issue.Comments, 1)
	assert.Contains(t, issue.Comments[0].Body, "Reported again")
	thread := w.slack.Thread(w.alerts(1)[0])
	require.Len(t, thread, 1)
	assert.True(t, thread[0].Broadcast)
}

func TestFixCountsFromTheNextReleaseOrAWeekOn(t *testing.T) {
	w := newWorld(t, setup{})
	release := func(version, environment string) {
		w.command("/releases", `{"workspace": "default", "version": "`+version+`", "environment": "`+environment+`"}`)
	}
	resolved := func() int { return w.count("SELECT count(*) FROM problems WHERE status = 'resolved'") }
	release("1.0", "production")
	problem := *w.file(defect(1)).ProblemID
	w.command("/problems/"+problem+"/resolve", "")
	release("1.1-rc", "staging")
	w.file(defect(1))
	assert.Equal(t, 1, resolved(), "the fix has not shipped")
	release("1.1", "production")
	w.file(defect(1))
	assert.Zero(t, resolved())

	w.command("/problems/"+problem+"/resolve", "")
	w.exec("UPDATE problems SET fixed_from = fixed_from - interval '7 days'")
	w.file(defect(1))
	assert.Zero(t, resolved(), "no release came in a week")
}

func TestSpikeAlertsOnceAndAgainAfterItHasCalmed(t *testing.T) {
	w := newWorld(t, setup{})
	w.file(defect(1), from(0)...)
	w.issues(1)
	w.file(defect(2), from(0)...)
	w.issues(2)
	w.rush(defect(2), 1)
	w.alerts(0)

	w.rush(defect(1), 5)
	w.rush(defect(1), 5)
	alert := w.alerts(1)[0]
	assert.Empty(t, w.slack.Thread(alert))
	assert.Len(t, w.issues(2)[0].Comments, 1)

	w.exec(`UPDATE problems SET first_seen = first_seen - interval '2 days',
		rate = jsonb_set(rate, '{at}', to_jsonb(now() - interval '2 days'))`)
	w.rush(defect(1), 5)
	assert.Len(t, w.slack.Thread(alert), 1)
}

func TestCriticalAgainAfterAQuietDay(t *testing.T) {
	w := newWorld(t, setup{})
	w.file(critical(1))
	alert := w.alerts(1)[0]
	w.exec("UPDATE problems SET critical_at = critical_at - interval '25 hours'")
	w.file(critical(1))
	w.file(critical(1))
	assert.Len(t, w.issues(1)[0].Comments, 1)
	assert.Len(t, w.slack.Thread(alert), 1)
}

func TestIgnoredProblemIsSilentExceptForASpike(t *testing.T) {
	w := newWorld(t, setup{})
	problem := *w.file(defect(1)).ProblemID
	w.issues(1)
	w.command("/problems/"+problem+"/ignore", "")
	claimed := defect(1)
	claimed.Signal.Severity = "critical"
	w.file(claimed)
	w.alerts(0)

	w.rush(defect(1), 5)
	w.alerts(1)
	issue := w.issues(1)[0]
	assert.Equal(t, "not_planned", issue.Reason)
	assert.Empty(t, issue.Comments)
}

// Two hundred distinct bugs meet a throttled channel, and two workers.
func TestStormBecomesOneDigestAndOneIncidentIssue(t *testing.T) {
	const bugs = 200
	w := newWorld(t, setup{outsideTemporal: true, publishing: map[string]string{"storm_window": "10m", "storm_quiet": "10m"}})
	require.NoError(t, w.newServer("worker").Start())
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, RetryAfter: 30 * time.Second, Times: 1})
	for i := range bugs {
		w.submit(critical(i), from(i)...)
	}
	w.afterOtherStories(func(t *testing.T) { checkStorm(t, w, bugs) })
}

func checkStorm(t *testing.T, w *world, bugs int) {
	messages, issues := w.alerts(11), w.issues(11)
	digest := messages[slices.IndexFunc(messages, func(m slacktest.Message) bool { return strings.Contains(m.Shown(), "Storm") })]
	incident := issues[slices.IndexFunc(issues, func(i githubtest.Issue) bool { return strings.Contains(i.Title, "Storm") })]
	assert.Contains(t, digest.Shown(), "190")
	assert.Contains(t, digest.Links(), incident.URL)
	var digested []int
	for i := range bugs {
		if strings.Contains(incident.Body, rig.Word(i)) {
			digested = append(digested, i)
		}
	}
	require.Len(t, digested, bugs-10, "every bug is delivered or summarised")

	during := w.file(critical(digested[0]), from(bugs)...)
	w.issues(11)
	w.command("/problems/"+*during.ProblemID+"/accept", "")
	w.issues(12)
	w.exec("UPDATE digests SET last_at = last_at - interval '11 minutes'")
	w.exec("UPDATE wakeups SET overdue_at = overdue_at - interval '11 minutes' WHERE subject_id IN (SELECT id FROM digests)")
	w.await("the storm to end", func() bool { return w.count("SELECT count(*) FROM digests WHERE ended_at IS NULL") == 0 })
	w.file(critical(digested[1]), from(bugs)...)
	w.issues(13)
	w.alerts(11)
}

func TestMorningSummaryListsNewHeldAndWaiting(t *testing.T) {
	const workspace = "workspaces: [{name: acme, slack: {channel: C0ALERTS}, github: {repo: acme/api}, summary: {at: "
	w := newWorld(t, setup{config: workspace + "off}}]", publishing: map[string]string{"source_issues_per_hour": "2"}})
	waiting := *w.file(defect(1)).ProblemID
	w.file(defect(2))
	w.issues(2)
	w.awaitDelivery(*w.file(defect(3)).ProblemID, "github", "held")
	w.exec("UPDATE problems SET first_seen = first_seen - interval '2 days' WHERE id = $1", waiting)

	w.configure(workspace + `"` + time.Now().UTC().Format("15:04") + `"}}]`)
	shown := w.alerts(1)[0].Shown()
	assert.Regexp(t, "(?s)New.*"+rig.Word(2)+".*Held.*"+rig.Word(3)+".*Waiting.*"+rig.Word(1), shown)
	w.restart()
	w.file(defect(1))
	w.alerts(1)
}
