package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"earshot/e2e/rig"
	"earshot/internal/domain"
)

// signal reaches a report's workflow as `temporal workflow signal-with-start` does.
func (w *world) signal(receipt domain.Receipt, name string, input any) {
	w.t.Helper()
	id := "report/" + *receipt.FeedbackID
	_, err := w.temporalClient().SignalWithStartWorkflow(w.t.Context(), id, name, input,
		client.StartWorkflowOptions{TaskQueue: "earshot"}, "Report", map[string]string{"id": *receipt.FeedbackID})
	require.NoError(w.t, err)
}

// dropConnections makes Postgres cut off whoever writes to a table. It returns how often that has happened, and the cure.
func (w *world) dropConnections(table string) (dropped func() int, mend func()) {
	w.t.Helper()
	return w.failInserts(table, "PERFORM pg_terminate_backend(pg_backend_pid())")
}

// failInserts is dropConnections with any statement that fails.
func (w *world) failInserts(table, statement string) (failed func() int, mend func()) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), `
		CREATE SEQUENCE drops;
		CREATE FUNCTION drop_out() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM nextval('drops'); `+statement+`; RETURN NEW; END $$;
		CREATE TRIGGER drop_out BEFORE INSERT ON `+table+` FOR EACH ROW EXECUTE FUNCTION drop_out()`)
	require.NoError(w.t, err)
	return func() int { return w.count("SELECT last_value FROM drops") }, func() {
		_, err := w.db.Exec(w.t.Context(), "DROP TRIGGER drop_out ON "+table)
		require.NoError(w.t, err)
	}
}

func TestSignalsRunOperatorsCommandsEvenOnAWorkflowThatHasEnded(t *testing.T) {
	w := newWorld(t, setup{})
	first, duplicate := w.file(wish(1)), w.file(wish(1))
	w.issues(0)
	require.NoError(t, w.temporalClient().SignalWorkflow(t.Context(), "report/"+*first.FeedbackID, "", "accept", nil))
	w.issues(1)

	w.await("the duplicate's workflow to end", func() bool { return !w.running("report/" + *duplicate.FeedbackID) })
	w.signal(duplicate, "reject", map[string]string{"reason": "Works as documented.", "actor": "oncall"})
	rejected := w.awaitReceipt(duplicate.ID, "the rejection", func(r domain.Receipt) bool { return r.Status == domain.ReceiptRejected })
	assert.Equal(t, "Works as documented.", *rejected.Reason)
	assert.Equal(t, 2, w.count(`SELECT count(*) FROM events WHERE (kind, actor) IN (('accepted', 'a Temporal signal'), ('rejected', 'oncall'))`))

	w.signal(duplicate, "request-evidence", map[string]string{"message": "More, please."})
	w.await("the refusal", func() bool {
		return strings.Contains(w.history("report/"+*duplicate.FeedbackID), "a rejected report cannot be asked for evidence")
	})
	assert.Equal(t, domain.ReceiptRejected, w.receipt(duplicate.ID).Status)
}

func TestASignalOutlastsADatabaseThatDropsOut(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	filed := w.file(defect(1))
	w.issues(1)
	dropped, mend := w.dropConnections("events")
	w.signal(filed, "reject", nil)
	w.await("more attempts than an ordinary failure gets", func() bool { return dropped() > 4 })
	mend()
	w.awaitReceipt(filed.ID, "the rejection", func(r domain.Receipt) bool { return r.Status == domain.ReceiptRejected })
}
