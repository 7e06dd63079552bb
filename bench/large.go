package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"earshot/bench/seed"
	"earshot/bench/workload"
)

const scaleLoad = 20 * time.Second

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

// triageAtSize compares a filled database with an empty one, one straight after the other.
func (b *bench) triageAtSize(ctx context.Context, what, databaseURL string, plan seed.Plan) error {
	empty, err := b.rateOn(ctx, "Reports triaged on an empty database", "", workload.NewStream(workload.API{}, 0, 1))
	if err != nil {
		return err
	}
	rate, err := b.rateOn(ctx, what, databaseURL, workload.NewStream(plan.API, plan.Problems, uint64(time.Now().Unix())))
	if err == nil {
		b.printRatio(what, rate, "on an empty database", empty, 0.8)
	}
	return err
}

func (b *bench) rateOn(ctx context.Context, what, databaseURL string, stream *workload.Stream) (rate float64, err error) {
	defer func(others int) { err = errors.Join(err, b.unwind(others)) }(len(b.cleanUps))
	w, err := b.newOutsideWorld(ctx, databaseURL)
	if err != nil {
		return 0, err
	}
	if rate, err = w.triageRate(ctx, what, reportFeed(stream), b.lasting(scaleLoad)); err != nil {
		return 0, err
	}
	used, err := memoryOf(w.PID())
	b.notes[len(b.notes)-1] += fmt.Sprintf("; peak memory %.0f MB", used.peak)
	return rate, err
}
