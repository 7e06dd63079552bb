package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"earshot/activities"
	"earshot/internal/domain"
)

// The signals of a report's workflow. Only the request has a payload, a domain.EvidenceAsk.
const (
	SignalRequestEvidence  = string(domain.JobRequestEvidence)
	SignalEvidenceAttached = string(domain.JobEvidenceAttached)
	SignalWake             = string(domain.JobWake)
)

// ReportID is the id of a report's workflow.
func ReportID(reportID string) string { return "report/" + reportID }

// ReportInput names a report.
type ReportInput struct {
	ID string `json:"id"`
}

// Report triages one report, then waits for as long as it has a request for evidence open or, having
// founded a problem, awaits an operator. A signal after it has ended starts it again.
func Report(ctx workflow.Context, in ReportInput) error {
	r := &report{
		id:       in.ID,
		requests: workflow.GetSignalChannel(ctx, SignalRequestEvidence),
		attached: workflow.GetSignalChannel(ctx, SignalEvidenceAttached),
		woken:    workflow.GetSignalChannel(ctx, SignalWake),
	}
	ctx = local(ctx)
	err := r.triage(ctx)
	for err == nil && (r.signalled() || !r.deadline(ctx).IsZero()) {
		if !r.signalled() && workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, Report, in)
		}
		err = r.await(ctx)
	}
	if err != nil && ctx.Err() == nil && !activities.IsOutage(err) {
		return errors.Join(err, workflow.ExecuteLocalActivity(ctx, steps.RecordFailure, r.id, err.Error()).Get(ctx, nil))
	}
	return err
}

type report struct {
	id                        string
	waits                     domain.Waits
	requests, attached, woken workflow.ReceiveChannel
}

// triage scores the report and files it: route by blame, find duplicates, update the receipt, publish.
func (r *report) triage(ctx workflow.Context) error {
	var scored domain.Scored
	if err := workflow.ExecuteLocalActivity(ctx, steps.ScoreReport, r.id).Get(ctx, &scored); err != nil {
		return err
	}
	r.waits = domain.Waits{}
	return workflow.ExecuteLocalActivity(ctx, steps.FileReport, r.id, scored).Get(ctx, &r.waits)
}

// await waits for a signal or the deadline, and acts on it.
func (r *report) await(ctx workflow.Context) error {
	if !r.signalled() {
		// The floor keeps a worker whose clock is behind Temporal's from spinning.
		wait := max(r.deadline(ctx).Sub(workflow.Now(ctx)), time.Second)
		timerCtx, cancel := workflow.WithCancel(ctx)
		_, err := workflow.AwaitWithTimeout(timerCtx, wait, r.signalled)
		cancel()
		if err != nil {
			return err
		}
	}
	drain(r.attached)
	drain(r.woken)
	var ask domain.EvidenceAsk
	asked := r.requests.ReceiveAsync(&ask)
	// Evidence that is already there is scored first, or it would pass for the answer to the new request.
	if err := r.triage(ctx); err != nil || !asked {
		return err
	}
	r.waits = domain.Waits{}
	return workflow.ExecuteLocalActivity(ctx, steps.RequestEvidence, r.id, ask).Get(ctx, &r.waits)
}

func (r *report) signalled() bool { return r.requests.Len()+r.attached.Len()+r.woken.Len() > 0 }

// deadline is the end of the present wait, or zero if there is nothing to wait for.
func (r *report) deadline(ctx workflow.Context) time.Time {
	if r.waits.Evidence.IsZero() && r.waits.Operator.After(workflow.Now(ctx)) {
		return r.waits.Operator
	}
	return r.waits.Evidence
}

func drain(signals workflow.ReceiveChannel) {
	for signals.Len() > 0 {
		signals.ReceiveAsync(nil)
	}
}
