package workflows_test

import (
	"log/slog"
	"path/filepath"
	"reflect"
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

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// A workflow that was running in any released version must carry on in this one.
func TestRecordedHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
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
		assert.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(quiet, history), history)
	}
}

func TestReplayNoticesARemovedStep(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(func(workflow.Context, workflows.ReportInput) error { return nil }, workflow.RegisterOptions{Name: "Report"})
	assert.Error(t, replayer.ReplayWorkflowHistoryFromJSONFile(quiet, "testdata/v1/Report-awaiting-an-operator.json"))
}
