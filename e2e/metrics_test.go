package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
)

func TestMetricsCountTheWorkAndBackTheExampleAlerts(t *testing.T) {
	private := rig.Client{URL: "http://" + rig.FreeAddress()}
	w := newWorld(t, setup{env: []string{"EARSHOT_METRICS_LISTEN=" + private.URL[len("http://"):]}})
	w.file(critical(1))
	w.call(http.StatusBadRequest, http.MethodPost, "/api/v1/feedback", "{")
	w.issues(1)

	w.call(http.StatusUnauthorized, http.MethodGet, "/metrics", nil)
	metrics := string(w.call(http.StatusOK, http.MethodGet, "/metrics", nil, "Authorization", "Bearer "+w.Token).Body)
	for _, line := range []string{
		`earshot_submissions_total{kind="report",via="http"} 1`,
		`earshot_refusals_total{error="invalid_json",route="/api/v1/feedback"} 1`,
		`earshot_delivery_calls_total{destination="github",outcome="ok"} 1`,
		"earshot_triage_seconds_count 1", "earshot_backlog 0", "earshot_database_up 1",
	} {
		assert.Contains(t, metrics, "\n"+line+"\n")
	}
	open, err := private.Do(http.MethodGet, "/metrics", nil)
	require.NoError(t, err)
	rules, err := os.ReadFile("../deploy/prometheus-alerts.yaml")
	require.NoError(t, err)
	names := regexp.MustCompile(`earshot_\w+`).FindAllString(string(rules), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Regexp(t, "\n"+name+"[ {]", string(open.Body))
	}
}

func TestWorkflowsThatWaitDoNotStayInMemory(t *testing.T) {
	rig.Slow(t, "load")
	w := newWorld(t, setup{env: []string{"EARSHOT_SLACK_BOT_TOKEN=", "EARSHOT_GITHUB_TOKEN=", "EARSHOT_MODEL_DIR=" + t.TempDir()}})
	goroutines := func() int {
		metrics := w.call(http.StatusOK, http.MethodGet, "/metrics", nil, "Authorization", "Bearer "+w.Token).Body
		n, err := strconv.Atoi(string(regexp.MustCompile(`\ngo_goroutines (\d+)`).FindSubmatch(metrics)[1]))
		require.NoError(t, err)
		return n
	}
	const creators = 600
	before := goroutines()
	for n := range creators {
		w.submit(defect(n), from(n)...)
		// In steps, since one wait for them all can run out on a busy machine.
		if sent := n + 1; sent%100 == 0 {
			w.await("triage", func() bool { return w.count("SELECT count(*) FROM problems") == sent })
		}
	}
	w.await("waiting workflows to leave memory", func() bool { return goroutines() < before+creators-100 })
}
