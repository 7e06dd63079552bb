// Command chaos runs the built binary under seeded faults and load, and then checks from the outside that
// nothing was lost, doubled, stuck or leaked. bench/README.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"earshot/e2e/rig"
)

func main() {
	seed := flag.Uint64("seed", 1, "decides the traffic and the schedule of faults")
	only := flag.String("only", "outside,embedded,storm,duplicates", "the scenarios to run")
	reports := flag.Int("reports", 0, "replaces each scenario's number of reports")
	faults := flag.Int("faults", 0, "replaces the number of faults, in the scenarios that have any")
	stall := flag.Duration("stall", longStall, "how long each kind of freeze or partition lasts the first time")
	flag.Parse()

	var chosen []scenario
	all := []scenario{outside(10_000, 50), embedded(2000, 20), storm(2000), duplicates(12_000)}
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.IndexFunc(all, func(s scenario) bool { return s.name == name })
		if i < 0 {
			fmt.Fprintf(os.Stderr, "chaos: there is no scenario %q\n", name)
			os.Exit(2)
		}
		s := all[i]
		s.seed, s.firstStall = *seed, *stall
		if *reports > 0 {
			s.reports = *reports
		}
		if *faults > 0 && s.faults > 0 {
			s.faults = *faults
		}
		chosen = append(chosen, s)
	}
	if err := runAll(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func runAll(scenarios []scenario) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	bin, err := rig.Build()
	if err != nil {
		return err
	}
	var failures []error
	for _, s := range scenarios {
		v, err := s.run(ctx, bin, os.Stderr)
		// A run can be checked and then fail to shut down. Its verdict is still worth having.
		if v != nil {
			fmt.Printf("\n%s, seed %d\n%s", s.name, s.seed, v)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if len(v.findings) > 0 {
			failures = append(failures, fmt.Errorf("%s broke a promise", s.name))
		}
	}
	return errors.Join(failures...)
}
