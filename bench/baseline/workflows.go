package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"
)

const (
	taskQueue = "baseline"
	steps     = 5
	pollers   = 8
	warmUp    = time.Second
)

// workflowRun says which empty workflows to run, and how.
type workflowRun struct {
	address  string
	local    bool
	inFlight int
	duration time.Duration
}

func nothing(context.Context) error { return nil }

func regularSteps(ctx workflow.Context) error {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	for range steps {
		if err := workflow.ExecuteActivity(ctx, nothing).Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func localSteps(ctx workflow.Context) error {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute})
	for range steps {
		if err := workflow.ExecuteLocalActivity(ctx, nothing).Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// latencies runs workflows back to back, and returns how long each took that ended within the duration.
func (r workflowRun) latencies(ctx context.Context) ([]time.Duration, error) {
	temporal, err := client.Dial(client.Options{
		HostPort: r.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{GrpcCompression: &client.GrpcCompressionNone{}},
	})
	if err != nil {
		return nil, fmt.Errorf("reach Temporal: %w", err)
	}
	defer temporal.Close()
	w := worker.New(temporal, taskQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: pollers, MaxConcurrentActivityTaskPollers: pollers})
	w.RegisterWorkflow(regularSteps)
	w.RegisterWorkflow(localSteps)
	w.RegisterActivity(nothing)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the worker: %w", err)
	}
	defer w.Stop()

	var mu sync.Mutex
	var took []time.Duration
	var runners errgroup.Group
	from := time.Now().Add(warmUp)
	until := from.Add(r.duration)
	for range r.inFlight {
		runners.Go(func() error {
			for began := time.Now(); began.Before(until); began = time.Now() {
				if err := r.one(ctx, temporal); err != nil {
					return err
				}
				mu.Lock()
				if now := time.Now(); now.After(from) && now.Before(until) {
					took = append(took, now.Sub(began))
				}
				mu.Unlock()
			}
			return nil
		})
	}
	err = runners.Wait()
	return took, err
}

func (r workflowRun) one(ctx context.Context, temporal client.Client) error {
	definition := regularSteps
	if r.local {
		definition = localSteps
	}
	run, err := temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: rand.Text(), TaskQueue: taskQueue, EnableEagerStart: r.local}, definition)
	if err != nil {
		return fmt.Errorf("start a workflow: %w", err)
	}
	return run.Get(ctx, nil)
}
