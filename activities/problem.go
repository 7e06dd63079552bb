package activities

import (
	"context"

	"earshot/internal/domain"
)

// Deliver makes the next write that a problem or bulletin needs at one destination.
func (a *Activities) Deliver(ctx context.Context, subjectID string, to domain.Destination) error {
	return a.Publisher.Deliver(ctx, subjectID, to)
}
