package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/llm/llmtest"
	"earshot/internal/domain"
)

func newWorldWithModel(t *testing.T) (*world, *llmtest.Server) {
	t.Helper()
	model := llmtest.Start()
	t.Cleanup(model.Close)
	return newWorld(t, setup{env: []string{
		"EARSHOT_LLM_URL=" + model.URL, "EARSHOT_LLM_MODEL=" + llmtest.Model, "EARSHOT_LLM_API_KEY=" + llmtest.APIKey,
	}}), model
}

func TestALanguageModelJoinsAParaphraseInTheOpen(t *testing.T) {
	w, model := newWorldWithModel(t)
	first := w.file(rig.NewReport("POST /v1/orders", "Order with a coupon returns 500", "Any order with coupon_code set fails with 500."))
	w.alerts(1)
	model.Behave(llmtest.Behaviour{Content: `{"same_as": ["A"], "critical": true, "callers_mistake": false}`})
	second := w.file(rig.NewReport("POST /v1/orders", "My shopper cannot pay", "A server error came up after she typed in her voucher."))
	require.Equal(t, first.ProblemID, second.DuplicateOf)
	require.Equal(t, 1, w.count(`SELECT count(*) FROM reports WHERE NOT sure_match`), "the model alone chose it")
	w.alerts(1)
	assert.Contains(t, w.published(), "The language model put another critical report here")

	history := w.history(domain.WorkflowID(*second.FeedbackID))
	assert.Contains(t, history, "AskLanguageModel")
	assert.NotContains(t, history, "voucher")
	read := func(path string) string {
		return string(w.call(http.StatusOK, http.MethodGet, path, nil, "Authorization", "Bearer "+w.Token).Body)
	}
	assert.Contains(t, read("/ops/v1/reports/"+*second.FeedbackID), "same fault as "+*first.ProblemID)
	assert.Contains(t, read("/ops/v1/status"), `"calls":2,"failures":0`)
	assert.Contains(t, read("/metrics"), `earshot_language_model_calls_total{outcome="answered"} 2`)
	assert.Contains(t, read("/ops/v1/doctor"), "stand-in answers")
	assert.NotContains(t, w.Output(), llmtest.APIKey)
}

func TestAHangingLanguageModelHoldsUpNoAlert(t *testing.T) {
	rig.Slow(t, "fault")
	w, model := newWorldWithModel(t)
	model.Behave(llmtest.Behaviour{Hang: true})
	// More than are in flight at once, each of which may wait 15 seconds.
	var backlog []domain.Receipt
	for n := range 50 {
		backlog = append(backlog, w.submit(defect(n), from(n)...))
	}
	urgent := w.file(critical(100), from(100)...)
	w.await("the alert", func() bool { return len(w.slack.Messages("")) == 1 })

	// The critical report came last, and did not wait for the first.
	assert.True(t, urgent.TriagedAt.Before(*w.triaged(backlog[0].ID).TriagedAt))
	for _, receipt := range backlog {
		assert.NotNil(t, w.triaged(receipt.ID).ProblemID)
	}
	assert.Less(t, len(model.Questions()), len(backlog)/2)
	assert.Contains(t, w.dump(), "it did not answer in time")
}
