package triage

import (
	"context"
	"fmt"

	"earshot/internal/dedupe"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// maxSuggestions is how many look-alikes a new problem offers an operator.
const maxSuggestions = 3

// minSuggestion is the score below which a look-alike shares too little to be worth an operator's time.
const minSuggestion = 0.12

func suggestMerges(ctx context.Context, q *store.Queries, problem *problem.Change, found dedupe.Match) error {
	others, reason := found.Bridge, "A later report matches both."
	if found.ProblemID == "" {
		others, reason = found.Similar[:min(len(found.Similar), maxSuggestions)], "Alike, but not enough to be sure."
	}
	for _, other := range others {
		if found.ProblemID == "" && other.Score < minSuggestion {
			break
		}
		if err := q.Suggest(ctx, store.SuggestParams{
			ProblemID: min(problem.ID, other.ProblemID), OtherID: max(problem.ID, other.ProblemID),
			Workspace: problem.Workspace, Score: other.Score, Reason: reason,
		}); err != nil {
			return fmt.Errorf("suggest a merge: %w", err)
		}
	}
	return nil
}

// suggestSameFault proposes the merges that the language model's answer implies, for Regroup to carry out.
func suggestSameFault(ctx context.Context, q *store.Queries, change *problem.Change, others []string) error {
	for _, other := range others {
		if other == change.ID {
			continue
		}
		if err := q.SuggestTwin(ctx, store.SuggestTwinParams{
			ProblemID: min(change.ID, other), OtherID: max(change.ID, other),
			ByLanguageModel: true, Score: 1, Reason: "The language model takes them for one fault.",
		}); err != nil {
			return fmt.Errorf("suggest a merge: %w", err)
		}
	}
	return nil
}
