package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/workflows"
)

// step is an activity as a history shows it.
type step struct {
	name, summary string
	result        *common.Payloads
}

// steps lists a workflow's activities, local and regular, in the order in which they began.
func (w *world) steps(workflowID string) (steps []*step) {
	w.t.Helper()
	scheduled := map[int64]*step{}
	for _, event := range w.events(workflowID).Events {
		var s step
		if summary := event.UserMetadata.GetSummary(); summary != nil {
			s.summary = payload[string](w.t, &common.Payloads{Payloads: []*common.Payload{summary}})
		}
		if marker := event.GetMarkerRecordedEventAttributes(); marker.GetMarkerName() == "LocalActivity" {
			s.name, s.result = payload[struct{ ActivityType string }](w.t, marker.Details["data"]).ActivityType, marker.Details["result"]
			steps = append(steps, &s)
		}
		if activity := event.GetActivityTaskScheduledEventAttributes(); activity != nil {
			s.name, scheduled[event.EventId] = activity.ActivityType.Name, &s
			steps = append(steps, &s)
		}
		if completed := event.GetActivityTaskCompletedEventAttributes(); completed != nil {
			scheduled[completed.ScheduledEventId].result = completed.Result
		}
	}
	return steps
}

func payload[T any](t testing.TB, payloads *common.Payloads) (value T) {
	t.Helper()
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(payloads, &value))
	return value
}

func namesOf(steps []*step) (names []string) {
	for _, s := range steps {
		names = append(names, s.name)
	}
	return names
}

func statusOf[T any](w *world, workflowID string) (status T) {
	w.t.Helper()
	answer, err := w.temporalClient().QueryWorkflow(w.t.Context(), workflowID, "", "status")
	require.NoError(w.t, err)
	require.NoError(w.t, answer.Get(&status))
	return status
}

func TestHistoriesLeadFromAReportToItsAlertAndItsIssue(t *testing.T) {
	w := newWorld(t, setup{})
	report := critical(1)
	filed := w.file(report)
	alert, issue := w.alerts(1)[0], w.issues(1)[0]
	reportWorkflow := "report/" + *filed.FeedbackID

	steps := w.steps(reportWorkflow)
	require.Equal(t, []string{"ScoreReport", "FindDuplicates", "RouteByBlame", "UpdateReceipt"}, namesOf(steps))
	assert.Equal(t, domain.CriticalClaimed, payload[domain.Scored](t, steps[0].result).Assessment.Criticality)
	assert.Empty(t, payload[domain.Match](t, steps[1].result).ProblemID)
	assert.Equal(t, channel, payload[domain.Routed](t, steps[2].result).Route.Channel)
	assert.Equal(t, *filed.ProblemID, payload[domain.Filed](t, steps[3].result).ProblemID)
	status := statusOf[workflows.ReportStatus](w, reportWorkflow)
	assert.Equal(t, "waiting for an operator", status.Step)
	assert.Equal(t, domain.ReceiptAccepted, status.Status)

	links := map[string]string{}
	for _, s := range append(steps, w.steps(status.ProblemWorkflow)...) {
		assert.NotEmpty(t, s.summary, s.name)
		if s.name == "PostSlackAlert" || s.name == "OpenGitHubIssue" {
			links[s.name] = payload[domain.Written](t, s.result).URL
		}
	}
	permalink := "https://slack.com/archives/" + channel + "/p" + strings.ReplaceAll(alert.TS, ".", "")
	assert.Equal(t, map[string]string{"PostSlackAlert": permalink, "OpenGitHubIssue": issue.URL}, links)
	plan := statusOf[domain.Plan](w, status.ProblemWorkflow)
	require.Len(t, plan.Deliveries, 2)
	assert.Equal(t, []string{permalink, issue.URL}, []string{plan.Deliveries[0].URL, plan.Deliveries[1].URL})

	report.Content.Summary += " It began this morning."
	duplicate := w.file(report, from(1)...)
	duplicateWorkflow := "report/" + *duplicate.FeedbackID
	w.await("the duplicate's workflow to end", func() bool { return !w.running(duplicateWorkflow) })
	assert.Equal(t, *filed.ProblemID, payload[domain.Match](t, w.steps(duplicateWorkflow)[1].result).ProblemID)
	w.command("/problems/"+*filed.ProblemID+"/resolve", "")
	w.await("the problem's workflow to end", func() bool { return !w.running(status.ProblemWorkflow) })
	assert.Subset(t, namesOf(w.steps(status.ProblemWorkflow)), []string{"PlanWrites", "UpdateSlackAlert", "UpdateGitHubIssue"})
	for _, id := range []string{reportWorkflow, duplicateWorkflow, status.ProblemWorkflow} {
		assert.NotContains(t, w.history(id), rig.Word(1), "an agent's words in %s", id)
	}

	temporal := w.temporalClient()
	for query, want := range map[string]int64{
		"EarshotReceipt = '" + filed.ID + "'":                     1,
		"EarshotProblem = '" + *filed.ProblemID + "'":             3,
		"EarshotWorkspace = 'default' AND EarshotCritical = true": 3,
	} {
		w.await(query, func() bool {
			counted, err := temporal.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query})
			return err == nil && counted.Count >= want
		})
	}
	for page, id := range map[string]string{"/reports/" + *filed.FeedbackID: reportWorkflow, "/problems/" + *filed.ProblemID: status.ProblemWorkflow} {
		assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, page, nil, w.session(w.Token)...).Body),
			`href="/temporal/namespaces/default/workflows/`+url.PathEscape(id)+`"`)
	}
}

func TestAFailedWriteIsAFailedActivityWithItsCauseAndNextAttempt(t *testing.T) {
	w := newWorld(t, setup{})
	w.github.Inject(githubtest.Fault{Op: githubtest.OpCreate, Status: http.StatusInternalServerError})
	filed := w.file(critical(1))
	temporal := w.temporalClient()
	var failed *workflow.PendingActivityInfo
	w.await("the failure to show", func() bool {
		described, _ := temporal.DescribeWorkflowExecution(t.Context(), "problem/"+*filed.ProblemID, "")
		for _, pending := range described.GetPendingActivities() {
			if pending.LastFailure != nil && pending.NextAttemptScheduleTime != nil {
				failed = pending
			}
		}
		return failed != nil
	})
	assert.Equal(t, "OpenGitHubIssue", failed.ActivityType.Name)
	assert.Contains(t, failed.LastFailure.Message, "500")
	w.github.ClearFaults()
	w.issues(1)
	w.alerts(1)
}
