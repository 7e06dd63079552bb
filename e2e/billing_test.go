package e2e

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"earshot/internal/domain"
	"earshot/workflows"
)

// actions counts a history by the rules of docs.temporal.io/cloud/actions.
func (w *world) actions(workflowID string) (billed int) {
	localActivities := map[int64]bool{}
	for _, event := range w.events(workflowID).Events {
		switch event.EventType {
		case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED,
			enums.EVENT_TYPE_TIMER_STARTED, enums.EVENT_TYPE_UPSERT_WORKFLOW_SEARCH_ATTRIBUTES:
			billed++
		case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
			billed += int(event.GetActivityTaskStartedEventAttributes().Attempt)
		case enums.EVENT_TYPE_MARKER_RECORDED:
			// Those of one workflow task are billed as one.
			localActivities[event.GetMarkerRecordedEventAttributes().WorkflowTaskCompletedEventId] = true
		default:
		}
	}
	return billed + len(localActivities)
}

// awaitSchedules waits until these are all the Schedules that there are.
func (w *world) awaitSchedules(want map[string]time.Duration) {
	w.t.Helper()
	schedules := w.temporalClient().ScheduleClient()
	w.await("the Schedules to match", func() bool {
		got := map[string]time.Duration{}
		for _, id := range []string{workflows.GitHubPollID, workflows.RepositoriesID, workflows.RetentionID} {
			if found, err := schedules.GetHandle(w.t.Context(), id).Describe(w.t.Context()); err == nil {
				got[id] = found.Schedule.Spec.Intervals[0].Every
			}
		}
		return maps.Equal(want, got)
	})
}

// The figures in the manual come from this test's log.
func TestTemporalDoesNoBilledWorkThatIsNotNeeded(t *testing.T) {
	w := newWorld(t, setup{outsideTemporal: true})
	want := map[string]time.Duration{workflows.RetentionID: 24 * time.Hour, workflows.RepositoriesID: 10 * time.Minute}
	w.awaitSchedules(want)

	for range 5 {
		w.observe(defect(2))
		w.idle()
	}
	first := w.file(critical(1))
	w.alerts(1)
	w.issues(1)
	want[workflows.GitHubPollID] = time.Minute
	w.awaitSchedules(want)
	problem := domain.WorkflowID(*first.ProblemID)
	published := w.actions(problem)
	again := w.file(critical(1))
	w.idle()
	w.await("the duplicate's workflow to end", func() bool { return !w.running(domain.WorkflowID(*again.FeedbackID)) })
	for _, report := range []domain.Receipt{first, again} {
		id := domain.WorkflowID(*report.FeedbackID)
		t.Logf("a report: %d actions", w.actions(id))
		assert.LessOrEqual(t, w.actions(id), 5)
	}
	t.Logf("its problem, up to an alert and an issue: %d actions; after a duplicate: %d", published, w.actions(problem))

	w.exec("UPDATE deliveries SET closed = true, synced_at = now() - interval '2 days'")
	want[workflows.GitHubPollID] = time.Hour
	w.awaitSchedules(want)
	w.restart("EARSHOT_GITHUB_TOKEN=")
	w.awaitSchedules(map[string]time.Duration{workflows.RetentionID: 24 * time.Hour})

	all, err := w.temporalClient().ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(t, err)
	require.NotEmpty(t, all.Executions)
	for _, run := range all.Executions {
		assert.NotEqual(t, "Observations", run.Type.Name, "a trickle of observations needs no workflow")
		t.Logf("%s: %d actions", run.Execution.WorkflowId, w.actions(run.Execution.WorkflowId))
	}
}
