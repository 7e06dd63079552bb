package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/dedupe/embedding"
)

func TestAlertsGoOnWithoutTheLocalModelUntilItArrives(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	w := newWorld(t, setup{env: []string{"EARSHOT_MODEL_DIR=" + dir}})
	awaitModel := func(state string) {
		w.await("the model to be "+state, func() bool {
			status := w.call(http.StatusOK, http.MethodGet, "/ops/v1/status", nil)
			return field[struct{ Model string }](t, status, "data").Model == state
		})
	}
	awaitModel("missing")
	w.file(critical(1))
	w.alerts(1)
	out, err := rig.Command(w.Path, w.Env, "doctor").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(out), "words alone")

	require.NoError(t, os.Symlink(embedding.CacheDir(), dir))
	w.mustRun("model", "fetch")
	awaitModel("ready")
	w.await("the stored report's embedding", func() bool {
		return w.count("SELECT count(*) FROM exemplars WHERE embedding <> ''") == 1
	})
}
