package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/dedupe/embedding"
)

func (w *world) awaitModel(state string) {
	w.await("the model to be "+state, func() bool {
		status := w.call(http.StatusOK, http.MethodGet, "/ops/v1/status", nil)
		return field[struct{ Model string }](w.t, status, "data").Model == state
	})
}

func TestAlertsGoOnWithoutTheLocalModelUntilItArrives(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	w := newWorld(t, setup{env: []string{"EARSHOT_MODEL_DIR=" + dir}})
	w.awaitModel("missing")
	w.file(critical(1))
	w.alerts(1)
	out, err := rig.Command(w.Path, w.Env, "doctor").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(out), "words alone")

	require.NoError(t, os.Symlink(embedding.CacheDir(), dir))
	w.mustRun("model", "fetch")
	w.awaitModel("ready")
	w.await("the stored report's embedding", func() bool {
		return w.count("SELECT count(*) FROM exemplars WHERE embedding <> ''") == 1
	})
}

func TestTheSimulatorComparesByMeaningAsTriageDoes(t *testing.T) {
	w := newWorld(t, setup{})
	w.awaitModel("ready")
	const surface = "POST /v1/payments"
	w.file(rig.NewReport(surface, "Customer is charged twice", "Retrying a payment with the same idempotency key makes a duplicate charge on the card."))
	next := rig.NewReport(surface, "Double billing on retry", "The card was billed two times after I resent the payment, so idempotency is not honoured.")
	form := url.Values{
		"reporter.agent_vendor": {"example"}, "reporter.agent_product": {"test-agent"}, "subject.surface": {surface},
		"subject.domain": {next.Subject.Domain}, "signal.category": {"bug"}, "signal.severity": {"medium"},
		"signal.confidence": {"0.8"}, "content.title": {next.Content.Title}, "content.summary": {next.Content.Summary},
	}
	foreseen := w.call(http.StatusOK, http.MethodPost, "/simulator/try", form.Encode(), w.session(rig.AdminToken)...)

	var reason string
	filed := w.file(next)
	require.NoError(t, w.db.QueryRow(t.Context(), "SELECT grouping_reason FROM reports WHERE id = $1", filed.FeedbackID).Scan(&reason))
	require.Contains(t, reason, "meaning")
	assert.Contains(t, string(foreseen.Body), reason)
}
