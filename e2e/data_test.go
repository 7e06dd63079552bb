package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/internal/store/pgtest"
)

// administer runs a command with the server's settings.
func (w *world) administer(args ...string) (output string, err error) {
	out, err := rig.Command(bin.Earshot, w.Env, args...).CombinedOutput()
	return string(out), err
}

func (w *world) mustRun(args ...string) {
	w.t.Helper()
	out, err := w.administer(args...)
	require.NoError(w.t, err, out)
}

// shown is what Slack and GitHub show now, without what edits have replaced.
func (w *world) shown() string {
	var text strings.Builder
	for _, message := range w.slack.All() {
		text.WriteString(message.Text + message.Shown())
	}
	for _, issue := range w.github.Issues(repo) {
		text.WriteString(issue.Title + issue.Body)
	}
	return text.String()
}

func TestErasedReportLeavesTheDatabaseSlackAndGitHub(t *testing.T) {
	w := newWorld(t, setup{})
	const private = "zanzibarquux"
	sensitive := critical(1)
	sensitive.Content.Title += " for " + private
	sensitive.Content.Summary += " The customer is " + private + "."
	sensitive.Reporter.Product = private
	sensitive.Evidence = append(sensitive.Evidence, rig.Evidence{Type: "repro_steps", Content: "1. Sign in as " + private + ". 2. Send the request. 3. Read the 500."})
	erased, kept := w.file(sensitive), w.file(critical(1), from(1)...)
	require.Equal(t, erased.ProblemID, kept.ProblemID)
	w.issues(1)
	// Even a person's edit to Earshot's part does not keep the text there.
	w.github.As("maintainer").Edit(repo, 1, func(i *githubtest.Issue) { i.Body = strings.Replace(i.Body, "Expected", "We expected", 1) })
	require.Contains(t, w.alerts(1)[0].Shown(), private)

	w.command("/reports/"+*erased.FeedbackID+"/erase", "")
	issue := w.issues(1)[0]
	assert.NotContains(t, w.shown(), private)
	w.await("the trends to forget too", func() bool { return !strings.Contains(w.dump(), private) })
	assert.Contains(t, issue.Body, critical(1).Content.Summary)
	assert.False(t, issue.Closed)
	w.call(http.StatusNotFound, http.MethodGet, "/api/v1/receipts/"+erased.ID, nil)
	assert.Equal(t, kept.ProblemID, w.file(critical(1)).ProblemID, "the problem still attracts its reports")
}

func TestErasedSourceLeavesMergedProblemsAndDigestsToo(t *testing.T) {
	w := newWorld(t, setup{publishing: map[string]string{"storm_alerts": "2", "storm_window": "10m"}})
	address := from(1)[1]
	survivor := *w.file(critical(0)).ProblemID
	w.alerts(1)
	merged := *w.file(critical(1), from(1)...).ProblemID
	w.alerts(2)
	w.file(critical(2), from(1)...)
	w.triaged(w.observe(defect(3), from(1)...).ID)
	w.alerts(3)
	w.command("/problems/"+merged+"/merge", `{"into": "`+survivor+`"}`)
	w.idle()
	require.Contains(t, w.shown(), rig.Word(2))

	w.command("/sources/erase", `{"source": "`+address+`", "workspace": "default"}`)
	w.idle()
	for n := 1; n <= 3; n++ {
		w.await("the trends to forget", func() bool { return !strings.Contains(w.dump(), rig.Word(n)) })
		assert.NotContains(t, w.shown()+w.dump(), rig.Word(n))
	}
	assert.Contains(t, w.shown(), rig.Word(0))
	assert.NotContains(t, w.dump(), address)
	assert.Equal(t, 1, w.count("SELECT sum(report_count + observation_count) FROM problems"))
}

func TestErasedSourceIsNamedNowhereAndKeepsItsLimits(t *testing.T) {
	w := newWorld(t, setup{
		config: "limits: {submissions_per_hour: 3}", publishing: map[string]string{"source_alerts_per_hour": "1"},
	})
	const address, neighbour = "203.0.113.7", "203.0.113.70"
	sender := []string{"X-Forwarded-For", address}
	erase := func() {
		w.command("/sources/erase", `{"source": "`+address+`", "reason": "`+address+` asked."}`)
		w.idle()
		assert.NotContains(t, strings.ReplaceAll(w.dump(), neighbour, ""), address)
	}
	w.file(critical(1), sender...)
	w.alerts(1)
	w.command("/sources/block", `{"source": "`+neighbour+`"}`)
	erase()
	assert.Contains(t, w.dump(), "Blocked ip:"+neighbour)
	w.awaitDelivery(*w.file(critical(2), sender...).ProblemID, "slack", "held")

	w.command("/sources/block", `{"source": "`+address+`", "reason": "Spam from `+address+`."}`)
	erase()
	assert.Equal(t, domain.ReceiptRejected, w.file(critical(3), sender...).Status)
	erase()
	w.call(http.StatusTooManyRequests, http.MethodPost, "/api/v1/feedback", critical(4), sender...)

	w.command("/sources/unblock", `{"source": "`+address+`"}`)
	assert.Equal(t, 1, w.count("SELECT count(*) FROM blocked_sources"))
}

func TestErasedSourceKeepsTheStorageThatItHadUsed(t *testing.T) {
	w := newWorld(t, setup{})
	sender := []string{"X-Forwarded-For", "203.0.113.7"}
	w.file(defect(1), sender...)
	w.exec("UPDATE budgets SET bytes = 1e9")
	w.command("/sources/erase", `{"source": "203.0.113.7"}`)
	w.call(http.StatusTooManyRequests, http.MethodPost, "/api/v1/feedback", defect(2), sender...)
}

func TestRestoreOntoAnEmptyTemporalPublishesNothingTwice(t *testing.T) {
	rig.Slow(t, "fault")
	// Made first, so that it is dropped only after the world has stopped.
	restored := pgtest.EmptyURL(t)
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true})
	waiting := w.file(defect(1))
	w.requestEvidence(waiting, "Which limit?")
	w.issues(1)
	// The backup catches one problem before it is published, and one report before it is triaged.
	w.command("/pause", `{"workspace": "*"}`)
	w.file(critical(2))
	w.temporal.Kill()
	w.command("/resume", `{"workspace": "*"}`)
	untriaged := w.submit(critical(3))
	file := filepath.Join(t.TempDir(), "earshot.dump")
	w.mustRun("backup", file)
	require.NoError(t, w.temporal.Start())
	w.issues(3)
	w.alerts(2)
	require.NoError(t, w.Stop())

	refusal, err := w.administer("restore", file)
	require.Error(t, err)
	assert.Contains(t, refusal, "overwrites nothing")
	w.Env = append(w.Env, "EARSHOT_DATABASE_URL="+restored, "EARSHOT_TEMPORAL_ADDRESS=")
	w.mustRun("restore", file)
	w.db, err = pgxpool.New(t.Context(), restored)
	require.NoError(t, err)
	t.Cleanup(w.db.Close)
	require.NoError(t, w.Start())

	w.triaged(untriaged.ID)
	require.True(t, needsEvidence(w.receipt(waiting.ID)))
	w.attach(waiting, rig.Evidence{Type: "log_excerpt", Content: "sent after the restore"})
	w.awaitReceipt(waiting.ID, "the request to close", isAccepted)
	assert.Contains(t, w.issues(3)[0].Body, "sent after the restore")
	w.alerts(2)
	assert.Equal(t, 5, w.count("SELECT count(*) FROM deliveries WHERE ref <> ''"), "each was adopted")
}

func TestEmbeddedDataMovesToANewDirectoryByBackup(t *testing.T) {
	t.Parallel()
	w, file := embedded(t), filepath.Join(t.TempDir(), "earshot.dump")
	require.NoError(t, w.Start())
	filed := w.file(defect(1))
	w.mustRun("backup", file)
	require.NoError(t, w.Stop())
	_, err := w.administer("backup", file)
	require.Error(t, err, "a backup is never overwritten")
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	moved := embedded(t)
	moved.mustRun("restore", file)
	require.NoError(t, moved.Start())
	again := moved.file(defect(1))
	assert.Equal(t, domain.ReceiptDuplicate, again.Status)
	assert.Equal(t, filed.ProblemID, again.ProblemID)
}

func TestRetentionRunsOnItsScheduleAndLeavesTheIssueWhole(t *testing.T) {
	w := newWorld(t, setup{})
	filed := w.file(defect(1))
	w.issues(1)
	// Retention goes by the time in a report's id.
	aged := domain.NewID(domain.ReportPrefix, time.Now().AddDate(0, 0, -91))
	w.exec("WITH renamed AS (UPDATE reports SET id = $1) UPDATE problems SET best_id = $1", aged)
	schedule := w.temporalClient().ScheduleClient().GetHandle(t.Context(), "retention")
	w.await("the report to expire", func() bool {
		return schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil && w.count("SELECT count(*) FROM reports") == 0
	})
	assert.NotContains(t, w.dump(), defect(1).Content.Summary)

	w.command("/problems/"+*filed.ProblemID+"/resolve", "")
	issue := w.issues(1)[0]
	assert.True(t, issue.Closed)
	assert.Contains(t, issue.Body, defect(1).Content.Summary)
}
