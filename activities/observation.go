package activities

import (
	"context"

	"earshot/internal/store"
)

// TriageObservations joins a batch of observations to their problems. If the batch fails, each is
// tried alone, so that one bad observation holds up no other.
func (a *Activities) TriageObservations(ctx context.Context, ids []string) error {
	if err := a.Pipeline.Observe(ctx, ids); err == nil || store.IsUnavailable(err) {
		return err
	}
	for _, id := range ids {
		cause := a.Pipeline.Observe(ctx, []string{id})
		if store.IsUnavailable(cause) {
			return cause
		}
		if cause != nil {
			if err := a.RecordFailure(ctx, id, cause.Error()); err != nil {
				return err
			}
		}
	}
	return nil
}
