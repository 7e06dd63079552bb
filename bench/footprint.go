package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"earshot/bench/workload"
	"earshot/internal/wait"
)

const readyWithin = 3 * time.Second

// restart times the whole embedded set-up, with work waiting.
func (b *bench) restart(ctx context.Context) error {
	const waiting = 2000
	w, err := b.newWorld(ctx, setup{ownPostgres: true})
	if err != nil {
		return err
	}
	if err := w.submit(ctx, take(waiting, reportsOf(workload.NewStream(workload.API{}, 0, 1)))); err != nil {
		return err
	}
	stopped, err := w.slowestStart(ctx, w.Stop)
	if err != nil {
		return err
	}
	b.printTime("Ready after a restart, everything embedded, slowest of 3", stopped, "", readyWithin)
	killed, err := w.slowestStart(ctx, func() error { w.Kill(); return nil })
	if err == nil {
		b.printTime("The same after `kill -9`", killed, "", readyWithin)
	}
	return err
}

func (w *world) slowestStart(ctx context.Context, end func() error) (slowest time.Duration, err error) {
	for range 3 {
		if err := errors.Join(wait.For(ctx, time.Second), end()); err != nil {
			return 0, err
		}
		began := time.Now()
		if err := w.Start(); err != nil {
			return 0, err
		}
		slowest = max(slowest, time.Since(began))
	}
	return slowest, nil
}

func (b *bench) memoryEmbedded(ctx context.Context) error {
	w, err := b.newWorld(ctx, setup{})
	if err != nil {
		return err
	}
	return w.watchMemory(ctx, "the embedded Temporal", 600)
}

func (b *bench) memoryOutside(ctx context.Context) error {
	w, err := b.newOutsideWorld(ctx, "")
	if err != nil {
		return err
	}
	return w.watchMemory(ctx, "an outside Temporal", 150)
}

func (w *world) watchMemory(ctx context.Context, with string, limitMB float64) (err error) {
	const readings = 10
	d, f := w.bench.lasting(10*time.Minute), reportFeed(workload.NewStream(workload.API{}, 0, 1))
	var series []string
	var used memory
	for range readings {
		if err := w.keepFed(ctx, f, d/readings); err != nil {
			return err
		}
		if used, err = memoryOf(w.PID()); err != nil {
			return err
		}
		series = append(series, fmt.Sprintf("%.0f", used.now))
	}
	if err := errors.Join(w.drain(ctx), w.checkTriaged(ctx)); err != nil {
		return err
	}
	w.bench.print(row{
		measure: fmt.Sprintf("Peak memory under %s of full load, with %s", d, with),
		figure:  fmt.Sprintf("%.0f MB, of which %.0f are the executable's pages", used.peak, used.code),
		target:  fmt.Sprintf("≤ %.0f MB", limitMB), met: used.peak <= limitMB,
	})
	w.bench.note("MB in memory with %s, every %s, over %d reports: %s", with, d/readings, w.accepted, strings.Join(series, ", "))
	return nil
}
