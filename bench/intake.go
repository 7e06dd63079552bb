package main

import (
	"context"
	"errors"
	"time"

	"earshot/bench/workload"
	"earshot/e2e/rig"
)

// rounds is how many turns Earshot and its baseline take, so that a slow spell of the machine falls on both.
const rounds = 3

// contender is a server under a load of HTTP requests.
type contender struct {
	client   *client
	pid      int
	requests []request

	took    []time.Duration
	elapsed time.Duration
	used    cost
	// answered includes the warm-up.
	answered int
}

func (c *contender) rate() float64 { return float64(len(c.took)) / c.elapsed.Seconds() }

func (b *bench) accept(ctx context.Context) error {
	const distinct = 20_000
	w, err := b.newWorld(ctx, setup{apiOnly: true})
	if err != nil {
		return err
	}
	bare, err := b.startBare(ctx)
	if err != nil {
		return err
	}
	bare.requests = take(distinct, reportsOf(workload.NewStream(workload.API{}, 0, 1)))
	earshot := &contender{client: w.client, pid: w.PID(), requests: bare.requests}
	if err := b.race(ctx, b.lasting(9*time.Second), bare, earshot); err != nil {
		return err
	}
	w.accepted = earshot.answered
	if err := w.checkStored(ctx); err != nil {
		return err
	}
	b.printRatio("Reports accepted, `--role api`, 64 connections", earshot.rate(), "bare Echo and pgx, group commit", bare.rate(), 0.4)
	b.printTime("The same, p99", percentile(earshot.took, 99), ms(percentile(bare.took, 99)), 50*time.Millisecond)
	b.note("Accepting a report: %s", earshot.used.each(len(earshot.took)))
	b.note("The bare insert: %s", bare.used.each(len(bare.took)))
	return nil
}

func (b *bench) receipts(ctx context.Context) error {
	const stored = 1000
	w, err := b.newOutsideWorld(ctx, "")
	if err != nil {
		return err
	}
	bare, err := b.startBare(ctx)
	if err != nil {
		return err
	}
	earshot := &contender{client: w.client, pid: w.PID()}
	reports := take(stored, reportsOf(workload.NewStream(workload.API{}, 0, 1)))
	for _, c := range []*contender{bare, earshot} {
		got, err := c.client.send(ctx, reports)
		if err != nil {
			return err
		}
		for _, location := range got.locations {
			c.requests = append(c.requests, get(location))
		}
	}
	w.accepted = stored
	if err := errors.Join(w.drain(ctx), w.checkTriaged(ctx), b.settle(ctx, w.temporal)); err != nil {
		return err
	}
	if err := b.race(ctx, b.lasting(6*time.Second), bare, earshot); err != nil {
		return err
	}
	b.printRatio("Receipt polls", earshot.rate(), "bare Echo and pgx, keyed read", bare.rate(), 0.7)
	b.note("Polling a receipt: %s", earshot.used.each(len(earshot.took)))
	b.note("The bare read: %s", bare.used.each(len(bare.took)))
	return nil
}

func (b *bench) startBare(ctx context.Context) (*contender, error) {
	databaseURL, err := b.newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	address := rig.FreeAddress()
	server := rig.NewServer(b.bin, "")
	server.Path, server.Args, server.URL = b.baselineBin, []string{"-listen", address, "-database-url", databaseURL}, "http://"+address
	if err := b.start(&server.Process); err != nil {
		return nil, err
	}
	return &contender{pid: server.PID(), client: b.newClient(server.URL)}, nil
}

// race loads each contender for d in all, in turns.
func (b *bench) race(ctx context.Context, d time.Duration, contenders ...*contender) error {
	for range rounds {
		for _, c := range contenders {
			if err := errors.Join(b.settle(ctx, 0), b.turn(ctx, c, d/rounds)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) turn(ctx context.Context, c *contender, d time.Duration) error {
	warm, err := c.client.repeat(ctx, c.requests, d/10)
	if err != nil {
		return err
	}
	used, err := b.costOf(ctx, []int{c.pid}, 0, func() error {
		began := time.Now()
		got, err := c.client.repeat(ctx, c.requests, d)
		c.took, c.elapsed = append(c.took, got.took...), c.elapsed+time.Since(began)
		c.answered += len(warm.took) + len(got.took)
		return err
	})
	c.used.server, c.used.postgres, c.used.walBytes = c.used.server+used.server, c.used.postgres+used.postgres, c.used.walBytes+used.walBytes
	return err
}
