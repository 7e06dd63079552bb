package activities

import "context"

// TriageObservations joins a batch of observations to their problems. If the batch fails, each is
// tried alone, so that one bad observation holds up no other.
func (a *Activities) TriageObservations(ctx context.Context, ids []string) error {
	if a.Pipeline.Observe(ctx, ids) == nil {
		return nil
	}
	for _, id := range ids {
		if cause := a.Pipeline.Observe(ctx, []string{id}); cause != nil {
			if err := a.RecordFailure(ctx, id, cause.Error()); err != nil {
				return err
			}
		}
	}
	return nil
}
