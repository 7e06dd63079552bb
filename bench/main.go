// Command bench drives the built binary over loopback, and prints each figure beside its baseline and its
// target as a Markdown table. It fails if work goes missing, but not if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

var sections = map[string]func(*bench, context.Context) error{
	"accept": (*bench).accept, "triage": (*bench).triage, "alert": (*bench).alert, "receipts": (*bench).receipts,
	"restart": (*bench).restart, "surface": (*bench).oneSurface, "large": (*bench).largeTriage, "operators": (*bench).operators,
	"optional": (*bench).optionalParts, "gateway": (*bench).gateway, "spans": (*bench).spans, "workers": (*bench).twoWorkers, "disk": (*bench).disk,
	"memory": (*bench).memoryEmbedded, "memory-outside": (*bench).memoryOutside,
}

// usual leaves out the two memory loads, which take ten minutes each.
const usual = "accept,triage,alert,receipts,restart,optional,gateway,spans,workers,disk,surface,large,operators"

type options struct {
	only     string
	duration time.Duration
	reports  int
	dir      string
}

func main() {
	var o options
	flag.StringVar(&o.only, "only", usual, "the sections to run, of "+strings.Join(slices.Sorted(maps.Keys(sections)), ", "))
	flag.DurationVar(&o.duration, "for", 0, "how long each load lasts, in place of its own length")
	flag.IntVar(&o.reports, "reports", 1_000_000, "how many reports the large database holds, and the most that disk sends")
	flag.StringVar(&o.dir, "keep", "", "keep Postgres in this directory, and use the large database that is already there")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	names := strings.FieldsFunc(strings.ToLower(o.only), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if sections[name] == nil {
			return fmt.Errorf("there is no section %q: see -help", name)
		}
	}
	b := &bench{options: o}
	defer func() { err = errors.Join(err, b.unwind(0)) }()
	if err := b.setUp(ctx); err != nil {
		return err
	}
	b.printHead()
	defer b.printNotes()
	var failures []error
	for _, name := range names {
		shared := len(b.cleanUps)
		if err := errors.Join(sections[name](b, ctx), b.unwind(shared)); err != nil {
			b.print(row{measure: "Section " + name, figure: "failed"})
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}
