package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"earshot/api/otlp"
	"earshot/bench/workload"
	"earshot/internal/auth"
	"earshot/internal/wait"
)

const (
	// exporters send without a pause, so the rate is the most that Earshot takes.
	exporters      = 4
	spansPerExport = 512
	leastSpanRate  = 20_000
	memoryReadings = 10
	// flatMemory is how much higher memory may be in the last third of the load than in the middle one.
	flatMemory = 1.1
)

// spans floods the OTLP endpoint, and sends critical reports meanwhile.
func (b *bench) spans(ctx context.Context) error {
	w, err := b.newOutsideWorld(ctx, "")
	if err != nil {
		return err
	}
	token, err := w.newToken(ctx, auth.RoleService)
	if err != nil {
		return err
	}
	var taken atomic.Int64
	var exporting errgroup.Group
	flood, stop := context.WithCancel(ctx)
	for seed := range exporters {
		exporting.Go(func() error { return w.export(flood, token, workload.NewSpans(seed, spansPerExport), &taken) })
	}
	err = w.measureSpans(ctx, &taken)
	stop()
	if err := errors.Join(err, exporting.Wait(), w.drain(ctx)); err != nil {
		return err
	}
	counted, err := w.count(ctx, "SELECT sum(calls) FROM call_hours")
	if err == nil && counted != int(taken.Load()) {
		return fmt.Errorf("%d spans were accepted, but %d are counted", taken.Load(), counted)
	}
	return err
}

func (w *world) measureSpans(ctx context.Context, taken *atomic.Int64) error {
	if err := wait.For(ctx, warmUp); err != nil {
		return err
	}
	began, before := time.Now(), taken.Load()
	var alerts []time.Duration
	var probing errgroup.Group
	probing.Go(func() (err error) {
		alerts, err = w.probe(ctx, workload.NewStream(workload.API{NoOutages: true}, 0, 1), 0, idleProbes, 0)
		return err
	})
	var used []float64
	spent, err := w.bench.costOf(ctx, w.pids(), w.temporal, func() (err error) {
		used, err = w.readMemory(ctx, w.bench.lasting(time.Minute))
		return errors.Join(err, probing.Wait())
	})
	if err != nil {
		return err
	}
	spans := int(taken.Load() - before)
	rate := float64(spans) / time.Since(began).Seconds()
	w.bench.note("Spans, each 1,000 of %d: %s", spans, spent.each(spans/1000))
	w.bench.print(row{
		measure: "Server spans taken by OTLP, 1 in 100 a failure", figure: fmt.Sprintf("%.0f/s", rate),
		target: fmt.Sprintf("≥ %d/s", leastSpanRate), met: rate >= leastSpanRate,
	})
	const third = memoryReadings / 3
	middle, last := slices.Max(used[len(used)-2*third:len(used)-third]), slices.Max(used[len(used)-third:])
	w.bench.print(row{
		measure: "Memory in the last third of that load", figure: fmt.Sprintf("%.0f MB (%.2f ×)", last, last/middle),
		baseline: fmt.Sprintf("%.0f MB, the middle third", middle), target: fmt.Sprintf("≤ %g ×", flatMemory), met: last <= flatMemory*middle,
	})
	w.bench.printTime("Critical report to Slack's server during that load, slowest", slices.Max(alerts), "", time.Second)
	w.bench.note("Spans: median to Slack %s; MB in memory %s", ms(percentile(alerts, 50)), strings.Trim(fmt.Sprintf("%.0f", used), "[]"))
	return nil
}

func (w *world) readMemory(ctx context.Context, d time.Duration) (megabytes []float64, err error) {
	for range memoryReadings {
		if err := wait.For(ctx, d/memoryReadings); err != nil {
			return nil, err
		}
		used, err := memoryOf(w.PID())
		if err != nil {
			return nil, err
		}
		megabytes = append(megabytes, used.now)
	}
	return megabytes, nil
}

// export sends batches until the context ends. Any answer but success is an error.
func (w *world) export(ctx context.Context, token string, spans *workload.Spans, taken *atomic.Int64) error {
	conn := &connection{address: strings.TrimPrefix(w.URL, "http://")}
	defer func() { _ = conn.close() }()
	var sending request
	for ctx.Err() == nil {
		body, err := spans.Next()
		if err != nil {
			return err
		}
		sending = fmt.Appendf(sending[:0], "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: application/x-protobuf\r\nContent-Length: %d\r\n\r\n%s", otlp.TracesPath, token, len(body), body)
		if _, err := conn.exchange(sending); err != nil {
			return err
		}
		taken.Add(spansPerExport)
	}
	return nil
}
