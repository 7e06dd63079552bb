package workflows_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/internal/domain"
	"earshot/workflows"
)

const problemID = "prb_1"

func (r *run) plans(plans ...domain.Plan) {
	for _, plan := range plans {
		r.OnActivity(act.PlanWrites, mock.Anything, problemID).Return(plan, nil).Once()
	}
}

// writes registers a write, and returns the times since the start at which it was attempted.
func (r *run) writes(name string, outcomes ...error) *[]time.Duration {
	var attempts []time.Duration
	r.RegisterActivityWithOptions(func(context.Context, domain.Write) (domain.Written, error) {
		attempts = append(attempts, r.Now().Sub(start).Round(time.Second))
		return domain.Written{}, outcomes[min(len(attempts), len(outcomes))-1]
	}, activity.RegisterOptions{Name: name})
	return &attempts
}

func needs(to domain.Destination, activity string, notBefore time.Time) domain.DeliveryStatus {
	return domain.DeliveryStatus{Destination: to, Write: &domain.Write{
		SubjectID: problemID, Destination: to, Activity: activity, NotBefore: notBefore, Timeout: time.Minute,
	}}
}

func planOf(deliveries ...domain.DeliveryStatus) domain.Plan {
	return domain.Plan{Deliveries: deliveries}
}

func (r *run) problem(t *testing.T) {
	r.ExecuteWorkflow(workflows.Problem, workflows.PublishInput{ID: problemID})
	require.NoError(t, r.GetWorkflowError())
}

func TestAThrottledWriteWaitsAsToldAndHoldsUpNoOtherDestination(t *testing.T) {
	r := newRun(t)
	throttled := temporal.NewApplicationErrorWithOptions("wait", "throttled", temporal.ApplicationErrorOptions{NextRetryDelay: time.Hour})
	posts, issues := r.writes("PostSlackAlert", throttled, nil), r.writes("OpenGitHubIssue", nil)
	alert := needs(domain.Slack, "PostSlackAlert", time.Time{})
	r.plans(planOf(alert, needs(domain.GitHub, "OpenGitHubIssue", start.Add(time.Minute))), planOf(alert), planOf())

	r.problem(t)
	assert.Equal(t, []time.Duration{0, time.Hour}, *posts)
	assert.Equal(t, []time.Duration{time.Minute}, *issues)
}

func TestAWaitingWriteGoesAtOnceWhenItIsResumed(t *testing.T) {
	r := newRun(t)
	posts := r.writes("PostSlackAlert", nil)
	resumed := needs(domain.Slack, "PostSlackAlert", time.Time{})
	resumed.Resumed = 1
	r.plans(planOf(needs(domain.Slack, "PostSlackAlert", start.Add(time.Hour))), planOf(resumed), planOf())
	r.signalAfter(time.Minute, workflows.SignalChanged, nil)

	r.problem(t)
	assert.Equal(t, []time.Duration{time.Minute}, *posts)
}

func TestAWriteThatCannotSucceedIsParked(t *testing.T) {
	r := newRun(t)
	r.writes("PostSlackAlert", temporal.NewNonRetryableApplicationError("bad row", "Failed", nil))
	r.OnActivity(act.ParkWrite, mock.Anything, mock.Anything, "bad row").Return(nil).Once()
	r.plans(planOf(needs(domain.Slack, "PostSlackAlert", time.Time{})), planOf())
	r.problem(t)
}

func TestAProblemPlansAgainOnItsTimerAndOnAChange(t *testing.T) {
	r := newRun(t)
	r.plans(domain.Plan{Open: true, Timer: domain.Timer{At: start.Add(4 * time.Hour)}}, domain.Plan{Open: true}, domain.Plan{})
	r.RegisterDelayedCallback(func() {
		assert.Len(t, r.began, 2, "the timer has fired")
		r.SignalWorkflow(workflows.SignalChanged, nil)
	}, 48*time.Hour)

	r.problem(t)
	assert.WithinDuration(t, start.Add(48*time.Hour), r.Now(), time.Second)
}

func TestALongHistoryContinuesAsNew(t *testing.T) {
	r := newRun(t)
	r.SetCurrentHistoryLength(1000)
	r.plans(domain.Plan{Open: true})
	r.signalAfter(time.Minute, workflows.SignalChanged, nil)
	r.ExecuteWorkflow(workflows.Problem, workflows.PublishInput{ID: problemID})
	assert.True(t, workflow.IsContinueAsNewError(r.GetWorkflowError()))
}
