package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
)

const githubSecret = "github-webhook-secret"

// withWebhook returns a world whose GitHub sends webhooks, and which never polls after its start.
func withWebhook(t *testing.T, s setup) *world {
	t.Helper()
	s.env, s.publishing = append(s.env, "EARSHOT_GITHUB_WEBHOOK_SECRET="+githubSecret), map[string]string{"github_poll": "8760h"}
	w := newWorld(t, s)
	w.github.SetWebhook(w.URL+"/hooks/github", githubSecret)
	return w
}

// heard waits until GitHub's events so far have been applied and published.
func (w *world) heard() {
	w.t.Helper()
	w.await("GitHub's events", func() bool { return w.count(`SELECT count(*) FROM github_events WHERE event IS NOT NULL`) == 0 })
	w.idle()
}

func resolvedAs(resolution domain.Resolution) func(domain.Receipt) bool {
	return func(r domain.Receipt) bool {
		return r.KnownIssue != nil && r.KnownIssue.Resolution != nil && *r.KnownIssue.Resolution == resolution
	}
}

func TestClosingTheIssueFixesAndANewReportReopens(t *testing.T) {
	asApp := []string{"EARSHOT_GITHUB_TOKEN=", fmt.Sprint("EARSHOT_GITHUB_APP_ID=", githubtest.AppID), "EARSHOT_GITHUB_APP_KEY=" + githubtest.AppKey()}
	for name, c := range map[string]struct {
		start  func(*testing.T) *world
		author string
	}{
		"by webhook, as an App": {func(t *testing.T) *world { return withWebhook(t, setup{env: asApp}) }, githubtest.AppLogin},
		"by polling, with a token": {
			func(t *testing.T) *world {
				return newWorld(t, setup{publishing: map[string]string{"github_poll": "1s"}})
			}, githubtest.Login,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := c.start(t)
			receipt, dev := w.file(critical(1)), w.github.As("dev")
			assert.Equal(t, c.author, w.issues(1)[0].Author)

			w.github.SetPermission(repo, "dev", githubtest.PermissionWrite)
			dev.Comment(repo, 1, "/earshot evidence Please send the request id.")
			assert.Equal(t, "Please send the request id.", w.awaitReceipt(receipt.ID, "the request", needsEvidence).EvidenceRequest.Message)

			dev.Close(repo, 1, "completed")
			w.awaitReceipt(receipt.ID, "the fix", resolvedAs(domain.ResolutionFixed))
			assert.Contains(t, w.alerts(1)[0].Shown(), "github:dev")

			w.file(critical(1), from(2)...)
			w.await("the issue to reopen", func() bool { return !w.github.Issue(repo, 1).Closed })
			w.heard()
			comments := w.issues(1)[0].Comments
			assert.Contains(t, comments[len(comments)-1].Body, "Regressed")
			assert.False(t, resolvedAs(domain.ResolutionFixed)(w.receipt(receipt.ID)))
			assert.Zero(t, w.count(`SELECT count(*) FROM events WHERE actor LIKE 'github:%' AND actor <> 'github:dev'`))
		})
	}
}

func TestIgnoredProblemStaysIgnoredWhenItsIssueIsClosed(t *testing.T) {
	w := withWebhook(t, setup{})
	receipt := w.file(defect(1))
	w.issues(1)
	w.command("/problems/"+*receipt.ProblemID+"/ignore", "")
	require.Equal(t, http.StatusOK, w.github.As("dev").Close(repo, 1, "not_planned").Status)
	w.heard()
	again := w.file(defect(1), from(2)...)
	w.heard()
	assert.True(t, resolvedAs(domain.ResolutionIgnored)(w.receipt(again.ID)))
	issue := w.issues(1)[0]
	assert.True(t, issue.Closed)
	assert.Equal(t, "not_planned", issue.Reason)
}

func TestIssuesFollowARenamedRepository(t *testing.T) {
	w := withWebhook(t, setup{})
	first := w.file(defect(1))
	w.issues(1)
	w.github.Rename(repo, "acme/core")
	w.file(defect(2))
	assert.Equal(t, "acme/core", w.issues(2)[1].Repo)

	w.github.As("dev").Close("acme/core", 1, "completed")
	w.awaitReceipt(first.ID, "the fix", resolvedAs(domain.ResolutionFixed))
	assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/ops/v1/problems/"+*first.ProblemID, nil).Body), "acme/core/issues/1")
}

func TestAPersonsEditsSurviveAndALockStopsNothing(t *testing.T) {
	w := withWebhook(t, setup{})
	receipt := w.file(defect(1))
	w.issues(1)
	w.github.As("dev").Edit(repo, 1, func(i *githubtest.Issue) {
		i.Title, i.Labels, i.Assignees, i.Locked = "Paging is broken", []string{"p1"}, []string{"dev"}, true
		i.Body = strings.ReplaceAll("My notes.\n\n"+i.Body, "\n", "\r\n")
	})
	w.command("/problems/"+*receipt.ProblemID+"/resolve", "")
	w.await("the issue to close", func() bool { return w.github.Issue(repo, 1).Closed })
	w.file(defect(1), from(2)...)
	w.await("the new count", func() bool { return strings.Contains(w.github.Issue(repo, 1).Body, "2 reports") })
	issue := w.issues(1)[0]
	assert.False(t, issue.Closed)
	assert.Equal(t, "Paging is broken", issue.Title)
	assert.Equal(t, []string{"p1"}, issue.Labels)
	assert.Equal(t, []string{"dev"}, issue.Assignees)
	assert.True(t, strings.HasPrefix(issue.Body, "My notes.\r\n"))
}

// mapped is a workspace in which the nth critical report points at the nth path.
func mapped(paths ...string) string {
	config := "workspaces:\n  - name: acme\n    slack: {channel: " + channel + "}\n    github: {repo: " + repo + "}\n    source_paths:\n"
	for n, path := range paths {
		config += fmt.Sprintf("      - {match: {path: /v1/%s}, paths: [%s]}\n", rig.Word(n), path)
	}
	return config
}

func TestCodeownersNamesAndAssignsOwners(t *testing.T) {
	w := newWorld(t, setup{config: mapped("api/pay.go", "ui/a.css", "old/job.go"), before: func(w *world) {
		w.github.As("dev").Push(repo, "Start", map[string]string{".github/CODEOWNERS": "* @core\n**/*.css @web\n/old/ @departed @acme/api\n!ui @web\n"})
		w.github.SetPermission(repo, "core", githubtest.PermissionWrite)
		w.github.SetPermission(repo, "web", githubtest.PermissionWrite)
	}})
	w.await("CODEOWNERS", func() bool { return w.count(`SELECT count(*) FROM repositories WHERE codeowners <> ''`) == 1 })
	for n, assignees := range [][]string{{"core"}, {"web"}, nil} {
		w.file(critical(n))
		assert.Equal(t, assignees, w.issues(n + 1)[n].Assignees)
	}
	assert.Contains(t, w.github.Issue(repo, 3).Body, " @acme/api\n")
	assert.Contains(t, w.doctorSays(), "line 4 (!ui) is skipped")
}

func TestSuspectsFollowTheAlertAndNeverDelayIt(t *testing.T) {
	w := withWebhook(t, setup{config: mapped("pay/")})
	deploy := func(version, sha string) {
		w.github.As("dev").Deploy(repo, githubtest.Deployment{Ref: version, SHA: sha, Environment: "production", State: "success"})
		w.heard()
	}
	deploy("v1.0", w.github.As("dev").Push(repo, "Start", map[string]string{"pay/a.go": ""}))
	culprit := w.github.As("payer").Push(repo, "Round totals", map[string]string{"pay/a.go": "1"})
	deploy("v1.1", w.github.As("dev").Push(repo, "Reword the guide", map[string]string{"README": ""}))

	w.github.Inject(githubtest.Fault{Op: githubtest.OpCompare, Status: http.StatusBadGateway, Delay: time.Second})
	w.file(critical(0))
	w.await("a failed lookup", func() bool { return len(w.github.Calls(githubtest.OpCompare)) > 0 })
	assert.NotContains(t, strings.ToLower(w.alerts(1)[0].Shown()+w.issues(1)[0].Body), "suspect")

	w.github.ClearFaults()
	w.await("the suspects", func() bool { return strings.Contains(w.github.Issue(repo, 1).Body, "Suspect") })
	for _, shown := range []string{w.alerts(1)[0].Shown(), w.issues(1)[0].Body} {
		for _, needed := range []string{"uspect", "v1.1", culprit[:7], "Round totals", "payer"} {
			assert.Contains(t, shown, needed)
		}
		assert.NotContains(t, shown, "Reword the guide")
	}
}
