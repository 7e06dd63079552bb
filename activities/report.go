package activities

import (
	"context"
	"log/slog"

	"earshot/internal/domain"
)

// ScoreReport says how far an engineer could act on the report, and whether it is critical.
func (a *Activities) ScoreReport(ctx context.Context, id string) (domain.Scored, error) {
	return markOutage(a.Pipeline.Score(ctx, id))
}

// FileReport routes the report by blame, finds its duplicates, updates its receipt and has its problem
// published, in one transaction. For a report that was filed before, it applies what has happened since.
func (a *Activities) FileReport(ctx context.Context, id string, scored domain.Scored) (domain.Waits, error) {
	return markOutage(a.Pipeline.File(ctx, id, scored))
}

// RequestEvidence puts an operator's request on the report's receipt.
func (a *Activities) RequestEvidence(ctx context.Context, id string, ask domain.EvidenceAsk) (domain.Waits, error) {
	return markOutage(a.Pipeline.RequestEvidence(ctx, id, ask))
}

// RecordFailure notes that a submission could not be triaged. One that keeps failing is parked.
func (a *Activities) RecordFailure(ctx context.Context, id, cause string) error {
	const longest = 500
	slog.Error("triage failed", "error", cause)
	return a.DB.FailOutbox(ctx, domain.Shorten(cause, longest), id)
}
