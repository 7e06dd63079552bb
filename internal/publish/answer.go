package publish

import (
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Answer returns the evidence that an evidence_attached event tells of. A rejected or erased report has none.
func Answer(ctx context.Context, q *store.Queries, event *store.Event) ([]domain.Evidence, error) {
	report, err := q.GetAnswer(ctx, event.ID, event.ReportID)
	if store.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the evidence that answered: %w", err)
	}
	return slices.DeleteFunc(report.Body.Evidence, func(e domain.Evidence) bool {
		return !e.AttachedAt.After(report.Since) || e.AttachedAt.After(event.At)
	}), nil
}
