package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestTwinOfAGivenUpWriteIsDropped(t *testing.T) {
	w := newWorld(t, setup{github: githubtest.Options{ListLag: time.Hour}, slack: slacktest.Options{HistoryLag: time.Hour}})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 1})
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, Act: true, Drop: true, Times: 1})
	w.file(critical(1))
	w.await("both twins", func() bool { return len(w.github.Issues(repo)) == 2 && len(w.slack.All()) == 2 })
	w.github.SetListLag(0)
	w.slack.Configure(func(o *slacktest.Options) { o.HistoryLag = 0 })
	w.await("the twins to go", func() bool { return w.github.Issue(repo, 1).Closed && len(w.slack.All()) == 1 })
	issues := w.issues(2)
	assert.Equal(t, "duplicate", issues[0].Reason)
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

func TestParkedDeliveryResumesWhenItsCauseIsFixed(t *testing.T) {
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
