package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem/version"
)

// An undo is more commands, worked out from how things stood before. They are authorised and audited like
// any other, so the browser may hold them. What has gone to Slack or GitHub meanwhile is edited, not recalled.

const maxUndoSteps = 5 * command.MaxBulk

func (d *dashboard) undo(c echo.Context, who auth.Principal) error {
	steps := c.Request().PostForm["step"]
	if len(steps) == 0 || len(steps) > maxUndoSteps {
		return refusal.Invalid("there is nothing to undo")
	}
	told := outcome{Message: "Undone."}
	var overtaken bool
	for _, encoded := range steps {
		form, err := url.ParseQuery(encoded)
		if err != nil {
			return refusal.Invalid("the undo cannot be read")
		}
		first := form.Has(firstStepField)
		overtaken = overtaken && !first
		if overtaken {
			continue
		}
		cmd, err := commandOf(form)
		if err == nil {
			_, err = d.Commands.Run(c.Request().Context(), who, cmd)
		}
		if refused := refusal.As(err); refused != nil {
			overtaken = first
			told = outcome{Message: "Not all of it could be undone.", Refused: sentence(refused.Message)}
		} else if err != nil {
			return err
		}
	}
	return render(c, http.StatusOK, toast(told))
}

// firstStepField marks where the steps for one subject begin. If that step is refused, the rest are skipped.
const firstStepField = "first"

// bindUndo has the steps run only if their subject is still as the command left it.
func bindUndo(steps []url.Values, after version.Version) []url.Values {
	if len(steps) > 0 {
		steps[0].Set(firstStepField, "true")
		steps[0].Set(versionField+steps[0].Get("id"), after.String())
	}
	return steps
}

// inverses returns, for each id, the steps that would undo the command. It has none for what the command will refuse.
func (d *dashboard) inverses(ctx context.Context, who auth.Principal, cmd command.Command, ids []string) ([][]url.Values, error) {
	inverse := d.problemInverse
	if cmd.Action.Subject() == command.SubjectReport {
		inverse = d.reportInverse
	}
	all := make([][]url.Values, len(ids))
	for i, id := range ids {
		steps, err := inverse(ctx, who, cmd.Action, id)
		if err != nil && refusal.As(err) == nil {
			return nil, err
		}
		all[i] = steps
	}
	return all, nil
}

func step(action command.Action, id string, args ...string) url.Values {
	form := url.Values{"command": {string(action)}, "id": {id}}
	for i := 0; i < len(args); i += 2 {
		form.Set(args[i], args[i+1])
	}
	return form
}

func (d *dashboard) problemInverse(ctx context.Context, who auth.Principal, action command.Action, id string) ([]url.Values, error) {
	was, err := d.Queries.Problem(ctx, who, id)
	if err != nil {
		return nil, err
	}
	switch action {
	case command.RejectProblem:
		// Only reopening gives the problem its reports back.
		return append([]url.Values{step(command.Reopen, id)}, restoreStanding(&was, false)...), nil
	case command.AcceptProblem, command.Resolve, command.Ignore, command.Reopen, command.SetProblemStatus:
		return restoreStanding(&was, action == command.AcceptProblem || action == command.SetProblemStatus), nil
	case command.Snooze, command.Unsnooze:
		return []url.Values{restoreSnooze(&was)}, nil
	case command.SetWorkaround:
		return []url.Values{step(command.SetWorkaround, id, "text", was.Workaround)}, nil
	default:
		return nil, nil
	}
}

// restoreStanding puts back a problem's status and snooze, and its acceptance if the command could change that.
func restoreStanding(was *query.ProblemDetail, accepting bool) []url.Values {
	var steps []url.Values
	switch {
	case accepting:
		// Unlike reopening, this withdraws the acceptance. The earlier one comes back for no more than it covered.
		steps = append(steps, step(command.SetProblemStatus, was.ID, "status", string(domain.StatusOpen)))
		if was.AcceptedAt != nil && was.Status != domain.StatusOpen {
			steps = append(steps, step(command.AcceptProblem, was.ID, versionField+was.ID, was.Acceptance))
		}
	case was.Status == domain.StatusOpen:
		steps = append(steps, step(command.Reopen, was.ID))
	}
	switch {
	case was.Resolution == domain.ResolutionRejected:
		return append(steps, step(command.RejectProblem, was.ID))
	case was.Status == domain.StatusResolved:
		return append(steps, step(command.Resolve, was.ID, "resolution", string(was.Resolution), "fixed_in", was.FixedIn))
	case was.Status == domain.StatusReviewed:
		steps = append(steps, step(command.SetProblemStatus, was.ID, "status", string(domain.StatusReviewed)))
	}
	return append(steps, restoreSnooze(was))
}

func restoreSnooze(was *query.ProblemDetail) url.Values {
	if was.Snooze == nil {
		return step(command.Unsnooze, was.ID)
	}
	remaining := max(was.Snooze.UntilCount-was.ReportCount-was.ObservationCount, 0)
	form := step(command.Snooze, was.ID, "count", strconv.FormatInt(remaining, 10), "until_spike", strconv.FormatBool(was.Snooze.UntilSpike))
	if !was.Snooze.Until.IsZero() {
		form.Set("until", stamp(was.Snooze.Until))
	}
	return form
}

func (d *dashboard) reportInverse(ctx context.Context, who auth.Principal, action command.Action, id string) ([]url.Values, error) {
	was, err := d.Queries.Report(ctx, who, id)
	if err != nil {
		return nil, err
	}
	restore := []url.Values{step(command.SetReportStatus, id, "status", string(cmp.Or(was.OwnStatus, command.StatusFollow)))}
	if was.Rejected {
		restore = append(restore, step(command.RejectReport, id, "reason", was.RejectionReason))
	} else {
		restore = append(restore, step(command.RestoreReport, id))
	}
	ownChange := action == command.RejectReport || action == command.RestoreReport || action == command.SetReportStatus
	switch {
	case action == command.AskReport, was.ProblemID == nil && !ownChange:
		return nil, nil
	case was.ProblemID == nil:
		return restore, nil
	}
	problem, err := d.Queries.Problem(ctx, who, *was.ProblemID)
	switch {
	case err != nil:
		return nil, err
	case action == command.RejectReport && problem.ReportCount == 1 && problem.Status != domain.StatusResolved:
		// Rejecting its last report resolves the problem too.
		return append(restore, restoreStanding(&problem, false)...), nil
	case ownChange:
		return restore, nil
	case action == command.AcceptReport:
		return append(restoreStanding(&problem, true), restore...), nil
	case problem.ReportCount > 1:
		return []url.Values{step(command.MarkDuplicate, id, "other", problem.ID)}, nil
	}
	// Its problem is merged away with its last report, so it can only be given a new one.
	return []url.Values{step(command.SplitReport, id)}, nil
}
