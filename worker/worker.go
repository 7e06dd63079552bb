// Package worker runs Earshot's side of Temporal: the worker itself, the dispatchers that turn the outbox into
// workflows and signals, the Schedules, and one sweep.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	sdkworker "go.temporal.io/sdk/worker"

	"earshot/activities"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/githubinbox"
	"earshot/internal/store/notify"
	"earshot/workflows"
)

const (
	// poll is the fallback for a missed notification, and finds work whose time has come.
	poll = time.Second
	// callTimeout bounds one call to Temporal.
	callTimeout = 5 * time.Second
	// exemplarsEvery keeps a quiet workspace's exemplars from growing so old that its next report must read them all.
	exemplarsEvery = time.Minute
	// cachedWorkflows is small because most workflows that stay open wait for days.
	cachedWorkflows = 256
)

// The cache belongs to the process, and takes its size when the first worker starts, which may be the embedded Temporal's.
func init() { sdkworker.SetStickyWorkflowCacheSize(cachedWorkflows) }

// Worker is one process's share of the work.
type Worker struct {
	db        *store.DB
	cfg       *config.Live
	hub       *notify.Hub
	temporal  client.Client
	steps     *activities.Activities
	createdAt time.Time
	started   atomic.Bool
	// indexed means that the namespace has the search attributes.
	indexed atomic.Bool
}

// New returns a worker that has not started.
func New(temporal client.Client, hub *notify.Hub, steps *activities.Activities) *Worker {
	return &Worker{db: steps.DB, cfg: steps.Config, hub: hub, temporal: temporal, steps: steps, createdAt: time.Now()}
}

// Run works until the context ends. It waits out a Temporal that is down, at the start or later.
func (w *Worker) Run(ctx context.Context) error {
	// The settings may have changed since the last start.
	if err := errors.Join(w.db.DropPreviewRefreshes(ctx), w.db.UnparkDeliveries(ctx, "", "")); err != nil {
		return fmt.Errorf("refresh deliveries: %w", err)
	}
	var loops sync.WaitGroup
	defer loops.Wait()
	loops.Go(func() { w.repeat(ctx, "sweep", (&sweeper{Worker: w}).sweep, githubinbox.Topic) })
	loops.Go(func() { w.repeat(ctx, "regroup problems", w.regroup) })
	warm, warmed := context.WithCancel(ctx)
	loops.Go(func() {
		w.repeat(ctx, "read the exemplars", func(ctx context.Context) (time.Duration, error) {
			defer warmed()
			return exemplarsEvery, w.steps.Pipeline.ReadExemplars(ctx)
		})
	})

	running := w.connect(ctx)
	if running == nil {
		return nil
	}
	defer running.Stop()
	w.started.Store(true)
	loops.Go(func() { w.repeat(ctx, "dispatch changes", w.dispatchWakeups, notify.Deliveries) })
	// A large workspace takes seconds to read. A report that was claimed meanwhile would wait with its problem locked,
	// while another worker could have taken it.
	<-warm.Done()
	reports := newReportDispatcher(w)
	loops.Go(func() { w.repeat(ctx, "dispatch reports", reports.dispatch, notify.Outbox) })
	for range observationBatchesAtOnce {
		loops.Go(func() { w.repeat(ctx, "dispatch observations", w.dispatchObservations, notify.Outbox) })
	}
	<-ctx.Done()
	return nil
}

// Ready says why the worker cannot work, or nil.
func (w *Worker) Ready(ctx context.Context) error {
	if err := w.describeNamespace(ctx); err != nil {
		return fmt.Errorf("reach Temporal: %w", err)
	}
	if !w.started.Load() {
		return errors.New("the worker has not reached Temporal yet")
	}
	return nil
}

// connect starts the Temporal worker, trying until it can. It returns nil if the context ends first.
func (w *Worker) connect(ctx context.Context) (running sdkworker.Worker) {
	ctx, connected := context.WithCancel(ctx)
	defer connected()
	w.repeat(ctx, "connect to Temporal", func(ctx context.Context) (time.Duration, error) {
		if err := w.ensureNamespace(ctx); err != nil {
			return 0, err
		}
		w.registerAttributes(ctx)
		candidate := sdkworker.New(w.temporal, domain.TaskQueue, sdkworker.Options{
			WorkerStopTimeout: 20 * time.Second,
			Interceptors:      []interceptor.WorkerInterceptor{&activities.RetryRules{}},
			// A workflow that cannot go on must end, so that a new run can start from Postgres.
			WorkflowPanicPolicy: sdkworker.FailWorkflow,
			// On a busy machine a workflow can go a second without a core, which is no deadlock.
			DeadlockDetectionTimeout: 8 * time.Second,
		})
		for _, definition := range workflows.All() {
			candidate.RegisterWorkflow(definition)
		}
		activities.Register(candidate, w.steps)
		if err := candidate.Start(); err != nil {
			return 0, err
		}
		running = candidate
		connected()
		return 0, nil
	})
	return running
}

// repeat runs a job until the context ends: again after the time that it asks for, or sooner if a
// topic is notified. A job that keeps failing is logged once a minute.
func (w *Worker) repeat(ctx context.Context, name string, job func(context.Context) (time.Duration, error), topics ...string) {
	woken, cancel := w.hub.Subscribe(topics...)
	defer cancel()
	var logged time.Time
	for ctx.Err() == nil {
		wait, err := job(ctx)
		early := woken
		if err != nil && ctx.Err() == nil {
			if wait, early = poll, nil; time.Since(logged) > time.Minute {
				logged = time.Now()
				slog.Warn("cannot "+name+"; trying again", "error", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-early:
		case <-time.After(wait):
		}
	}
}
