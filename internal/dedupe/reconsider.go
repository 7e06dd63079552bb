package dedupe

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const reconsiderBatch = 50

// Reconsider compares some problems that have grown, or been read by the local model, with the others again, and
// returns how many. Each pair that now looks like one fault becomes an automatic suggestion, for an operator's merge
// command to carry out.
func (x *Index) Reconsider(ctx context.Context, q *store.Queries) (int, error) {
	problems, err := q.TakeProblemsToReconsider(ctx, reconsiderBatch)
	if err != nil {
		return 0, fmt.Errorf("take problems to reconsider: %w", err)
	}
	for _, p := range problems {
		search, err := x.Search(ctx, q, Pool{Origin: p.Origin, Workspace: p.Workspace})
		if err != nil {
			return 0, err
		}
		for _, duplicate := range search.duplicates(p.ID) {
			if err := q.SuggestMerge(ctx, store.SuggestMergeParams{
				ProblemID: min(p.ID, duplicate.ProblemID), OtherID: max(p.ID, duplicate.ProblemID),
				Score: duplicate.Score, Reason: "Their reports, taken together, describe one fault.",
			}); err != nil {
				return 0, fmt.Errorf("suggest a merge: %w", err)
			}
		}
	}
	return len(problems), nil
}

func (s *Search) duplicates(problemID string) []domain.Similar {
	s.mirror.mu.RLock()
	defer s.mirror.mu.RUnlock()
	return s.mirror.corpus.Duplicates(problemID, s.scope.Workspace)
}
