package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// row is a line of the table. One with no target has no verdict.
type row struct {
	measure, figure, baseline, target string
	met                               bool
}

func (b *bench) printHead() {
	fmt.Printf("%d cores, %s/%s, %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Println("| Measure | Earshot | Baseline | Target | Met |\n|---|---|---|---|---|")
}

func (b *bench) print(r row) {
	verdict := ""
	if r.target != "" {
		verdict = map[bool]string{true: "yes", false: "**no**"}[r.met]
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", r.measure, r.figure, r.baseline, r.target, verdict)
}

// printRatio prints a rate that should be at least some multiple of another.
func (b *bench) printRatio(measure string, rate float64, baseline string, baseRate, least float64) {
	b.print(row{
		measure: measure, figure: fmt.Sprintf("%.0f/s (%.2f ×)", rate, rate/baseRate),
		baseline: fmt.Sprintf("%.0f/s, %s", baseRate, baseline), target: fmt.Sprintf("≥ %g ×", least), met: rate >= least*baseRate,
	})
}

const noTarget = 0

// printTime prints a time that should stay within a limit.
func (b *bench) printTime(measure string, took time.Duration, baseline string, limit time.Duration) {
	r := row{measure: measure, figure: ms(took), baseline: baseline, met: took <= limit}
	if limit != noTarget {
		r.target = "≤ " + ms(limit)
	}
	b.print(r)
}

// note keeps a line for after the table.
func (b *bench) note(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

func (b *bench) printNotes() {
	fmt.Println()
	for _, note := range b.notes {
		fmt.Println("-", note)
	}
}

func ms(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

// percentile is by nearest rank, so it is always a time that was measured.
func percentile(times []time.Duration, p float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(math.Ceil(p/100*float64(len(times))))-1]
}
