package e2e

import (
	"fmt"
	"testing"

	"earshot/e2e/rig"
)

func TestReportsMadeCriticalByAnAttachmentMeetTheirSourcesCap(t *testing.T) {
	w := newWorld(t, setup{publishing: map[string]string{"source_alerts_per_hour": "1"}})
	for n, state := range []string{"sent", "held"} {
		receipt := w.file(rig.NewReport("POST /v1/"+rig.Word(n), "Trouble with "+rig.Word(n), ""))
		w.awaitDelivery(*receipt.ProblemID, "slack", "none")
		w.attach(receipt, critical(n).Evidence...)
		w.awaitDelivery(*receipt.ProblemID, "slack", state)
	}
	w.alerts(1)
}

func TestAttachmentsCannotUseUpTheBudgetForNewIssues(t *testing.T) {
	w := newWorld(t, setup{publishing: map[string]string{"github_writes_per_hour": "6", "github_edit_interval": "10m"}})
	receipt := w.file(defect(1))
	w.issues(1)
	for n := range 8 {
		w.attach(receipt, rig.Evidence{Type: "other", Content: fmt.Sprint("Note ", n)})
		w.await("the attachment to be put off", func() bool {
			return w.count(`SELECT count(*) FROM reports r, deliveries d
				WHERE r.assessed_evidence = $1 AND d.destination = 'github' AND EXISTS (
					SELECT FROM wakeups w WHERE w.subject_id = d.subject_id AND NOT w.leased AND w.signal_at IS NULL AND d.state = 'sent')`, n+2) == 1
		})
	}
	w.file(critical(2), from(2)...)
	w.await("the second issue", func() bool { return len(w.github.Issues(repo)) == 2 })
}
