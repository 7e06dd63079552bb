package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/activities"
	"earshot/internal/domain"
)

// The signals of a report's workflow. The first three are operators' commands, and take a domain.Signal.
const (
	SignalRequestEvidence  = string(domain.JobRequestEvidence)
	SignalAccept           = "accept"
	SignalReject           = "reject"
	SignalEvidenceAttached = string(domain.JobEvidenceAttached)
	SignalWake             = string(domain.JobWake)
)

// ReportInput names a report.
type ReportInput struct {
	ID string `json:"id"`
}

// ReportStatus is the answer to the status query, and the workflow's result.
type ReportStatus struct {
	// Step is the activity that is running, or what the workflow waits for, or "done".
	Step string `json:"step"`
	domain.Filed
	// ProblemWorkflow is the id of the workflow that alerts and opens the issue.
	ProblemWorkflow string `json:"problem_workflow,omitempty"`
}

// Report triages one report. It then waits while a request for evidence is open or, if the report is its problem's
// first, for an operator. Once it has ended, a signal-with-start brings it back.
func Report(ctx workflow.Context, in ReportInput) (ReportStatus, error) {
	r := &report{id: in.ID}
	if err := workflow.SetQueryHandler(ctx, QueryStatus, func() (ReportStatus, error) { return r.status, nil }); err != nil {
		return r.status, err
	}
	err := r.triage(ctx)
	for err == nil && (signalled(ctx) || !r.deadline(ctx).IsZero()) {
		if !signalled(ctx) && workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return r.status, workflow.NewContinueAsNewError(ctx, Report, in)
		}
		err = r.await(ctx)
	}
	r.status.Step = "done"
	return r.status, recordFailure(ctx, r.id, err)
}

type report struct {
	id     string
	status ReportStatus
}

// triage takes the report's steps. For a report that was triaged before, it scores any new evidence.
func (r *report) triage(ctx workflow.Context) (err error) {
	var v domain.Verdicts

	r.status.Step = "ScoreReport"
	v.Score, err = local[domain.Scored](ctx, "How useful is it, and is it critical?", act.ScoreReport, r.id)
	if err != nil {
		return err
	}
	if v.Score.New {
		r.status.Step = "FindDuplicates"
		v.Match, err = local[domain.Match](ctx, "Is it a known problem?", act.FindDuplicates, r.id)
		if err != nil {
			return err
		}
		criticality := v.Score.Assessment.Criticality
		if v.Match.AskModel {
			r.status.Step = "AskLanguageModel"
			judged := r.askLanguageModel(ctx, v)
			v.Opinion, v.Match, criticality = &judged.Opinion, judged.Match, judged.Criticality
		}
		r.status.Step = "RouteByBlame"
		v.Routing, err = local[domain.Routed](ctx, "Whose is it?", act.RouteByBlame, r.id, criticality)
		if err != nil {
			return err
		}
		v.Steps = r.runTeamSteps(ctx, v.Routing)
	}
	// The same transaction wakes the problem's workflow, so no crash can come between the two.
	r.status.Step = "UpdateReceipt"
	filed, err := local[domain.Filed](ctx, "Commit the verdicts, and tell the problem", act.UpdateReceipt, r.id, v)
	if err != nil {
		return err
	}
	return r.show(ctx, filed)
}

// askLanguageModel tries once, for a short time. Without an answer the report goes on with the verdicts that it has.
func (r *report) askLanguageModel(ctx workflow.Context, v domain.Verdicts) (judged domain.Judged) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Which of the nearest problems is it?",
		ScheduleToCloseTimeout: domain.OpinionTimeout(v.Score.Assessment.Criticality),
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	if err := workflow.ExecuteActivity(ctx, act.AskLanguageModel, r.id, v).Get(ctx, &judged); err != nil {
		return v.Unjudged(causeOf(err))
	}
	return judged
}

// runTeamSteps runs the workspace's own steps side by side. One that fails or times out is recorded, and changes nothing.
func (r *report) runTeamSteps(ctx workflow.Context, routed domain.Routed) []domain.StepOutcome {
	running := make([]workflow.Future, len(routed.Steps))
	for i, step := range routed.Steps {
		running[i] = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			Summary: step.Name, TaskQueue: step.TaskQueue, ScheduleToCloseTimeout: step.Timeout,
			RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 2},
		}), step.Activity, domain.StepInput{ReportID: r.id, Workspace: routed.Workspace})
	}
	var outcomes []domain.StepOutcome
	for i, step := range routed.Steps {
		r.status.Step = step.Activity
		outcome := domain.StepOutcome{Name: step.Name}
		if err := running[i].Get(ctx, &outcome.Result); err != nil {
			outcome = domain.StepOutcome{Name: step.Name, Failure: causeOf(err)}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// await waits for a signal or the deadline, and acts on it.
func (r *report) await(ctx workflow.Context) error {
	r.status.Step = "waiting for an operator"
	if !r.status.EvidenceDue.IsZero() {
		r.status.Step = "waiting for evidence"
	}
	if err := sleepUntil(ctx, r.deadline(ctx), r.status.Step, func() bool { return signalled(ctx) }); err != nil {
		return err
	}
	drain(workflow.GetSignalChannel(ctx, SignalEvidenceAttached))
	drain(workflow.GetSignalChannel(ctx, SignalWake))
	// Evidence that is already there is scored first, or it would pass for the answer to a new request.
	if err := r.triage(ctx); err != nil {
		return err
	}
	for _, command := range commands() {
		var signal domain.Signal
		if !workflow.GetSignalChannel(ctx, command.signal).ReceiveAsync(&signal) {
			continue
		}
		r.status.Step = command.signal
		filed, err := local[domain.Filed](ctx, "An operator's "+command.signal, command.activity, r.id, signal)
		if activities.IsRefusal(err) {
			// The history shows why the command was refused, and the report stands as it did.
			continue
		}
		if err != nil {
			return err
		}
		if err := r.show(ctx, filed); err != nil {
			return err
		}
	}
	return nil
}

// command is a signal that an operator may send, and the activity that carries it out.
type command struct {
	signal   string
	activity any
}

func commands() []command {
	return []command{{SignalRequestEvidence, act.RequestEvidence}, {SignalAccept, act.AcceptReport}, {SignalReject, act.RejectReport}}
}

func signalled(ctx workflow.Context) bool {
	for _, name := range []string{SignalRequestEvidence, SignalAccept, SignalReject, SignalEvidenceAttached, SignalWake} {
		if workflow.GetSignalChannel(ctx, name).Len() > 0 {
			return true
		}
	}
	return false
}

// deadline is the end of the present wait, or zero if there is nothing to wait for.
func (r *report) deadline(ctx workflow.Context) time.Time {
	if r.status.EvidenceDue.IsZero() && r.status.ReviewDue.After(workflow.Now(ctx)) {
		return r.status.ReviewDue
	}
	return r.status.EvidenceDue
}

// show puts how the report stands where Temporal's tools can see it.
func (r *report) show(ctx workflow.Context, filed domain.Filed) error {
	r.status.Filed = filed
	if filed.ProblemID != "" {
		r.status.ProblemWorkflow = domain.WorkflowID(filed.ProblemID)
	}
	return index(ctx, filed.Workspace, filed.ProblemID, filed.Critical)
}

// ObservationsInput names a batch of observations.
type ObservationsInput struct {
	IDs []string `json:"ids"`
}

// Observations triages a batch of observations, which are too many and too slight for a workflow each.
func Observations(ctx workflow.Context, in ObservationsInput) error {
	_, err := local[done](ctx, "Count each towards its problem", act.TriageObservations, in.IDs)
	return err
}
