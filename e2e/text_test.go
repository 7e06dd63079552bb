package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
)

// versionOf reads a report or problem, and returns the body of a command that is bound to what was read.
func (w *world) versionOf(path string) string {
	w.t.Helper()
	read := field[struct{ Version string }](w.t, w.call(http.StatusOK, http.MethodGet, "/ops/v1"+path, nil), "data")
	return fmt.Sprintf(`{"version": %q}`, read.Version)
}

// outdoing returns a duplicate that scores higher, and says more in its title, summary and evidence.
func outdoing(r rig.Report, more string) rig.Report {
	r.Content.Title += " " + more
	r.Content.Summary += " Also " + more + "."
	r.Evidence = append(r.Evidence, rig.Evidence{
		Type: "repro_steps", Content: "1. Send the request. 2. Count the items. 3. See " + more + ".",
	})
	return r
}

func TestBetterDuplicateGoesBeneathAPublishedText(t *testing.T) {
	w := newWorld(t, setup{})
	first := critical(1)
	filed := w.file(first)
	title := w.issues(1)[0].Title
	w.alerts(1)

	const more = "zanzibar quux frobnicates"
	better := w.file(outdoing(first, more), from(1)...)
	require.Equal(t, filed.ProblemID, better.ProblemID)
	require.Greater(t, *better.QualityScore, *filed.QualityScore)

	issue := w.issues(1)[0]
	assert.Equal(t, title, issue.Title)
	above, beneath, _ := strings.Cut(issue.Body, "Further account")
	assert.NotContains(t, above, more)
	assert.Contains(t, beneath, more)
	above, beneath, _ = strings.Cut(w.alerts(1)[0].Shown(), "Further accounts")
	assert.NotContains(t, above, more)
	assert.Contains(t, beneath, more)
}

func TestPublicIssueHoldsTheTextThatWasRead(t *testing.T) {
	w := newWorld(t, setup{before: func(w *world) {
		w.github.Configure(repo, githubtest.Settings{Public: true})
	}})
	const unread = "zanzibar quux frobnicates"
	// The first is held. The second would open no issue by itself, so it only waits for an operator.
	for n, report := range []rig.Report{defect(1), wish(2)} {
		filed := w.file(report)
		w.idle()
		require.Equal(t, filed.ProblemID, w.file(outdoing(report, unread), from(n)...).ProblemID)
		w.command("/problems/"+*filed.ProblemID+"/accept", "")
		body := w.issues(n + 1)[n].Body
		assert.Contains(t, body, report.Content.Summary)
		assert.NotContains(t, body, "#### Evidence", "with no version, nothing says that evidence was read")

		w.command("/reports/"+*filed.FeedbackID+"/reject", "")
		assert.NotContains(t, w.issues(n + 1)[n].Body, report.Content.Summary)
	}
	assert.NotContains(t, w.published(), unread)
}

func TestUnaskedAttachmentsNeitherCutEvidenceNorCauseEdits(t *testing.T) {
	w := newWorld(t, setup{publishing: map[string]string{"github_edit_interval": "10m"}})
	report := defect(1)
	log := strings.Repeat("12:00:01 the ledger is locked by another writer\n", 900) + "last line"
	report.Evidence = append(report.Evidence, rig.Evidence{Type: "log_excerpt", Content: log})
	filed := w.file(report)
	w.issues(1)
	writes := len(w.github.Calls(githubtest.Writes...))

	duplicate := w.file(defect(1), from(1)...)
	require.Equal(t, filed.ProblemID, duplicate.ProblemID)
	for n := range 4 {
		w.attach(duplicate, rig.Evidence{Type: "other", Content: strings.Repeat(fmt.Sprint("junk ", n), 5000)})
		w.await("the attachment to be weighed", func() bool {
			return w.count("SELECT count(*) FROM events WHERE kind = 'evidence_attached'") == n+1
		})
		w.idle()
	}
	assert.Len(t, w.github.Calls(githubtest.Writes...), writes)

	w.command("/problems/"+*filed.ProblemID+"/workaround", `{"text": "Try again later."}`)
	body := w.issues(1)[0].Body
	assert.Contains(t, body, "junk 3")
	assert.Contains(t, body, log)
}

func TestPublicIncidentIssueKeepsOtherRoutesTitlesBack(t *testing.T) {
	w := newWorld(t, setup{
		github:     githubtest.Options{Repos: []string{"acme/private"}},
		publishing: map[string]string{"storm_alerts": "1", "storm_window": "10m"},
		before:     func(w *world) { w.github.Configure(repo, githubtest.Settings{Public: true}) },
		config: `
workspaces:
  - name: acme
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    issue: {public_text: true}
    routes:
      - {name: private, match: {path: "/v1/vault/**"}, github: {repo: acme/private}}
      - {name: unread, match: {path: "/v1/drafts/**"}, issue: {when: accepted}}`,
	})
	private, unread := critical(2), critical(3)
	private.Subject.Surface, unread.Subject.Surface = "POST /v1/vault/keys", "POST /v1/drafts/send"
	var last string
	for n, report := range []rig.Report{critical(0), critical(1), private, unread} {
		last = *w.file(report, from(n)...).ProblemID
		w.idle()
	}
	incident := w.issues(2)[1].Body
	require.Contains(t, incident, last)
	assert.Contains(t, incident, critical(1).Content.Title)
	assert.NotContains(t, incident, private.Content.Title)
	assert.NotContains(t, incident, unread.Content.Title)
}

func TestTheCommandLineAcceptsWhatItShowed(t *testing.T) {
	w := newWorld(t, setup{env: generatedToken, before: func(w *world) {
		w.github.Configure(repo, githubtest.Settings{Public: true})
	}})
	filed := w.file(defect(1))
	shown := w.earshot(0, "problems", "show", *filed.ProblemID)
	version := regexp.MustCompile(`Version +(\S+)`).FindStringSubmatch(shown)[1]
	w.attach(filed, rig.Evidence{Type: "other", Content: "unread"})

	w.earshot(0, "problems", "accept", *filed.ProblemID, "--version", version)
	for _, text := range []string{defect(1).Content.Summary, defect(1).Evidence[0].Content} {
		assert.Contains(t, shown, text)
		assert.Contains(t, w.issues(1)[0].Body, text)
	}
	assert.NotContains(t, w.published(), "unread")
	w.earshot(5, "problems", "ignore", *filed.ProblemID, "--version", version)
}

func TestBrowserDialogKeepsTheVersionThatItWasOpenedFor(t *testing.T) {
	w, b := browse(t, setup{})
	id := *w.file(defect(1)).ProblemID
	b.visit("/problems/" + id)
	b.press("r")
	b.await(`$("dialog[open]")`)
	w.command("/problems/"+id+"/resolve", `{"fixed_in": "v9"}`)
	b.shows("#summary", "Resolved by")
	b.press(kb.Enter)
	b.shows("dialog[open]", "now fixed in v9")
	assert.Equal(t, "v9", w.problemNow(id).FixedIn)
}
