package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
)

func needsEvidence(r domain.Receipt) bool { return r.Status == domain.ReceiptNeedsEvidence }
func isAccepted(r domain.Receipt) bool    { return r.Status == domain.ReceiptAccepted }

func (w *world) requestEvidence(receipt domain.Receipt, message string) domain.Receipt {
	w.t.Helper()
	w.command("/reports/"+*receipt.FeedbackID+"/request-evidence", fmt.Sprintf(`{"message": %q, "types": ["log_excerpt"]}`, message))
	return w.awaitReceipt(receipt.ID, "the request for evidence", needsEvidence)
}

func TestEvidenceLoopCompletesAcrossACrash(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	report := critical(1)
	report.Evidence = nil
	filed := w.file(report)
	w.issues(1)

	asked := w.requestEvidence(filed, "Send the response body.")
	assert.Equal(t, "Send the response body.", asked.EvidenceRequest.Message)
	assert.Equal(t, []domain.EvidenceType{domain.EvidenceLog}, asked.EvidenceRequest.Types)
	assert.Contains(t, w.history("report/"+*filed.FeedbackID), "request-evidence", "the workflow took the signal")
	w.idle()
	w.crash()
	assert.True(t, needsEvidence(w.receipt(filed.ID)))

	const content = `POST /v1/orders -> 500 {"error": "ledger_locked", "request_id": "req_81f0c2"}`
	w.attach(filed, rig.Evidence{Type: "http_summary", Content: content})
	answered := w.awaitReceipt(filed.ID, "the new score", isAccepted)
	assert.Nil(t, answered.EvidenceRequest)
	assert.Greater(t, *answered.QualityScore, *filed.QualityScore)
	assert.Contains(t, w.issues(1)[0].Body, content)
	thread := w.slack.Thread(w.alerts(1)[0])
	require.Len(t, thread, 2)
	assert.Contains(t, thread[0].Shown(), "Send the response body.")
	assert.Contains(t, thread[1].Shown(), "attached")
}

func TestADuplicatesEvidenceReachesTheIssue(t *testing.T) {
	w := newWorld(t, setup{})
	w.file(defect(1))
	duplicate := w.file(defect(1))
	w.await("the duplicate's workflow to end", func() bool { return !w.running("report/" + *duplicate.FeedbackID) })
	w.requestEvidence(duplicate, "More, please.")
	w.attach(duplicate, rig.Evidence{Type: "other", Content: "seen from the second agent"})
	w.awaitReceipt(duplicate.ID, "the request to close", func(r domain.Receipt) bool { return r.Status == domain.ReceiptDuplicate })
	assert.Contains(t, w.issues(1)[0].Body, "seen from the second agent")
}

func TestUnansweredRequestLapsesOnItsTimer(t *testing.T) {
	w := newWorld(t, setup{config: "evidence_timeout: 4s"})
	filed := w.file(defect(1))
	w.command("/reports/"+*filed.FeedbackID+"/request-evidence", `{"message": "Which page?"}`)
	w.await("the lapse", func() bool { return w.count("SELECT count(*) FROM events WHERE kind = 'evidence_lapsed'") == 1 })
	assert.True(t, isAccepted(w.receipt(filed.ID)))
	assert.Contains(t, w.history("report/"+*filed.FeedbackID), "EVENT_TYPE_TIMER_FIRED")
}

func TestRequestWorksFromTemporalsOwnTools(t *testing.T) {
	w := newWorld(t, setup{})
	filed := w.file(defect(1))
	require.NoError(t, w.temporalClient().SignalWorkflow(t.Context(), "report/"+*filed.FeedbackID, "", "request-evidence",
		map[string]any{"message": "Steps, please.", "types": []string{"Repro_Steps", "nonsense"}}))
	request := w.awaitReceipt(filed.ID, "the request", needsEvidence).EvidenceRequest
	assert.Equal(t, "Steps, please.", request.Message)
	assert.Equal(t, []domain.EvidenceType{domain.EvidenceReproSteps}, request.Types)
}

func TestThinReportIsAskedForMoreAndThenEarnsItsIssue(t *testing.T) {
	w := newWorld(t, setup{})
	thin := w.file(rig.NewReport("orders", "It is broken", ""))
	require.True(t, needsEvidence(thin))
	assert.NotEmpty(t, thin.Hints)
	assert.Contains(t, w.awaitDelivery(*thin.ProblemID, "github", "none"), "No issue yet")

	w.attach(thin,
		rig.Evidence{Type: "http_summary", Content: `GET /v1/orders?status=open -> 422 {"error": "invalid_filter", "param": "status"}`},
		rig.Evidence{Type: "repro_steps", Content: "1. Create an order. 2. List with status=open. Expected the order, got 422 instead."})
	assert.GreaterOrEqual(t, *w.awaitReceipt(thin.ID, "the new score", isAccepted).QualityScore, domain.ActionableScore)
	w.issues(1)
}

func TestAFirstReportWaitsUntilAnOperatorActs(t *testing.T) {
	w := newWorld(t, setup{})
	accepted := w.file(defect(1))
	w.issues(1)
	rejected := w.file(defect(2))
	w.issues(2)
	require.True(t, w.running("report/"+*accepted.FeedbackID))
	w.command("/reports/"+*accepted.FeedbackID+"/accept", "")
	w.command("/reports/"+*rejected.FeedbackID+"/reject", `{"reason": "Works as documented."}`)
	for _, receipt := range []domain.Receipt{accepted, rejected} {
		w.await("the workflow to end", func() bool { return !w.running("report/" + *receipt.FeedbackID) })
	}
	receipt := w.receipt(rejected.ID)
	assert.Equal(t, domain.ReceiptRejected, receipt.Status)
	assert.Equal(t, "Works as documented.", *receipt.Reason)
	issues := w.issues(2)
	assert.Equal(t, []bool{false, true}, []bool{issues[0].Closed, issues[1].Closed})
}
