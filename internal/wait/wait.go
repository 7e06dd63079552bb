// Package wait has the sleep that the standard library lacks.
package wait

import (
	"context"
	"time"
)

// For sleeps, and ends early with the context's error.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
