package activities

import (
	"context"
	"time"

	"earshot/internal/problem/retention"
)

// Expire deletes a batch of what is past retention, and says whether there may be more.
func (a *Activities) Expire(ctx context.Context) (bool, error) {
	return retention.Expire(ctx, a.DB, time.Now().AddDate(0, 0, -a.Config.Get().RetentionDays))
}
