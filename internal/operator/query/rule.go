package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/auth"
	"earshot/internal/operator/refusal"
	"earshot/internal/route"
	"earshot/internal/store"
)

const (
	ruleWindow = 30 * 24 * time.Hour
	// mostRuleCases bounds the work for a workspace with very many problems.
	mostRuleCases = 2000
	ruleExamples  = 10
)

// Rule is a route made from a problem, and how it would have done on the problems seen in the last 30 days.
type Rule struct {
	Workspace string `json:"workspace"`
	// YAML is an item for the workspace's routes. Its values come from an agent's report.
	YAML    string `json:"yaml"`
	Matched int    `json:"matched"`
	Checked int    `json:"checked"`
	// Partial means that only the latest of those problems were checked.
	Partial bool `json:"partial"`
	// Examples are the latest that it matched.
	Examples []RuleExample `json:"examples"`
}

// RuleExample is a problem that a rule matches.
type RuleExample struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Verdict says in words how much the rule would have matched.
func (r *Rule) Verdict() string {
	if r.Partial {
		return fmt.Sprintf("It would have matched %d of the %d problems that were seen last.", r.Matched, r.Checked)
	}
	return fmt.Sprintf("It would have matched %d of the %d problems seen in the last 30 days.", r.Matched, r.Checked)
}

// Rule drafts a route from a problem. It changes nothing.
func (s *Service) Rule(ctx context.Context, p auth.Principal, id string) (Rule, error) {
	problem, err := s.problemRow(ctx, p, id)
	if err != nil {
		return Rule{}, err
	}
	since := time.Now().Add(-ruleWindow)
	rows, err := s.db.ListRoutingCases(ctx, store.ListRoutingCasesParams{
		Workspace: problem.Workspace, ProblemID: id, Since: since, Most: mostRuleCases,
	})
	if err != nil {
		return Rule{}, fmt.Errorf("list recent problems: %w", err)
	}
	own := slices.IndexFunc(rows, func(row store.ListRoutingCasesRow) bool { return row.ID == id })
	if own < 0 {
		return Rule{}, refusal.Conflict("this problem has no report left to make a rule from")
	}
	workspace := s.cfg.Get().Workspace(problem.Workspace)
	draft := route.DraftFor(workspace, caseOf(&rows[own]))
	rule := Rule{
		Workspace: problem.Workspace, YAML: draft.YAML(), Partial: len(rows) == mostRuleCases,
		Examples: []RuleExample{},
	}
	for i := range rows {
		if rows[i].LastSeen.After(since) {
			rule.count(&rows[i], draft.Matches(workspace, caseOf(&rows[i])))
		}
	}
	return rule, nil
}

func caseOf(row *store.ListRoutingCasesRow) route.Case {
	return route.Case{Report: row.Body, Gateway: row.Gateway, Criticality: row.Criticality}
}

func (r *Rule) count(row *store.ListRoutingCasesRow, matched bool) {
	r.Checked++
	if !matched {
		return
	}
	r.Matched++
	if len(r.Examples) < ruleExamples {
		r.Examples = append(r.Examples, RuleExample{row.ID, row.Title})
	}
}
