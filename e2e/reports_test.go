package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol/protocoltest"
	"earshot/internal/store/pgtest"
)

func TestCriticalReportGivesOneAlertAndOneIssue(t *testing.T) {
	w := newWorld(t, setup{realPace: true})
	report := critical(1)
	receipt := w.file(report)
	assert.Equal(t, domain.ReceiptAccepted, receipt.Status)
	assert.Nil(t, receipt.DuplicateOf)
	require.NotNil(t, receipt.ProblemID)

	issue, alert := w.issues(1)[0], w.alerts(1)[0]
	assert.Contains(t, alert.Shown(), report.Content.Title)
	assert.Contains(t, alert.Links(), issue.URL)
	for _, needed := range []string{
		report.Subject.Surface, report.Content.Summary, report.Evidence[0].Content, "test-agent", w.URL + "/problems/" + *receipt.ProblemID,
	} {
		assert.Contains(t, issue.Body, needed)
	}
	assert.NotContains(t, w.published(), strings.TrimPrefix(receipt.ID, domain.ReceiptPrefix), "report and receipt ids are capabilities")
}

func TestTheProtocolsExamplesAreAnsweredInTheirShapes(t *testing.T) {
	t.Parallel()
	protocoltest.Run(t, func(t *testing.T) protocoltest.Server {
		w := newWorld(t, setup{})
		return protocoltest.Server{
			Send: func(status int, request string, body []byte) (answer any) {
				method, path, _ := strings.Cut(request, " ")
				require.NoError(t, json.Unmarshal(w.call(status, method, path, body).Body, &answer))
				return answer
			},
			Triage: func(_, receiptID string) { w.triaged(receiptID) },
		}
	})
}

func TestEveryLabelledReportIsTriaged(t *testing.T) {
	rig.Slow(t, "load")
	labelled, err := os.ReadFile("../bench/eval/testdata/warehouse-reports.jsonl")
	require.NoError(t, err)
	lines := bytes.Split(bytes.TrimSpace(labelled), []byte("\n"))
	w := newWorld(t, setup{publishing: map[string]string{"anonymous_issues_per_hour": "1000", "storm_alerts": "1000"}})
	var ids []string
	for i, line := range lines {
		var row struct{ Report json.RawMessage }
		require.NoError(t, json.Unmarshal(line, &row))
		ids = append(ids, w.submit([]byte(row.Report), from(i)...).ID)
	}
	for _, id := range ids {
		receipt := w.triaged(id)
		assert.NotNil(t, receipt.ProblemID)
		assert.NotNil(t, receipt.QualityScore)
	}
	w.idle()
	assert.Equal(t, len(lines), w.count("SELECT sum(report_count) FROM problems"))
	issues := w.count("SELECT count(*) FROM deliveries WHERE destination = 'github' AND state = 'sent'")
	assert.Positive(t, issues)
	assert.Len(t, w.github.Issues(repo), issues)
}

// Also the first-insert race of a fingerprint, here between two API processes and two workers.
func TestFiftyCopiesAtOnceGiveOneProblem(t *testing.T) {
	w := newWorld(t, setup{outsideTemporal: true, before: func(w *world) { w.Args = []string{"serve", "--role", "api"} }})
	apis := []*rig.Server{w.Server, w.newServer("api")}
	for _, server := range []*rig.Server{apis[1], w.newServer("worker"), w.newServer("worker")} {
		require.NoError(t, server.Start())
	}
	replies := make([]rig.Reply, 50)
	var senders sync.WaitGroup
	for i := range replies {
		senders.Go(func() {
			var err error
			replies[i], err = apis[i%2].Do(http.MethodPost, "/api/v1/feedback", critical(1))
			assert.NoError(t, err)
		})
	}
	senders.Wait()
	statuses := map[domain.ReceiptStatus]int{}
	for _, reply := range replies {
		require.Equal(t, http.StatusCreated, reply.Status)
		receipt := w.triaged(field[domain.Receipt](t, reply, "receipt").ID)
		statuses[receipt.Status]++
		assert.Equal(t, 50, receipt.BudgetRemaining, "the processes share one budget")
	}
	assert.Equal(t, map[domain.ReceiptStatus]int{domain.ReceiptAccepted: 1, domain.ReceiptDuplicate: 49}, statuses)
	assert.Equal(t, 1, w.count("SELECT count(*) FROM problems"))
	assert.Equal(t, 50, w.count("SELECT report_count FROM problems"))
	assert.Contains(t, w.alerts(1)[0].Shown(), "50 reports")
	assert.Contains(t, w.issues(1)[0].Body, "50 reports")
	assert.Len(t, w.slack.All(), 1, "duplicates are edits, not replies")
}

func TestReportsOutliveAStoppedTemporal(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true})
	w.file(defect(0))
	w.temporal.Kill()
	var ids []string
	for i := 1; i <= 3; i++ {
		ids = append(ids, w.submit(critical(i)).ID)
	}
	// It also starts without Temporal.
	w.crash()
	assert.Nil(t, w.receipt(ids[0]).TriagedAt)
	status := field[struct{ Backlog int }](t, w.call(http.StatusOK, http.MethodGet, "/ops/v1/status", nil), "data")
	assert.Equal(t, 3, status.Backlog)

	require.NoError(t, w.temporal.Start())
	for _, id := range ids {
		w.triaged(id)
	}
	w.alerts(3)
	w.issues(4)
}

func TestWorkCarriesOnWithAnEmptyTemporal(t *testing.T) {
	rig.Slow(t, "fault")
	// Made first, so that it is dropped only after the world has stopped.
	emptyTemporal := pgtest.EmptyURL(t)
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true, config: "evidence_timeout: 1h"})
	answered, unanswered := w.file(defect(1)), w.file(defect(2))
	for _, receipt := range []domain.Receipt{answered, unanswered} {
		w.requestEvidence(receipt, "Which limit did you send?")
	}
	w.issues(2)
	w.temporal.Kill()
	w.temporal.Use(emptyTemporal)
	require.NoError(t, w.temporal.Start())

	w.attach(answered, rig.Evidence{Type: "log_excerpt", Content: "sent limit=10, received 250 rows"})
	w.awaitReceipt(answered.ID, "the request to close", func(r domain.Receipt) bool { return r.Status == domain.ReceiptAccepted })
	// The other request's timer went with the old Temporal. Its deadline is brought forward, as if the hour had passed.
	assert.Equal(t, 1, w.count(`WITH aged AS (UPDATE reports SET evidence_due_at = now() - interval '1 minute',
		evidence_request = jsonb_set(evidence_request, '{expires_at}', to_jsonb(now() - interval '1 minute'))
		WHERE evidence_due_at IS NOT NULL RETURNING 1) SELECT count(*) FROM aged`))
	w.await("the sweep", func() bool { return w.count("SELECT count(*) FROM events WHERE kind = 'evidence_lapsed'") == 1 })
	w.issues(2)
}

func TestSecretsGoNowhere(t *testing.T) {
	w := newWorld(t, setup{config: `redact: {patterns: ["acme_live_[A-Za-z0-9]+"]}`})
	secrets := []string{"ghp_" + strings.Repeat("a1B2c3", 6), "acme_live_" + "Zq81mmT0", "hunter" + "2swordfish", "pat.doe" + "@customer.example"}
	const requestID = "req_7f3a9c2e41d8"
	text := fmt.Sprintf("token %s key %s at postgres://app:%s@db.example/x for %s in "+requestID, secrets[0], secrets[1], secrets[2], secrets[3])
	report := critical(1)
	report.Content.Title += " " + secrets[1]
	report.Content.Summary += " " + text
	receipt := w.file(report)
	w.attach(receipt, rig.Evidence{Type: "log_excerpt", Content: "attached: " + text})
	w.alerts(1)
	assert.Contains(t, w.issues(1)[0].Body, requestID)

	everywhere := w.published() + w.Output() + w.dump()
	assert.Contains(t, w.dump(), requestID, "the dump is whole")
	for _, secret := range secrets {
		assert.NotContains(t, everywhere, secret)
	}
	history := w.history("report/" + *receipt.FeedbackID)
	assert.Contains(t, history, *receipt.FeedbackID, "the history is readable")
	assert.NotContains(t, history+w.Output(), rig.Word(1), "no agent's text is in Temporal or the log")
}

func TestAReportThatAlwaysFailsIsParkedAndBlocksNothing(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	_, err := w.db.Exec(t.Context(), "ALTER TABLE reports ADD CONSTRAINT poison CHECK (title <> 'poison')")
	require.NoError(t, err)
	poisoned := w.submit(rig.NewReport("GET /v1/poison", "poison", ""))
	assert.NotNil(t, w.file(defect(1)).ProblemID)
	w.await("parking", func() bool { return w.count("SELECT count(*) FROM outbox WHERE failures >= 5") == 1 })
	assert.Contains(t, w.alerts(1)[0].Shown(), "keeps failing triage")
	assert.Equal(t, domain.ReceiptAccepted, w.receipt(poisoned.ID).Status)
	assert.NotNil(t, w.file(defect(2)).ProblemID)
}
