package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/bench/workload"
	"earshot/e2e/rig"
	"earshot/internal/intake/protocol"
	"earshot/internal/wait"
)

// The probes go to the teams' channels in turn, so that none meets Slack's pacing or makes a storm.
const (
	idleProbes   = 2 * teams
	loadedProbes = 5 * teams
	probePause   = 150 * time.Millisecond
	deepBacklog  = 20_000
)

func (b *bench) alert(ctx context.Context) error {
	temporal, err := b.startTemporal(ctx)
	if err != nil {
		return err
	}
	empty, err := b.emptyWorkflows(ctx, temporal, false, 1, b.lasting(5*time.Second))
	if err != nil {
		return err
	}
	w, err := b.newWorld(ctx, setup{temporal: temporal})
	if err != nil {
		return err
	}
	// Critical reports would rightly go ahead of the probes, so the backlog has none.
	stream := workload.NewStream(workload.API{NoOutages: true}, 0, 1)
	idle, err := w.probe(ctx, stream, 0, idleProbes, 0)
	if err != nil {
		return err
	}
	b.printTime("Critical report to Slack's server, idle, median", percentile(idle, 50),
		ms(percentile(empty, 50))+", empty workflow of five regular activities", 100*time.Millisecond)

	loaded, err := w.probe(ctx, stream, idleProbes, loadedProbes, deepBacklog)
	if err != nil {
		return err
	}
	b.printTime("The same behind a backlog of 20,000, p99", percentile(loaded, 99), "", 2*time.Second)
	b.note("Critical report to Slack: idle p99 %s; behind the backlog, median %s", ms(percentile(idle, 99)), ms(percentile(loaded, 50)))
	return w.checkStored(ctx)
}

// probe sends n critical reports, each of a new problem and behind a backlog, and returns how long each took to reach Slack.
func (w *world) probe(ctx context.Context, stream *workload.Stream, first, n, backlog int) ([]time.Duration, error) {
	sent := make([]time.Time, n)
	for i := range n {
		if err := errors.Join(wait.For(ctx, probePause), w.topUp(ctx, feed{next: reportsOf(stream), backlog: backlog})); err != nil {
			return nil, err
		}
		fault := workload.Outage(first+i, teamPath(i%teams)+"/"+rig.Word(first+i))
		report := post(protocol.FeedbackPath, fmt.Sprintf("198.19.0.%d", 1+first+i), stream.Report(fault))
		sent[i] = time.Now()
		if err := w.submit(ctx, []request{report}); err != nil {
			return nil, err
		}
	}
	took := make([]time.Duration, n)
	for i := range n {
		arrived, err := w.awaitAlert(ctx, teamChannel(i%teams), (first+i)/teams)
		if err != nil {
			return nil, err
		}
		took[i] = arrived.Sub(sent[i])
	}
	return took, nil
}

// awaitAlert returns when Slack received a channel's nth message.
func (w *world) awaitAlert(ctx context.Context, channel string, n int) (time.Time, error) {
	for until := time.Now().Add(rig.Patience); time.Now().Before(until); {
		if messages := w.slack.Messages(channel); len(messages) > n {
			return messages[n].At, nil
		}
		if err := wait.For(ctx, probePause); err != nil {
			return time.Time{}, err
		}
	}
	return time.Time{}, fmt.Errorf("alert %d never reached %s", n+1, channel)
}
