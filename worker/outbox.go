package worker

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/semaphore"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/wait"
	"earshot/workflows"
)

const (
	// What is in flight is bounded, so that a backlog waits in Postgres, where it is ordered and can be seen.
	reportsInFlight = 40
	reportsPerClaim = 16
	// entryLease is how long an entry may take before it is dispatched again.
	entryLease = 15 * time.Second

	// observationsPerBatch bounds how long problems stay locked, and how long a report waits to create one.
	observationsPerBatch     = 500
	observationBatchesAtOnce = 2
	// observationPause lets a trickle of observations gather into a batch.
	observationPause = 100 * time.Millisecond
)

// reportDispatcher starts and signals reports' workflows.
type reportDispatcher struct {
	*Worker
	slots *semaphore.Weighted
	// failure is the latest error from Temporal that dispatch has not yet reported.
	failure atomic.Pointer[error]
}

func newReportDispatcher(w *Worker) *reportDispatcher {
	return &reportDispatcher{Worker: w, slots: semaphore.NewWeighted(reportsInFlight)}
}

func (d *reportDispatcher) dispatch(ctx context.Context) (time.Duration, error) {
	if err := d.failure.Swap(nil); err != nil {
		return 0, *err
	}
	if err := d.slots.Acquire(ctx, reportsPerClaim); err != nil {
		return 0, err
	}
	entries, err := d.db.ClaimOutbox(ctx, entryLease, reportsPerClaim, false)
	d.slots.Release(int64(reportsPerClaim - len(entries)))
	if err != nil {
		return 0, fmt.Errorf("claim outbox entries: %w", err)
	}
	for _, entry := range entries {
		go d.dispatchEntry(ctx, entry)
	}
	if len(entries) == reportsPerClaim {
		return 0, nil
	}
	return poll, nil
}

// dispatchEntry gives an entry to Temporal, and keeps its slot until the report's receipt has changed.
func (d *reportDispatcher) dispatchEntry(ctx context.Context, entry store.ClaimOutboxRow) {
	defer d.slots.Release(1)
	done, cancel := d.hub.Subscribe(entry.SubjectID)
	defer cancel()
	if err := d.send(ctx, entry); err != nil {
		d.failure.Store(&err)
		d.releaseClaims(ctx, entry.ID)
		return
	}
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(callTimeout):
	}
}

func (d *reportDispatcher) send(ctx context.Context, entry store.ClaimOutboxRow) error {
	report := target{
		id: domain.WorkflowID(entry.SubjectID), definition: workflows.Report, input: []any{workflows.ReportInput{ID: entry.SubjectID}},
		attributes: []temporal.SearchAttributeUpdate{
			workflows.WorkspaceKey.ValueSet(entry.Workspace), workflows.ReceiptKey.ValueSet(domain.ReceiptID(entry.SubjectID)),
		},
		failures: entry.Failures,
	}
	if entry.Job == domain.JobTriage {
		return d.wake(ctx, report, workflows.SignalWake)
	}
	return d.signal(ctx, report, string(entry.Job), domain.Signal{Entry: entry.ID})
}

// releaseClaims ends claims early. Should that fail, they lapse anyway.
func (w *Worker) releaseClaims(ctx context.Context, ids ...int64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), poll)
	defer cancel()
	_ = w.db.ReleaseOutbox(ctx, ids)
}

// dispatchObservations triages one batch. A trickle of failing calls makes a batch of each, and Temporal Cloud bills
// for every workflow, so only a batch that fails gets one.
func (w *Worker) dispatchObservations(ctx context.Context) (time.Duration, error) {
	entries, err := w.db.ClaimOutbox(ctx, entryLease, observationsPerBatch, true)
	if err != nil {
		return 0, fmt.Errorf("claim outbox entries: %w", err)
	}
	if len(entries) == 0 {
		// Every report notifies the same topic, so looking again at once would be a query for each.
		return poll, wait.For(ctx, observationPause)
	}
	var input workflows.ObservationsInput
	var claimed []int64
	for _, entry := range entries {
		input.IDs, claimed = append(input.IDs, entry.SubjectID), append(claimed, entry.ID)
	}
	failedBefore := slices.ContainsFunc(entries, func(entry store.ClaimOutboxRow) bool { return entry.Failures > 0 })
	if failedBefore || !w.observeInline(ctx, input.IDs) {
		id := domain.WorkflowID(input.IDs[0])
		batch := target{id: id, definition: workflows.Observations, input: []any{input}, failures: entries[0].Failures}
		if _, err := w.start(ctx, batch); err != nil {
			w.releaseClaims(ctx, claimed...)
			return 0, err
		}
		waitCtx, cancel := context.WithTimeout(ctx, entryLease)
		defer cancel()
		if err := w.temporal.GetWorkflow(waitCtx, id, "").Get(waitCtx, nil); err != nil {
			return 0, err
		}
	}
	if len(entries) == observationsPerBatch {
		return 0, nil
	}
	return 0, wait.For(ctx, observationPause)
}

// observeInline reports whether the batch was triaged. If not, its workflow will meet the cause again, and record it.
func (w *Worker) observeInline(ctx context.Context, ids []string) (done bool) {
	defer func() { _ = recover() }()
	ctx, cancel := context.WithTimeout(ctx, entryLease)
	defer cancel()
	return w.steps.Pipeline.Observe(ctx, ids) == nil
}
