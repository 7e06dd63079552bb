package dashboard

import (
	"cmp"
	"net/url"
	"strings"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// workflow is a report's or a problem's steps, as its page shows them.
type workflow struct {
	steps []workflowStep
	// historyURL is empty for those who may not open Temporal.
	historyURL string
}

type workflowStep struct{ name, verdict, url string }

func (d *dashboard) workflowOf(who auth.Principal, id string, steps []workflowStep) workflow {
	w := workflow{steps: steps}
	if who.Can(domain.AllWorkspaces, domain.RoleAdmin) {
		w.historyURL = TemporalPath + "/namespaces/" + url.PathEscape(d.Config.Get().Env.Temporal.Namespace) +
			"/workflows/" + url.PathEscape(domain.WorkflowID(id))
	}
	return w
}

func reportSteps(r *query.ReportDetail) []workflowStep {
	if r.Score == nil {
		return []workflowStep{{name: "ScoreReport", verdict: "Waiting"}}
	}
	score := decimal(*r.Score)
	if r.Critical {
		score += ", critical"
	}
	match, status := "A new problem", domain.StatusOfReceipt(r.Rejected, r.EvidenceRequest != nil, r.Duplicate)
	if r.Duplicate {
		match = "A known problem"
	} else if r.ProblemID == nil {
		match = "No problem"
	}
	steps := []workflowStep{{name: "ScoreReport", verdict: score}, {name: "FindDuplicates", verdict: match}}
	if r.Opinion != nil {
		steps = append(steps, workflowStep{name: "AskLanguageModel", verdict: cmp.Or(r.Opinion.Failure, "Answered")})
	}
	steps = append(steps, workflowStep{name: "RouteByBlame", verdict: "Workspace " + r.Workspace})
	for _, outcome := range r.Steps {
		steps = append(steps, workflowStep{name: outcome.Name, verdict: describeOutcome(outcome)})
	}
	return append(steps, workflowStep{name: "UpdateReceipt", verdict: label(status)})
}

func describeOutcome(outcome domain.StepOutcome) string {
	if outcome.Failure != "" {
		return "Failed: " + outcome.Failure
	}
	result := outcome.Result
	var said phrases
	said.add(result.Reject, "reject")
	said.add(result.Critical != nil && *result.Critical, "critical")
	said.add(result.Critical != nil && !*result.Critical, "not critical")
	said.add(result.Priority != "", "priority %s", result.Priority)
	said.add(result.Team != "", "team %s", result.Team)
	said.add(len(result.Labels) > 0, "labels %s", strings.Join(result.Labels, " "))
	return capital(cmp.Or(strings.Join(said, ", "), "no change"))
}

func problemSteps(p *query.ProblemDetail) []workflowStep {
	if len(p.Deliveries) == 0 {
		return []workflowStep{{name: "PlanWrites", verdict: "Waiting"}}
	}
	var steps []workflowStep
	for _, d := range p.Deliveries {
		step := workflowStep{name: label(d.Destination.Kind()), verdict: stateName(d.State), url: d.URL}
		if d.Activity != "" {
			step.verdict += ": " + d.Activity
		}
		if d.RetryAt != nil {
			step.verdict += " has failed, and is tried again at " + d.RetryAt.UTC().Format("15:04:05 MST")
		}
		steps = append(steps, step)
	}
	return steps
}
