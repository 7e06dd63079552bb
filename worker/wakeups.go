package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/workflows"
)

// wakeupsPerClaim is small, so that an alert is never far behind the changes that were claimed before it.
const wakeupsPerClaim = 8

// dispatchWakeups tells the workflows of the problems and digests that have changed. It also starts again any that
// is overdue, as on a Temporal that has lost it.
func (w *Worker) dispatchWakeups(ctx context.Context) (time.Duration, error) {
	wakeups, err := w.db.ClaimWakeups(ctx, entryLease, wakeupsPerClaim)
	if err != nil {
		return 0, fmt.Errorf("claim wake-ups: %w", err)
	}
	var sending errgroup.Group
	for _, wakeup := range wakeups {
		sending.Go(func() error {
			err := w.wakePublisher(ctx, wakeup)
			if err != nil {
				err = errors.Join(err, w.db.ReleaseWakeup(ctx, wakeup.SubjectID))
			}
			return err
		})
	}
	if len(wakeups) == wakeupsPerClaim {
		return 0, sending.Wait()
	}
	return poll, sending.Wait()
}

// wakePublisher signals a workflow that is known to wait for a timer or a write, and tries to start any other first.
// A start that Temporal refuses costs as much as one that it accepts.
func (w *Worker) wakePublisher(ctx context.Context, wakeup store.ClaimWakeupsRow) error {
	if wakeup.Waiting {
		return w.signal(ctx, publisherOf(wakeup), workflows.SignalChanged, nil)
	}
	return w.wake(ctx, publisherOf(wakeup), workflows.SignalChanged)
}

func publisherOf(wakeup store.ClaimWakeupsRow) target {
	t := target{
		id: domain.WorkflowID(wakeup.SubjectID), definition: workflows.Digest,
		input:      []any{workflows.PublishInput{ID: wakeup.SubjectID}},
		attributes: []temporal.SearchAttributeUpdate{workflows.WorkspaceKey.ValueSet(wakeup.Workspace)},
		failures:   wakeup.Failures,
	}
	if strings.HasPrefix(wakeup.SubjectID, domain.ProblemPrefix) {
		t.definition, t.attributes = workflows.Problem, append(t.attributes, workflows.ProblemKey.ValueSet(wakeup.SubjectID))
	}
	return t
}
