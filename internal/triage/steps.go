package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

const (
	longestStepFailure = 300
	longestTeam        = 100
)

// recordSteps keeps what the team's own steps said of a new report, and rejects it if one of them asks.
func (p *Pipeline) recordSteps(r *store.Report, outcomes []domain.StepOutcome, now time.Time) {
	r.Steps = nil
	for _, outcome := range outcomes {
		outcome = p.normalise(outcome)
		r.Steps = append(r.Steps, outcome)
		if outcome.Result.Reject && r.RejectedAt == nil {
			r.RejectedAt, r.RejectionReason = &now, "The API's team rejected this report by an automatic rule."
		}
	}
}

// normalise treats a step's answer as input: another program wrote it, perhaps from an agent's text.
func (p *Pipeline) normalise(outcome domain.StepOutcome) domain.StepOutcome {
	clean := func(text string, longest int) string {
		text = strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " ")
		return domain.Shorten(p.cfg.Get().Redact.Redactor().Text(text), longest)
	}
	given := outcome.Result.Adjustment
	kept := domain.Adjustment{
		Priority: domain.Priority(strings.ToLower(clean(string(given.Priority), domain.MaxLabelChars))),
		Team:     clean(given.Team, longestTeam),
	}
	for _, label := range given.Labels {
		if label = clean(label, domain.MaxLabelChars); label != "" {
			kept = kept.Plus(domain.Adjustment{Labels: []string{label}})
		}
	}
	outcome.Result.Adjustment, outcome.Failure = kept, clean(outcome.Failure, longestStepFailure)
	if kept.Priority != "" && !slices.Contains(domain.Priorities, kept.Priority) {
		return domain.StepOutcome{Name: outcome.Name, Failure: "its priority must be urgent, high, normal or low"}
	}
	return outcome
}

// overrule lets the team's steps have the last word on whether a report is critical, also when it is scored again.
func overrule(assessment *domain.Assessment, outcomes []domain.StepOutcome) {
	for _, outcome := range outcomes {
		switch critical := outcome.Result.Critical; {
		case critical == nil:
		case *critical:
			assessment.Criticality = cmp.Or(assessment.Criticality, domain.CriticalClaimed)
			assessment.CriticalReason = fmt.Sprintf("The step %s called it critical.", outcome.Name)
		default:
			assessment.Criticality = domain.NotCritical
			assessment.CriticalReason = fmt.Sprintf("The step %s called it not critical.", outcome.Name)
		}
	}
}

// adjust gives a problem the priority, team and labels that steps chose for one of its reports.
func adjust(change *problem.Change, outcomes []domain.StepOutcome) {
	for _, outcome := range outcomes {
		change.Adjustment = change.Adjustment.Plus(outcome.Result.Adjustment)
	}
}
