package worker

import (
	"context"
	"time"

	"earshot/internal/store/trends"
)

// foldTrends has a loop of its own, so that catching up after a flood delays no deadline.
func (w *Worker) foldTrends(ctx context.Context) (time.Duration, error) {
	return sweepEvery, trends.Fold(ctx, w.db, time.Now())
}
