package workflows_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"earshot/activities"
	"earshot/internal/domain"
	"earshot/workflows"
)

const reportID = "fb_1"

var (
	act   *activities.Activities
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

// run is a workflow on a clock that skips its waits, with a log of the activities that it began.
type run struct {
	*testsuite.TestWorkflowEnvironment
	began []string
}

func newRun(t *testing.T) *run {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	r := &run{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment()}
	// The SDK's limits of 1 and 3 seconds are on the real clock, and a busy machine can stall for longer.
	r.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	r.SetTestTimeout(time.Minute)
	r.SetStartTime(start)
	r.RegisterActivity(act)
	r.SetOnLocalActivityStartedListener(func(info *activity.Info, _ context.Context, _ []any) {
		r.began = append(r.began, info.ActivityType.Name)
	})
	r.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		r.began = append(r.began, info.ActivityType.Name)
	})
	t.Cleanup(func() { r.AssertExpectations(t) })
	return r
}

// newReport answers the first three steps of a report that is new the first time it is scored.
func (r *run) newReport(routed domain.Routed) {
	r.OnActivity(act.ScoreReport, mock.Anything, reportID).Return(domain.Scored{New: true}, nil).Once()
	r.OnActivity(act.ScoreReport, mock.Anything, reportID).Return(domain.Scored{}, nil).Maybe()
	r.OnActivity(act.FindDuplicates, mock.Anything, reportID).Return(domain.Match{ProblemID: "prb_1"}, nil).Once()
	r.OnActivity(act.RouteByBlame, mock.Anything, reportID, mock.Anything).Return(routed, nil).Once()
}

func (r *run) receipts(filed ...domain.Filed) {
	for _, f := range filed {
		r.OnActivity(act.UpdateReceipt, mock.Anything, reportID, mock.Anything).Return(f, nil).Once()
	}
}

func (r *run) signalAfter(wait time.Duration, name string, payload any) {
	r.RegisterDelayedCallback(func() { r.SignalWorkflow(name, payload) }, wait)
}

func (r *run) report(t *testing.T) (status workflows.ReportStatus) {
	r.ExecuteWorkflow(workflows.Report, workflows.ReportInput{ID: reportID})
	require.NoError(t, r.GetWorkflowResult(&status))
	return status
}

func TestADuplicateTakesFourStepsAndEnds(t *testing.T) {
	r := newRun(t)
	r.newReport(domain.Routed{Workspace: "acme"})
	r.OnActivity(act.UpdateReceipt, mock.Anything, reportID, domain.Verdicts{
		Score: domain.Scored{New: true}, Match: domain.Match{ProblemID: "prb_1"}, Routing: domain.Routed{Workspace: "acme"},
	}).Return(domain.Filed{ProblemID: "prb_1", Status: domain.ReceiptDuplicate}, nil)

	assert.Equal(t, "problem/prb_1", r.report(t).ProblemWorkflow)
	assert.Equal(t, []string{"ScoreReport", "FindDuplicates", "RouteByBlame", "UpdateReceipt"}, r.began)
	assert.WithinDuration(t, start, r.Now(), time.Second)
}

func TestAFirstReportWaitsAWeekForAnOperator(t *testing.T) {
	r := newRun(t)
	waiting := domain.Filed{ReviewDue: start.AddDate(0, 0, 7)}
	r.newReport(domain.Routed{})
	r.receipts(waiting, waiting)
	r.RegisterDelayedCallback(func() {
		answer, err := r.QueryWorkflow(workflows.QueryStatus)
		require.NoError(t, err)
		var status workflows.ReportStatus
		require.NoError(t, answer.Get(&status))
		assert.Equal(t, "waiting for an operator", status.Step)
	}, time.Hour)

	assert.Equal(t, "done", r.report(t).Step)
	assert.WithinDuration(t, waiting.ReviewDue, r.Now(), time.Second)
}

func TestARefusedSignalLeavesTheReportWaitingForTheNext(t *testing.T) {
	r := newRun(t)
	waiting := domain.Filed{ReviewDue: start.AddDate(0, 0, 7)}
	r.newReport(domain.Routed{})
	r.receipts(waiting, waiting, waiting)
	r.OnActivity(act.AcceptReport, mock.Anything, reportID, domain.Signal{}).
		Return(domain.Filed{}, temporal.NewNonRetryableApplicationError("no", "Refused", nil))
	r.OnActivity(act.RejectReport, mock.Anything, reportID, domain.Signal{Reason: "Spam."}).
		Return(domain.Filed{Status: domain.ReceiptRejected}, nil)
	r.signalAfter(time.Hour, "accept", nil)
	r.signalAfter(2*time.Hour, "reject", domain.Signal{Reason: "Spam."})

	assert.Equal(t, domain.ReceiptRejected, r.report(t).Status)
	assert.WithinDuration(t, start.Add(2*time.Hour), r.Now(), time.Second)
}

func TestTeamsStepsRunSideBySideAndAFailureIsPassedOn(t *testing.T) {
	r := newRun(t)
	step := func(context.Context, domain.StepInput) (domain.StepResult, error) { panic("it is mocked") }
	r.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: "Tier"})
	r.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: "CRM"})
	r.newReport(domain.Routed{Workspace: "acme", Steps: []domain.Step{
		{Name: "tier", Activity: "Tier", TaskQueue: "team", Timeout: time.Hour},
		{Name: "crm", Activity: "CRM", TaskQueue: "team", Timeout: time.Hour},
	}})
	input := domain.StepInput{ReportID: reportID, Workspace: "acme"}
	r.OnActivity("Tier", mock.Anything, input).After(time.Minute).Return(domain.StepResult{Reject: true}, nil)
	r.OnActivity("CRM", mock.Anything, input).After(time.Minute).
		Return(domain.StepResult{}, temporal.NewNonRetryableApplicationError("it is down", "", nil))
	var committed []domain.StepOutcome
	r.OnActivity(act.UpdateReceipt, mock.Anything, reportID, mock.Anything).
		Return(func(_ context.Context, _ string, v domain.Verdicts) (domain.Filed, error) {
			committed = v.Steps
			return domain.Filed{}, nil
		})

	r.report(t)
	assert.Equal(t, []domain.StepOutcome{{Name: "tier", Result: domain.StepResult{Reject: true}}, {Name: "crm", Failure: "it is down"}}, committed)
	assert.WithinDuration(t, start.Add(time.Minute), r.Now(), time.Second)
}

func TestAStepThatCannotSucceedIsRecordedBeforeTheWorkflowFails(t *testing.T) {
	r := newRun(t)
	r.OnActivity(act.ScoreReport, mock.Anything, reportID).
		Return(domain.Scored{}, temporal.NewNonRetryableApplicationError("bad row", "Failed", errors.ErrUnsupported))
	r.OnActivity(act.RecordFailure, mock.Anything, reportID, "bad row").Return(nil).Once()
	r.ExecuteWorkflow(workflows.Report, workflows.ReportInput{ID: reportID})
	assert.ErrorContains(t, r.GetWorkflowError(), "bad row")
}
