package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"earshot/bench/workload"
	"earshot/e2e/rig"
)

const workflowsInFlight = 32

func (b *bench) triage(ctx context.Context) error {
	temporal, err := b.startTemporal(ctx)
	if err != nil {
		return err
	}
	// Temporal puts some of a workflow's cost off for seconds, so all three loads must last equally long.
	d := b.lasting(time.Minute)
	regular, err := b.emptyWorkflows(ctx, temporal, false, workflowsInFlight, d)
	if err != nil {
		return err
	}
	local, err := b.emptyWorkflows(ctx, temporal, true, workflowsInFlight, d)
	if err != nil {
		return err
	}
	w, err := b.newWorld(ctx, setup{temporal: temporal})
	if err != nil {
		return err
	}
	stream := workload.NewStream(workload.API{}, 0, 1)
	rate, err := w.triageRate(ctx, "Accepting and triaging reports", reportFeed(stream), d)
	if err != nil {
		return err
	}
	b.printRatio("Reports triaged, nine texts in ten repeats", rate, "empty workflow of five regular activities", float64(len(regular))/d.Seconds(), 3)
	b.printRatio("The same", rate, "of five local ones, eagerly started", float64(len(local))/d.Seconds(), 0.5)
	fresh, err := w.triageRate(ctx, "The same when every text is new", feed{next: reportsOf(stream), backlog: reportBacklog}, d/2)
	if err != nil {
		return err
	}
	b.printRatio("Reports triaged, every text new", fresh, "five local activities", float64(len(local))/d.Seconds(), 0.2)
	return errors.Join(
		w.observe(ctx, "Observations of known problems triaged", observationsOf(stream, stream.Again), rate),
		w.observe(ctx, "Observations triaged, one in twenty a new problem", observationsOf(stream, stream.Next), rate),
		w.checkStored(ctx),
	)
}

func (w *world) observe(ctx context.Context, what string, next func() request, reportRate float64) error {
	const backlog = 6000
	rate, err := w.triageRate(ctx, what, feed{next: next, backlog: backlog}, w.bench.lasting(10*time.Second))
	if err == nil {
		w.bench.printRatio(what, rate, "reports triaged", reportRate, 15)
	}
	return err
}

// emptyWorkflows runs the baseline in a process of its own, and returns the latency of each workflow.
func (b *bench) emptyWorkflows(ctx context.Context, temporal *rig.Temporal, local bool, inFlight int, d time.Duration) ([]time.Duration, error) {
	if err := b.settle(ctx, temporal.PID()); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, b.baselineBin, "-temporal", temporal.Address,
		fmt.Sprint("-local=", local), fmt.Sprint("-in-flight=", inFlight), "-for", d.String())
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("run empty workflows: %w", err)
	}
	var took []time.Duration
	if err := json.Unmarshal(out, &took); err != nil || len(took) == 0 {
		return nil, errors.Join(errors.New("no empty workflow ended in time"), err)
	}
	return took, nil
}
