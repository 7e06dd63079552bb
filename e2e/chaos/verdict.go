package main

import (
	"fmt"
	"slices"
	"strings"
)

// promise is one of the things that a run must show.
type promise string

const (
	exactlyOnce  promise = "Every acknowledged report and command took effect once, and counts are exact"
	oneOfEach    promise = "Every problem that should has one open issue, and one thread or a place in a digest"
	pagedAndTold promise = "Every problem that should has one open page, and the webhook has all its events in order"
	nothingStuck promise = "No workflow is stuck"
	withinLimits promise = "No rate limit or write budget was broken"
	noLeak       promise = "No planted secret is in Postgres, Temporal, the logs or any destination"
)

var promises = []promise{exactlyOnce, oneOfEach, pagedAndTold, nothingStuck, withinLimits, noLeak}

type finding struct {
	promise promise
	text    string
}

type findings []finding

func (f *findings) add(p promise, format string, args ...any) {
	*f = append(*f, finding{p, fmt.Sprintf(format, args...)})
}

func (f findings) against(p promise) findings {
	return slices.DeleteFunc(slices.Clone(f), func(one finding) bool { return one.promise != p })
}

// verdict is what a run did, and what it found wrong.
type verdict struct {
	figures  []string
	findings findings
	// refusals counts the answers of 503.
	refusals int
}

func (v *verdict) note(format string, args ...any) {
	v.figures = append(v.figures, fmt.Sprintf(format, args...))
}

func (v *verdict) String() string {
	const shown = 8
	var text strings.Builder
	for _, figure := range v.figures {
		fmt.Fprintf(&text, "       %s\n", figure)
	}
	for _, p := range promises {
		broken := v.findings.against(p)
		if len(broken) == 0 {
			fmt.Fprintf(&text, "  ok   %s\n", p)
			continue
		}
		fmt.Fprintf(&text, "  FAIL %s (%d findings)\n", p, len(broken))
		for _, f := range broken[:min(len(broken), shown)] {
			fmt.Fprintf(&text, "         %s\n", strings.TrimSpace(f.text))
		}
	}
	return text.String()
}
