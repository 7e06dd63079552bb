package main

import (
	"context"
	"errors"
	"time"

	"earshot/bench/workload"
	"earshot/internal/wait"
)

const (
	turnLength = 15 * time.Second
	// temporalAftermath is how long after a workflow Temporal looks at it once more.
	temporalAftermath = 10 * time.Second
)

// side is one of two worlds whose rates of triage are compared.
type side struct {
	what   string
	stream *workload.Stream
	world  *world
}

// takeTurns returns each side's mean rate. They take turns, since the machine's speed drifts.
func (b *bench) takeTurns(ctx context.Context, sides [2]side) (rates [2]float64, err error) {
	// Neither side always comes first.
	order := []int{0, 1, 1, 0, 0, 1}
	for _, i := range order {
		// What the other side's Temporal has put off must be done before this side is timed.
		if err := errors.Join(wait.For(ctx, temporalAftermath), b.settle(ctx, sides[1-i].world.temporal)); err != nil {
			return rates, err
		}
		rate, err := sides[i].world.triageRate(ctx, sides[i].what, reportFeed(sides[i].stream), b.lasting(turnLength))
		if err != nil {
			return rates, err
		}
		rates[i] += 2 * rate / float64(len(order))
	}
	return rates, nil
}
