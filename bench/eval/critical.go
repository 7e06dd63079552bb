package main

import (
	"slices"

	"earshot/internal/domain"
	"earshot/internal/score"
)

// measureCritical compares the critical flag, with no model, with a product's labels. No label goes by the agent's own
// rating, so a report that is critical for that alone counts against precision.
func measureCritical(p product) []figure {
	if !slices.ContainsFunc(p.samples, func(s sample) bool { return s.critical }) {
		return nil
	}
	var labelled, flagged, right, unrated, unratedRight int
	for _, s := range p.samples {
		level, _ := score.Criticality(s.report, nil)
		isFlagged := level != domain.NotCritical
		if s.critical {
			labelled++
		}
		if isFlagged {
			flagged++
		}
		if s.critical && isFlagged {
			right++
		}
		if isFlagged && s.report.Severity != domain.SeverityCritical {
			unrated++
			if s.critical {
				unratedRight++
			}
		}
	}
	want := floor{0.95, 0.95}
	if p.name == "mailwren" {
		want = floor{0, 0.85}
	}
	return []figure{
		{data: p.name, measure: "critical flag: precision", value: ratio(right, flagged), target: want.precision},
		{data: p.name, measure: "critical flag: precision without `severity: critical`", value: ratio(unratedRight, unrated)},
		{data: p.name, measure: "critical flag: recall", value: ratio(right, labelled), target: want.recall},
	}
}
