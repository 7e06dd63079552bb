package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
)

func TestSlowCreateAndADuplicateGiveOneIssue(t *testing.T) {
	w := newWorld(t, setup{})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Delay: 5 * time.Second})
	w.file(critical(1))
	w.await("the alert, which a slow GitHub does not hold up", func() bool { return len(w.slack.All()) == 1 })
	w.file(critical(1))
	assert.Contains(t, w.issues(1)[0].Body, "2 reports")
	assert.Len(t, w.github.Calls(githubtest.OpCreate), 1)
}

func TestLostResponseIsFoundByListing(t *testing.T) {
	w := newWorld(t, setup{
		publishing: map[string]string{"settle": "30s"},
		github:     githubtest.Options{ListLag: 3 * time.Second}, slack: slacktest.Options{HistoryLag: 3 * time.Second},
	})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 1})
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, Act: true, Error: "internal_error", Times: 1})
	w.file(critical(1))
	issue, alert := w.issues(1)[0], w.alerts(1)[0]
	assert.Contains(t, alert.Links(), issue.URL, "both were adopted")
	assert.Len(t, w.github.Calls(githubtest.OpCreate), 1)
	assert.Len(t, w.slack.Calls(slacktest.PostMessage), 1)
}

func TestCrashAfterCreateAdoptsTheIssue(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, DelayResponse: time.Minute, Times: 1})
	filed := w.file(defect(1))
	w.await("GitHub to act", func() bool { return len(w.github.Issues(repo)) == 1 })
	w.crash()
	w.awaitDelivery(*filed.ProblemID, "github", "sent")
	w.issues(1)
}

func TestFailedListIsNotTakenForAbsence(t *testing.T) {
	w := newWorld(t, setup{})
	w.github.Inject(
		githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 1},
		githubtest.Fault{Op: githubtest.OpList, Status: http.StatusInternalServerError, Times: 2},
		githubtest.Fault{Op: githubtest.OpList, EmptyList: true, Times: 1})
	w.file(defect(1))
	w.issues(1)
}

func TestDuplicateOfAGivenUpWriteIsDropped(t *testing.T) {
	w := newWorld(t, setup{github: githubtest.Options{ListLag: time.Hour}, slack: slacktest.Options{HistoryLag: time.Hour}})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 1})
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, Act: true, Drop: true, Times: 1})
	w.file(critical(1))
	w.await("both duplicates", func() bool { return len(w.github.Issues(repo)) == 2 && len(w.slack.All()) == 2 })
	w.github.SetListLag(0)
	w.slack.Configure(func(o *slacktest.Options) { o.HistoryLag = 0 })
	w.await("the duplicates to go", func() bool { return w.github.Issue(repo, 1).Closed && len(w.slack.All()) == 1 })
	issues := w.issues(2)
	assert.Equal(t, "duplicate", issues[0].Reason)
	assert.NotContains(t, issues[0].Title+issues[0].Body, rig.Word(1), "no erasure would reach the duplicate")
	assert.Contains(t, issues[1].Title, rig.Word(1))
	assert.False(t, issues[1].Closed)
}

func TestWriteThatNeverHappenedIsMadeAgain(t *testing.T) {
	w := newWorld(t, setup{})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Status: http.StatusBadGateway, Times: 1})
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, Status: http.StatusInternalServerError, Times: 1})
	w.file(critical(1))
	w.issues(1)
	w.alerts(1)
}

func TestThrottledWritesWaitAsTold(t *testing.T) {
	w := newWorld(t, setup{})
	const wait = 3 * time.Second
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, RetryAfter: wait, Times: 1})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Status: http.StatusTooManyRequests, RetryAfter: wait, Times: 1})
	w.file(critical(1))
	alert, issue := w.alerts(1)[0], w.issues(1)[0]
	posts, creates := w.slack.Calls(slacktest.PostMessage), w.github.Calls(githubtest.OpCreate)
	require.Len(t, posts, 2)
	require.Len(t, creates, 2)
	assert.GreaterOrEqual(t, alert.At.Sub(posts[0].At), wait)
	assert.GreaterOrEqual(t, creates[1].At.Sub(creates[0].At), wait)
	assert.False(t, issue.Closed)
}

func TestDefaultPaceBreaksNoLimit(t *testing.T) {
	w := newWorld(t, setup{
		realPace: true, slack: slacktest.Options{Limits: slacktest.RealLimits}, github: githubtest.Options{Limits: githubtest.RealLimits},
	})
	for i := range 4 {
		w.submit(critical(i))
	}
	w.alerts(4)
	w.issues(4)
}

func TestEditsInManyChannelsShareSlacksLimit(t *testing.T) {
	const channels = 6
	config := "workspaces:\n  - name: acme\n    github: {repo: " + repo + "}\n    routes:\n"
	for i := range channels {
		config += fmt.Sprintf("      - {name: r%d, match: {path: /v1/%s}, slack: {channel: C0TEAM%[1]d}}\n", i, rig.Word(i))
	}
	const interval = 250 * time.Millisecond
	w := newWorld(t, setup{config: config, publishing: map[string]string{"slack_interval": interval.String()}})
	var ids []string
	for i := range channels {
		ids = append(ids, strconv.Quote(*w.file(critical(i), from(i)...).ProblemID))
	}
	w.issues(channels)
	w.command("/bulk/problems/resolve", `{"ids": [`+strings.Join(ids, ",")+`]}`)
	w.idle()
	edits := w.slack.Calls(slacktest.Update)
	require.GreaterOrEqual(t, len(edits), channels)
	for i := 1; i < len(edits); i++ {
		assert.GreaterOrEqual(t, edits[i].At.Sub(edits[i-1].At), interval*60/50)
	}
}

func TestIssueIsReopenedThoughItsClosingWasNeverConfirmed(t *testing.T) {
	w := newWorld(t, setup{})
	problem := "/problems/" + *w.file(defect(1)).ProblemID
	w.issues(1)
	w.github.Inject(githubtest.Fault{Op: githubtest.OpUpdate, Drop: true})
	w.command(problem+"/resolve", "")
	w.await("GitHub to act", func() bool { return w.github.Issue(repo, 1).Closed })
	w.command(problem+"/reopen", "")
	w.github.ClearFaults()
	assert.False(t, w.issues(1)[0].Closed)
}

func TestParkedDeliveryResumesWhenItsCauseIsFixed(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{})
	w.github.Configure(repo, githubtest.Settings{Archived: true})
	first, second := w.file(critical(1)), w.file(critical(2))
	assert.Contains(t, w.awaitDelivery(*first.ProblemID, "github", "parked"), "archived")
	w.awaitDelivery(*second.ProblemID, "github", "parked")
	w.await("Earshot to say that it is in trouble", func() bool {
		return slices.ContainsFunc(w.slack.All(), func(m slacktest.Message) bool { return strings.Contains(m.Shown(), "needs attention") })
	})
	w.github.Configure(repo, githubtest.Settings{})
	w.issues(2)
	w.alerts(3)
}

func TestDeletedMessageIsPostedAfresh(t *testing.T) {
	w := newWorld(t, setup{})
	w.file(critical(1))
	w.slack.Remove(w.alerts(1)[0])
	w.file(critical(1))
	assert.Contains(t, w.alerts(1)[0].Shown(), "2 reports")
}
