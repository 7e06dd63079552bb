package triage

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Enqueue has a signal sent to a report's workflow once the transaction commits, and returns its outbox entry.
func Enqueue(ctx context.Context, q *store.Queries, workspace string, job domain.Job, reportID string, ask *domain.EvidenceAsk) (int64, error) {
	entry, err := q.Enqueue(ctx, store.EnqueueParams{
		Workspace: workspace, Job: job, SubjectID: reportID, Payload: ask, Priority: domain.OutboxCommand,
	})
	if err != nil {
		return 0, fmt.Errorf("enqueue %s: %w", job, err)
	}
	return entry, nil
}
