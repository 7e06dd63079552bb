package triage

import (
	"context"
	"fmt"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// maxSuggestions is how many look-alikes a new problem offers an operator.
const maxSuggestions = 3

func suggestMerges(ctx context.Context, q *store.Queries, problem *problem.Change, found dedupe.Match) error {
	others, reason := found.MergeCandidates, "A later report matches both."
	if found.ProblemID == "" {
		others, reason = domain.WorthNaming(found.Similar[:min(len(found.Similar), maxSuggestions)]), "Alike, but not enough to be sure."
	}
	for _, other := range others {
		if err := q.Suggest(ctx, store.SuggestParams{
			ProblemID: min(problem.ID, other.ProblemID), OtherID: max(problem.ID, other.ProblemID),
			Workspace: problem.Workspace, Score: other.Score, Reason: reason,
		}); err != nil {
			return fmt.Errorf("suggest a merge: %w", err)
		}
	}
	return nil
}

// suggestSameFault proposes the merges that the language model's answer implies. Regroup carries out those that the
// matcher finds plausible too, so that one planted instruction cannot merge whatever the model was shown.
func suggestSameFault(ctx context.Context, q *store.Queries, change *problem.Change, found domain.Match) error {
	const reason = "The language model takes them for one fault."
	for _, other := range found.AlsoSame {
		first, second := min(change.ID, other), max(change.ID, other)
		var err error
		switch {
		case other == change.ID:
		case isPlausible(found, change.ID) && isPlausible(found, other):
			err = q.SuggestMerge(ctx, store.SuggestMergeParams{
				ProblemID: first, OtherID: second, ByLanguageModel: true, Score: 1, Reason: reason,
			})
		default:
			err = q.Suggest(ctx, store.SuggestParams{
				ProblemID: first, OtherID: second, Workspace: change.Workspace, Score: 1, Reason: reason,
			})
		}
		if err != nil {
			return fmt.Errorf("suggest a merge: %w", err)
		}
	}
	return nil
}
