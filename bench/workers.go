package main

import (
	"context"
	"fmt"

	"earshot/bench/workload"
)

// twoWorkers compares two worker processes with one. Each side has an API process, a database and a Temporal of its own.
func (b *bench) twoWorkers(ctx context.Context) error {
	sides := [2]side{{what: "Reports triaged by one worker"}, {what: "Reports triaged by two workers"}}
	for i := range sides {
		temporal, err := b.startTemporal(ctx)
		if err != nil {
			return err
		}
		if sides[i].world, err = b.newWorld(ctx, setup{apiOnly: true, workers: i + 1, temporal: temporal}); err != nil {
			return err
		}
		sides[i].stream = workload.NewStream(workload.API{}, 0, 1)
	}
	rates, err := b.takeTurns(ctx, sides)
	if err != nil {
		return err
	}
	b.print(row{
		measure: sides[1].what, figure: fmt.Sprintf("%.0f/s (%.2f ×)", rates[1], rates[1]/rates[0]),
		baseline: fmt.Sprintf("%.0f/s, one worker", rates[0]),
	})
	return nil
}
