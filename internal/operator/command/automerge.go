package command

import (
	"context"
	"fmt"
	"reflect"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

const (
	// systemActor is the actor of the merges that no operator asked for.
	systemActor = "Earshot"
	mergeBatch  = 20
)

// Regroup compares the problems that have changed with the others again, and merges the pairs that are
// one fault. A pair that somebody has acted on stays a suggestion. It reports whether there may be more to do.
func (s *Service) Regroup(ctx context.Context) (more bool, err error) {
	looked, err := s.pipeline.Reconsider(ctx)
	if err != nil {
		return false, err
	}
	pairs, err := s.db.ListAutomaticSuggestions(ctx, mergeBatch)
	if err != nil {
		return false, fmt.Errorf("list problems to merge: %w", err)
	}
	for _, pair := range pairs {
		if err := s.db.InTx(ctx, func(q *store.Queries) error { return s.mergePair(ctx, q, pair) }); err != nil {
			return false, fmt.Errorf("merge %s and %s: %w", pair.ProblemID, pair.OtherID, err)
		}
	}
	return looked+len(pairs) > 0, nil
}

func (s *Service) mergePair(ctx context.Context, q *store.Queries, pair store.ListAutomaticSuggestionsRow) error {
	ids := []string{pair.ProblemID, pair.OtherID}
	if err := q.LockProblemsInOrder(ctx, ids); err != nil {
		return err
	}
	// A merge of either problem meanwhile has deleted the suggestion.
	if taken, err := q.TakeAutomaticSuggestion(ctx, pair.ProblemID, pair.OtherID); err != nil || taken == 0 {
		return err
	}
	if actedOn, err := q.AnyActedOn(ctx, ids, systemActor); err != nil || actedOn {
		return err
	}
	locked, err := problem.LockSurvivors(ctx, q, ids)
	if err != nil {
		return err
	}
	into, from := locked[pair.ProblemID], locked[pair.OtherID]
	if !mayMerge(into, from) {
		return nil
	}
	// The older survives, unless only the newer has been published.
	if from.TextFrozen && !into.TextFrozen {
		into, from = from, into
	}
	earshot := auth.Grant(systemActor, domain.AllWorkspaces, domain.RoleOperator)
	if _, err := s.apply(ctx, q, earshot, Command{Action: Merge, ID: from.ID, Into: into.ID, Reason: pair.Reason}); err != nil {
		return err
	}
	return q.UniteFamilies(ctx, into.ID)
}

// mayMerge holds when a wrong merge would silence nothing and take nothing from the team that has it.
func mayMerge(a, b *problem.Change) bool {
	isOpen := func(p *problem.Change) bool { return p.Status == domain.StatusOpen && p.Snooze == nil }
	// The API itself has said that they are two faults.
	otherCode := a.StatusCode == b.StatusCode && a.ErrorCode != b.ErrorCode && a.ErrorCode != "" && b.ErrorCode != ""
	return a != b && !otherCode && isOpen(a) && isOpen(b) && a.Workspace == b.Workspace && a.Origin == b.Origin &&
		reflect.DeepEqual(targetsOf(a.Route), targetsOf(b.Route))
}

// targetsOf keeps of a route who hears of a problem, and when.
func targetsOf(r domain.Route) domain.Route {
	r.Reason, r.Owners, r.Paths, r.Labels, r.Assignees = "", nil, nil, nil, nil
	return r
}
