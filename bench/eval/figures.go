package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

const (
	orders       = 5
	agentDepth   = 3
	trackerDepth = 10
)

// figure is one row of the report. A target of 0 means that it has none.
type figure struct {
	data, measure string
	value, target float64
	baselines     string
}

func (f figure) missed() bool { return f.value < f.target }

// agentTargets are what a file of agents' reports must reach, with the baselines' precision, recall and rank.
type agentTargets struct {
	precision, recall, suggested float64
	baselines                    [3]string
}

// The baselines are those published with the data, and are not measured again here.
var (
	agentReportTargets = agentTargets{0.98, 0.92, 0.99, [3]string{
		"same title 1.00, same surface 0.23, TF-IDF at 0.25 0.98, at 0.20 0.93",
		"same title 0.003, same surface 0.70, TF-IDF at 0.25 0.79, at 0.20 0.90",
		"TF-IDF 0.99",
	}}
	trackers = []tracker{{"bugs-hadoop.jsonl.gz", 0.82, 0.89}, {"bugs-titanium-2011-2012.jsonl.gz", 0.65, 0.63}}
)

// baselineRounding is the most by which a baseline's true value can exceed its two published decimals.
const baselineRounding = 0.005

type tracker struct {
	file        string
	bm25, tfidf float64
}

// measureAgents gives the means over shuffled orders of a file of agents' reports.
func measureAgents(ctx context.Context, create newDatabase, path string, want agentTargets) ([]figure, error) {
	samples, err := readSamples(path)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	figures := []figure{
		{data: name, measure: "pairwise precision", target: want.precision, baselines: want.baselines[0]},
		{data: name, measure: "pairwise recall", target: want.recall, baselines: want.baselines[1]},
		{data: name, measure: "right problem in the first 3", target: want.suggested, baselines: want.baselines[2]},
	}
	for seed := range uint64(orders) {
		shuffled := slices.Clone(samples)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		t, err := stream(ctx, create, shuffled, agentDepth)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, value := range []float64{t.precision(), t.recall(), t.suggested()} {
			figures[i].value += value / orders
		}
	}
	return figures, nil
}

// measureTracker streams a tracker's bugs in time order.
func measureTracker(ctx context.Context, create newDatabase, dir string, tr tracker) (figure, error) {
	samples, err := readSamples(filepath.Join(dir, tr.file))
	if err != nil {
		return figure{}, err
	}
	t, err := stream(ctx, create, samples, trackerDepth)
	if err != nil {
		return figure{}, fmt.Errorf("%s: %w", tr.file, err)
	}
	return figure{
		data: tr.file,
		measure: fmt.Sprintf("recall at 10 (%d of %d, %d within 10 reports; %d problems for %d groups)",
			t.found, t.repeats, t.foundByReports, len(t.problems), len(t.groups)),
		value: t.suggested(), target: max(tr.bm25, tr.tfidf) + baselineRounding,
		baselines: fmt.Sprintf("BM25 %.2f, TF-IDF %.2f", tr.bm25, tr.tfidf),
	}, nil
}
