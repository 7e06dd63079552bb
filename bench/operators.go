package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	tries      = 20
	callWithin = 100 * time.Millisecond
	// moveWithin is the target for handing over or merging the largest problem.
	moveWithin = time.Second
)

// callGroup is the calls of one row of the table.
type callGroup struct {
	what   string
	calls  []string
	do     func(t target, call string) error
	tries  int
	within time.Duration
}

func (b *bench) operators(ctx context.Context) error {
	databaseURL, err := b.largeDatabase(ctx)
	if err != nil {
		return err
	}
	w, err := b.newOutsideWorld(ctx, databaseURL)
	if err != nil {
		return err
	}
	targets, err := w.chooseTargets(ctx)
	if err != nil {
		return err
	}
	browse, err := w.signIn()
	if err := errors.Join(err, b.settle(ctx, w.temporal)); err != nil {
		return err
	}
	callOps := w.httpCaller("/ops/v1")
	for _, group := range []callGroup{
		{"operator lists and searches", reads(), callOps, tries, callWithin},
		{"dashboard pages and forms", pages, browse, tries, callWithin},
		{"CLI calls", commandLines, w.callCLI, tries, callWithin},
		{"operators' MCP calls", operatorTools, w.toolCaller("/ops/mcp", w.Token), tries, callWithin},
		{"bulk commands on 500 problems", bulkCommands, callOps, 1, noTarget},
		{"agents' HTTP requests", agentRequests, w.httpCaller(""), tries, callWithin},
		{"agents' MCP calls", agentTools, w.toolCaller("/mcp", ""), tries, callWithin},
		{"operator commands", commands, callOps, tries, callWithin},
		{"commands on the largest problem", largestCommands, callOps, tries, callWithin},
		{"commands that rewrite a source", sourceCommands, callOps, 1, callWithin},
		{"hand-overs, merges and undos of the largest problem", largestMoves, callOps, 1, moveWithin},
	} {
		// What the calls before left for the worker to do is no part of these.
		err = errors.Join(err, w.drain(ctx), b.timeCalls(ctx, group, targets[:group.tries]))
	}
	return err
}

// timeCalls makes every call on every target, and prints the call whose p95 is worst.
func (b *bench) timeCalls(ctx context.Context, group callGroup, targets []target) error {
	times := map[string][]time.Duration{}
	for _, t := range targets {
		for _, call := range group.calls {
			began := time.Now()
			if err := cmp.Or(ctx.Err(), group.do(t, call)); err != nil {
				return fmt.Errorf("%.100s: %w", call, err)
			}
			times[call] = append(times[call], time.Since(began))
		}
	}
	p95 := func(call string) time.Duration { return percentile(times[call], 95) }
	slowest := slices.SortedFunc(slices.Values(group.calls), func(a, b string) int { return cmp.Compare(p95(b), p95(a)) })
	b.printTime(fmt.Sprintf("Slowest of %d %s at that size, p95", len(slowest), group.what), p95(slowest[0]), "", group.within)
	for i, call := range slowest {
		if i < 3 || p95(call) > group.within {
			b.note("`%.100s`: p95 %s, median %s", call, ms(p95(call)), ms(percentile(times[call], 50)))
		}
	}
	return nil
}
