package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"earshot/bench/seed"
	"earshot/bench/workload"
)

func (b *bench) oneSurface(ctx context.Context) error {
	plan := seed.Plan{API: workload.API{OneSurface: true}, Problems: 5000, Reports: 25_000}
	databaseURL, err := b.newDatabase(ctx)
	if err != nil {
		return err
	}
	if err := seed.Fill(ctx, databaseURL, plan); err != nil {
		return err
	}
	return b.triageAtSize(ctx, "Reports triaged with 5,000 problems on one surface", databaseURL, plan)
}

func (b *bench) largeTriage(ctx context.Context) error {
	databaseURL, err := b.largeDatabase(ctx)
	if err != nil {
		return err
	}
	plan := b.largePlan()
	return b.triageAtSize(ctx, fmt.Sprintf("Reports triaged with %d reports in %d problems", plan.Reports, plan.Problems), databaseURL, plan)
}

func (b *bench) largePlan() seed.Plan {
	return seed.Plan{Problems: b.reports / workload.NewOneIn, Reports: b.reports}
}

// largeDatabase fills the database the first time that it is wanted. It has its name only once it is whole.
func (b *bench) largeDatabase(ctx context.Context) (string, error) {
	name := fmt.Sprint("large", b.reports)
	var exists bool
	if err := b.admin.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&exists); err != nil {
		return "", fmt.Errorf("look for the large database: %w", err)
	}
	if exists {
		return b.databaseURL(name)
	}
	began := time.Now()
	draftURL, err := b.databaseURL("draft")
	run := func(sql string) {
		if err == nil {
			_, err = b.admin.Exec(ctx, sql)
		}
	}
	run("DROP DATABASE IF EXISTS draft")
	run("CREATE DATABASE draft")
	if err == nil {
		err = seed.Fill(ctx, draftURL, b.largePlan())
	}
	if run("ALTER DATABASE draft RENAME TO " + name); err != nil {
		return "", fmt.Errorf("make the large database: %w", err)
	}
	debug.FreeOSMemory()
	b.note("Seeding %d reports took %s", b.reports, time.Since(began).Round(time.Second))
	return b.databaseURL(name)
}

// triageAtSize compares a filled database with an empty one.
func (b *bench) triageAtSize(ctx context.Context, what, databaseURL string, plan seed.Plan) (err error) {
	sides := [2]side{
		{what: "Reports triaged on an empty database", stream: workload.NewStream(workload.API{}, 0, 1)},
		{what: what, stream: workload.NewStream(plan.API, plan.Problems, uint64(time.Now().Unix()))},
	}
	for i, database := range []string{"", databaseURL} {
		if sides[i].world, err = b.newOutsideWorld(ctx, database); err != nil {
			return err
		}
	}
	rates, err := b.takeTurns(ctx, sides)
	if err != nil {
		return err
	}
	b.printRatio(what, rates[1], "on an empty database", rates[0], 0.8)
	used, err := memoryOf(sides[1].world.PID())
	b.note("%s: peak memory %.0f MB", what, used.peak)
	return err
}
