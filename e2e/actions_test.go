package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

// defect is a well-evidenced report that is not critical. Different numbers give different problems.
func defect(n int) rig.Report {
	word := rig.Word(n)
	return rig.NewReport("GET /v1/"+word, "Listing "+word+" ignores the "+word+"_limit parameter",
		fmt.Sprintf("Expected 10 items with %s_limit=10, as the docs say. Got 200 OK with all 250 items instead.", word),
		rig.Evidence{Type: "http_summary", Content: fmt.Sprintf(`GET /v1/%s?%[1]s_limit=10 -> 200 {"count": 250}`, word)})
}

// critical is a report of a 500. Different numbers give different problems.
func critical(n int) rig.Report {
	word := rig.Word(n)
	r := rig.NewReport("POST /v1/"+word, "Creating "+word+" returns 500",
		fmt.Sprintf("Expected 201 with the new %s. Got 500 with %[1]s_failed on every try.", word),
		rig.Evidence{Type: "http_summary", Content: fmt.Sprintf(`POST /v1/%s -> 500 {"error": "%[1]s_failed"}`, word)})
	r.Signal.Severity = "critical"
	return r
}

// from is the header that makes a request come from the nth anonymous source.
func from(n int) []string {
	return []string{"X-Forwarded-For", fmt.Sprintf("198.18.%d.%d", n/250, n%250+1)}
}

// call sends a request and requires the status.
func (w *world) call(status int, method, path string, body any, headers ...string) rig.Reply {
	w.t.Helper()
	reply, err := w.Do(method, path, body, headers...)
	require.NoError(w.t, err)
	require.Equal(w.t, status, reply.Status, "%s %s: %s", method, path, reply.Body)
	return reply
}

// field decodes one top-level field of a reply, such as "data" or "receipt".
func field[T any](t testing.TB, reply rig.Reply, name string) (value T) {
	t.Helper()
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(reply.Body, &fields), "%s", reply.Body)
	require.NoError(t, json.Unmarshal(fields[name], &value), "%s", reply.Body)
	return value
}

// submit files a report and returns at once.
func (w *world) submit(report any, headers ...string) domain.Receipt {
	w.t.Helper()
	return field[domain.Receipt](w.t, w.call(http.StatusCreated, http.MethodPost, "/api/v1/feedback", report, headers...), "receipt")
}

// file files a report and returns its receipt once it is triaged.
func (w *world) file(report any, headers ...string) domain.Receipt {
	w.t.Helper()
	return w.triaged(w.submit(report, headers...).ID)
}

func (w *world) receipt(id string) domain.Receipt {
	w.t.Helper()
	return field[domain.Receipt](w.t, w.call(http.StatusOK, http.MethodGet, "/api/v1/receipts/"+id, nil), "data")
}

func (w *world) triaged(id string) domain.Receipt {
	w.t.Helper()
	return w.awaitReceipt(id, "triage", func(r domain.Receipt) bool { return r.TriagedAt != nil })
}

func (w *world) awaitReceipt(id, what string, wanted func(domain.Receipt) bool) (receipt domain.Receipt) {
	w.t.Helper()
	w.await(what, func() bool {
		receipt = w.receipt(id)
		return wanted(receipt)
	})
	return receipt
}

func (w *world) attach(receipt domain.Receipt, evidence ...rig.Evidence) {
	w.t.Helper()
	w.call(http.StatusCreated, http.MethodPost, "/api/v1/feedback/"+*receipt.FeedbackID+"/attachments", rig.Attachments{Evidence: evidence})
}

// command runs an operator's command, such as "/problems/ID/resolve". The body is JSON text, or empty.
func (w *world) command(path, body string) rig.Reply {
	w.t.Helper()
	reply, err := w.Do(http.MethodPost, "/ops/v1"+path, body)
	require.NoError(w.t, err)
	require.Contains(w.t, []int{http.StatusOK, http.StatusCreated, http.StatusAccepted}, reply.Status, "%s: %s", path, reply.Body)
	return reply
}

// await polls until the condition holds.
func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(rig.Patience); !holds(); time.Sleep(25 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// idle waits until Earshot has nothing left to do, now or in the next few seconds. It is how a test
// knows that nothing more is coming.
func (w *world) idle() {
	w.t.Helper()
	w.await("Earshot to finish its work", func() bool {
		return w.count(`SELECT (SELECT count(*) FROM outbox WHERE failures < 5) + (SELECT count(*) FROM deliveries
			WHERE state = 'pending' OR state <> 'parked' AND writing_until IS NOT NULL) + (SELECT count(*) FROM wakeups w
			WHERE failures < 5 AND (leased OR signal_at < now() + interval '5 seconds' OR overdue_at < now() + interval '20 seconds'
				AND NOT EXISTS (SELECT FROM deliveries d WHERE d.subject_id = w.subject_id AND (state = 'parked' OR duplicates_at IS NOT NULL))))`) == 0
	})
}

// count runs a query for one number.
func (w *world) count(sql string, args ...any) (n int) {
	w.t.Helper()
	require.NoError(w.t, w.db.QueryRow(w.t.Context(), sql, args...).Scan(&n))
	return n
}

// alerts waits for n messages outside threads, in any channel, and checks that there are no more.
func (w *world) alerts(n int) []slacktest.Message {
	w.t.Helper()
	w.await(fmt.Sprint(n, " Slack messages"), func() bool { return len(w.slack.Messages("")) >= n })
	w.idle()
	messages := w.slack.Messages("")
	require.Len(w.t, messages, n)
	return messages
}

// issues waits for n issues in the default repository, and checks that there are no more.
func (w *world) issues(n int) []githubtest.Issue {
	w.t.Helper()
	w.await(fmt.Sprint(n, " issues"), func() bool { return len(w.github.Issues(repo)) >= n })
	w.idle()
	issues := w.github.Issues(repo)
	require.Len(w.t, issues, n)
	return issues
}

// published is all the text that has reached Slack and GitHub.
func (w *world) published() string {
	text, err := json.Marshal([]any{w.slack.All(), w.github.Calls()})
	assert.NoError(w.t, err)
	return string(text)
}
