package worker

import (
	"context"
	"time"
)

// regroup has a loop of its own, since embedding a large database for the first time takes minutes.
func (w *Worker) regroup(ctx context.Context) (time.Duration, error) {
	// The pause between rounds leaves most of a core to new reports.
	const pause = 200 * time.Millisecond
	more, err := w.steps.Commands.Regroup(ctx)
	if more {
		return pause, err
	}
	return poll, err
}
