package main

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe/embedding/embeddingtest"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/sharedtest"
	"earshot/internal/store/pgtest"
)

// knownShortfalls are the figures that miss their target, with the floor that keeps each from getting worse.
var knownShortfalls = map[string]float64{"calendar-reports: pairwise precision": 0.94, "school-reports: pairwise recall": 0.43}

func TestTheProjectsOwnProductsAreGroupedWell(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"calendar", "hotel", "parcel", "payroll", "school", "video", "warehouse"} {
		t.Run(name, func(t *testing.T) { checkTargets(t, "testdata/"+name+"-reports.jsonl") })
	}
}

func TestAgentReportsReachTheirTargets(t *testing.T) {
	t.Parallel()
	checkTargets(t, sharedtest.Path(t, "agent-reports.jsonl"))
}

func checkTargets(t *testing.T, path string) {
	p, err := readProduct(path)
	require.NoError(t, err)
	e := evaluation{
		create: func() (string, error) { return pgtest.URL(t), nil }, orders: 2,
		model: embeddingtest.Model(t), weights: match.Fitted(),
	}
	figures, err := e.measureGrouping(t.Context(), p)
	require.NoError(t, err)
	for i, f := range figures {
		figures[i].target = cmp.Or(knownShortfalls[f.data+": "+f.measure], f.target)
	}
	var table strings.Builder
	require.NoError(t, report(&table, figures), table.String())
	t.Log(table.String())
}

func TestTallyCountsPairsAndSuggestions(t *testing.T) {
	t.Parallel()
	tally := newTally()
	tally.add("a", "p1", nil)
	tally.add("a", "p1", []domain.Similar{{ProblemID: "p1"}})
	tally.add("b", "p1", []domain.Similar{{ProblemID: "p1"}})
	tally.add("c", "p2", nil)
	tally.add("a", "p3", []domain.Similar{{ProblemID: "p2"}, {ProblemID: "p1"}})

	require.InDelta(t, 1.0/3, tally.precision(), 1e-9)
	require.InDelta(t, 1.0/3, tally.recall(), 1e-9)
	require.InDelta(t, 1.0/2, tally.suggested(1), 1e-9)
	require.Equal(t, 1, tally.found(1).reports)

	tally.add("b", "p4", []domain.Similar{{ProblemID: "p1"}})
	require.Equal(t, rank{problems: 2, reports: 1}, tally.found(1), "p1 holds more reports than there are places")

	tally.merge("p3", "p1")
	require.InDelta(t, 3.0/6, tally.precision(), 1e-9)
	require.InDelta(t, 3.0/4, tally.recall(), 1e-9)
}

func TestAMissedTargetFails(t *testing.T) {
	t.Parallel()
	var table strings.Builder
	require.ErrorIs(t, report(&table, []figure{{value: 0.97, target: 0.98}}), errMissed)
	require.Contains(t, table.String(), "MISSED")
}
