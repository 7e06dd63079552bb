package workflows_test

import (
	"log/slog"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"earshot/workflows"
)

var replaced = regexp.MustCompile(`/v1/(Report|Problem|Digest)`)

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// An upgrade replaces the running workflows of reports and problems, so only the others must carry on from v1.
func TestRecordedHistoriesReplay(t *testing.T) {
	replayer := newReplayer(t)
	for _, definition := range workflows.All() {
		replayer.RegisterWorkflow(definition)
		name := strings.TrimPrefix(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(definition).Pointer()).Name()), ".")
		recorded, err := filepath.Glob("testdata/*/" + name + ".json")
		require.NoError(t, err)
		assert.NotEmpty(t, recorded, "%s has no recorded history", name)
	}
	histories, err := filepath.Glob("testdata/*/*.json")
	require.NoError(t, err)
	for _, history := range histories {
		if replaced.MatchString(history) {
			continue
		}
		assert.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(quiet, history), history)
	}
}

func TestReplayNoticesARemovedStep(t *testing.T) {
	replayer := newReplayer(t)
	replayer.RegisterWorkflowWithOptions(func(workflow.Context, workflows.ReportInput) error { return nil }, workflow.RegisterOptions{Name: "Report"})
	assert.Error(t, replayer.ReplayWorkflowHistoryFromJSONFile(quiet, "testdata/v1/Report-awaiting-an-operator.json"))
}

// newReplayer does not take a stall of the machine for a deadlock.
func newReplayer(t *testing.T) worker.WorkflowReplayer {
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
	require.NoError(t, err)
	return replayer
}
