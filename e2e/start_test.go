package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
)

// embedded is a world with nothing but a data directory: its own Postgres and Temporal, and no Slack or GitHub.
func embedded(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, dataDir: filepath.Join(t.TempDir(), "data"), setup: setup{errorsExpected: true}}
	w.env = []string{"EARSHOT_DATA_DIR=" + w.dataDir}
	w.Server = w.newServer("all")
	return w
}

func TestFirstStartNeedsNoSettingsAndDataSurvivesAKill(t *testing.T) {
	t.Parallel()
	w := embedded(t)
	w.Env = append(w.Env, "EARSHOT_ADMIN_TOKEN=")
	require.NoError(t, w.Start())
	w.awaitBanner()
	tokenFile := filepath.Join(w.dataDir, "admin-token")
	assert.Contains(t, w.Output(), "Earshot is at "+w.URL)
	assert.Contains(t, w.Output(), tokenFile)
	token, err := os.ReadFile(tokenFile)
	require.NoError(t, err)
	w.call(http.StatusUnauthorized, http.MethodGet, "/ops/v1/status", nil)
	w.Token = strings.TrimSpace(string(token))
	assert.NotContains(t, w.Output(), w.Token)

	pasted, err := exec.Command("sh", "-c", regexp.MustCompile(`(?s)curl .*?}'`).FindString(w.Output())).Output()
	require.NoError(t, err)
	first := w.triaged(field[domain.Receipt](t, rig.Reply{Body: pasted}, "receipt").ID)

	acknowledged := w.submit(defect(1))
	w.crash()
	assert.NotNil(t, w.triaged(acknowledged.ID).ProblemID)
	w.restart()
	assert.Equal(t, first.ProblemID, w.receipt(first.ID).ProblemID)
	w.await("the preview", func() bool {
		return strings.Contains(string(w.call(http.StatusOK, http.MethodGet, "/ops/v1/problems/"+*first.ProblemID, nil).Body), `"preview"`)
	})

	assert.ErrorContains(t, w.newServer("all").Start(), "another Earshot process")
}

func TestSecondEmbeddedTemporalIsRefused(t *testing.T) {
	w := newWorld(t, setup{})
	assert.ErrorContains(t, w.newServer("worker").Start(), "Temporal cluster")
}

func TestBadSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "earshot.yaml")
	require.NoError(t, os.WriteFile(file, []byte("limits:\n  submisions_per_hour: 5\n"), 0o600))
	for setting, named := range map[string]string{
		"EARSHOT_CONFIG=" + file:  "submisions_per_hour",
		"EARSHOT_LISTEN=nowhere":  "EARSHOT_LISTEN",
		"EARSHOT_GITHUB_REPO=a b": "EARSHOT_GITHUB_REPO",
		"EARSHOT_DATABASE_URL=postgres://app:swordfish@" + rig.FreeAddress() + "/x": "EARSHOT_DATABASE_URL",
	} {
		err := embedded(t).newServer("all", setting).Start()
		require.ErrorContains(t, err, named)
		assert.NotContains(t, err.Error(), "swordfish")
	}
}
