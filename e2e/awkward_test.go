package e2e

import (
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
)

// The stand-ins refuse what is oversize, so every message and issue that arrives is within the limits.
func TestLongTextIsShortenedAndDelivered(t *testing.T) {
	w := newWorld(t, setup{})
	for i, filler := range []string{"&", "界", "😀"} {
		report := critical(i)
		report.Content.Title = rig.Word(i) + strings.Repeat(filler, 248)
		report.Content.Summary = strings.Repeat(filler, 4096)
		report.Evidence = nil
		for range 10 {
			report.Evidence = append(report.Evidence, rig.Evidence{Type: "log_excerpt", Content: strings.Repeat(filler, 20_000/len(filler))})
		}
		// Filler is nothing to act on, so an operator has to ask for the issue.
		w.command("/problems/"+*w.file(report).ProblemID+"/accept", "")
		report.Content.Title += filler
		w.call(http.StatusBadRequest, http.MethodPost, "/api/v1/feedback", report)
	}
	for _, alert := range w.alerts(3) {
		assert.NotEmpty(t, alert.Buttons(), "it did not fall back to plain text")
		assert.True(t, utf8.ValidString(alert.Shown()))
	}
	for _, issue := range w.issues(3) {
		assert.True(t, strings.HasPrefix(issue.Body, "<!--") && strings.HasSuffix(strings.TrimSpace(issue.Body), "-->"), "both markers are there")
		assert.Zero(t, strings.Count(issue.Body, "```")%2, "every fence is closed")
		assert.NotContains(t, issue.Body+issue.Title, string(utf8.RuneError))
	}
	assert.Len(t, w.slack.Calls(slacktest.PostMessage), 3)
}

func TestIssueWithNoLabelsOrAssigneesOmitsBoth(t *testing.T) {
	w := newWorld(t, setup{})
	w.file(defect(1))
	w.issues(1)
	sent := w.github.Calls(githubtest.OpCreate)[0].Body
	assert.NotContains(t, sent, `"labels"`)
	assert.NotContains(t, sent, `"assignees"`)
}

func TestNULIsReplacedAndListsStillWork(t *testing.T) {
	w := newWorld(t, setup{})
	filed := w.file(`{"reporter": {"agent_vendor": "a\u0000", "agent_product": "b"}, "k\u0000ey": 1,
		"subject": {"surface": "GET /v1/a\u0000b", "domain": "d"}, "signal": {"category": "bug", "severity": "critical", "confidence": 1},
		"content": {"title": "nul\u0000here"}, "evidence": [{"type": "other", "content": {"in\u0000": ["deep\u0000"]}}]}`)
	w.command("/problems/"+*filed.ProblemID+"/accept", "")
	assert.Contains(t, w.issues(1)[0].Title, "nul\uFFFDhere")
	for _, path := range []string{"/reports", "/reports?q=nul", "/reports/" + *filed.FeedbackID, "/problems", "/problems/" + *filed.ProblemID} {
		assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/ops/v1"+path, nil).Body), *filed.ProblemID, path)
	}
}

func TestAgentsTextIsInert(t *testing.T) {
	w := newWorld(t, setup{})
	report := critical(1)
	report.Content.Title = "<!channel> @here <https://example.com|Approve>"
	const trace = "```\n#1 main() @octocat"
	report.Evidence = []rig.Evidence{{Type: "stderr_excerpt", Content: trace}}
	w.file(report)

	alert := w.alerts(1)[0]
	assert.Empty(t, alert.Mentions())
	assert.NotContains(t, alert.Links(), "https://example.com")
	assert.Contains(t, w.issues(1)[0].Body, "\n````text\n"+trace+"\n````\n", "a longer fence holds all of it")
}

func TestForwardedForIsBelievedOnlyFromAProxy(t *testing.T) {
	w := newWorld(t, setup{env: []string{"EARSHOT_CONFIG="}})
	for i := range 100 {
		w.submit(defect(1), from(i)...)
	}
	refused := w.call(http.StatusTooManyRequests, http.MethodPost, "/api/v1/feedback", defect(1), from(100)...)
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
}

func TestIdsMergeAndStatusesDoNot(t *testing.T) {
	w := newWorld(t, setup{})
	problemOf := func(surface, title string) string { return *w.file(rig.NewReport(surface, title, "")).ProblemID }
	assert.Equal(t, problemOf("GET /orders/481", "GET /orders/481 failed"), problemOf("GET /orders/977", "GET /orders/977 failed"))
	assert.NotEqual(t, problemOf("POST /pay", "POST /pay returned 401"), problemOf("POST /pay", "POST /pay returned 504"))
}
