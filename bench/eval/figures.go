package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/dedupe/match"
)

const (
	// shortlistDepth is how many problems a language model is shown.
	shortlistDepth  = 8
	shortlistTarget = 0.98
	trackerDepth    = 10
	// baselineRounding is the most by which a baseline's true value can exceed its two published decimals.
	baselineRounding = 0.005
)

// figure is one row of the report. A target of 0 means that it has none.
type figure struct {
	data, measure string
	value, target float64
	baselines     string
}

func (f figure) missed() bool { return f.value < f.target }

// floor is the least precision and recall that a product must reach.
type floor struct{ precision, recall float64 }

var (
	ordinaryFloor = floor{0.95, 0.50}
	// floors holds the products that are easier or harder than the ordinary ones.
	floors = map[string]floor{"agent-reports": {0.95, 0.88}, "mailwren": {0.65, 0.10}}
	// trackers holds the baselines that were published with the data. They are not measured again here.
	trackers = map[string]struct{ bm25, tfidf float64 }{
		"bugs-hadoop": {0.82, 0.89}, "bugs-titanium-2011-2012": {0.65, 0.63},
	}
)

// evaluation says how to measure.
type evaluation struct {
	create newDatabase
	// orders is how many shuffled orders each product is streamed in.
	orders int
	// model is nil to measure words alone.
	model   *embedding.Model
	weights *match.Weights
}

func (e evaluation) measure(ctx context.Context, p product) ([]figure, error) {
	if _, ok := trackers[p.name]; ok {
		return e.measureTracker(ctx, p)
	}
	grouping, err := e.measureGrouping(ctx, p)
	if err != nil {
		return nil, err
	}
	byWords, err := e.measureWords(ctx, p)
	if err != nil {
		return nil, err
	}
	judged, err := e.measureJudges(ctx, p)
	return slices.Concat(grouping, byWords, judged, measureCritical(p)), err
}

// measureGrouping gives the means over shuffled orders of a product's reports.
func (e evaluation) measureGrouping(ctx context.Context, p product) ([]figure, error) {
	want, listed := floors[p.name]
	if !listed {
		want = ordinaryFloor
	}
	figures := []figure{
		{data: p.name, measure: "pairwise precision", target: want.precision},
		{data: p.name, measure: "pairwise recall", target: want.recall},
		{data: p.name, measure: "right problem in the first 8", target: shortlistTarget},
	}
	for seed := range e.orders {
		t, err := e.stream(ctx, p.shuffled(seed), nil)
		if err != nil {
			return nil, err
		}
		for i, value := range []float64{t.precision(), t.recall(), t.suggested(shortlistDepth)} {
			figures[i].value += value / float64(e.orders)
		}
	}
	return figures, nil
}

// measureWords is measureGrouping where the local model is missing. It has no targets.
func (e evaluation) measureWords(ctx context.Context, p product) ([]figure, error) {
	e.model = nil
	figures, err := e.measureGrouping(ctx, p)
	for i := range figures {
		figures[i].measure, figures[i].target = "by words alone: "+figures[i].measure, 0
	}
	return figures, err
}

func (p product) shuffled(seed int) []sample {
	samples := slices.Clone(p.samples)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(samples), func(i, j int) {
		samples[i], samples[j] = samples[j], samples[i]
	})
	return samples
}

// measureTracker streams a tracker's bugs in time order.
func (e evaluation) measureTracker(ctx context.Context, p product) ([]figure, error) {
	t, err := e.stream(ctx, p.samples, nil)
	if err != nil {
		return nil, err
	}
	found, baseline := t.found(trackerDepth), trackers[p.name]
	return []figure{{
		data: p.name,
		measure: fmt.Sprintf("recall at 10 (%d of %d, %d within 10 reports; %d problems for %d groups)",
			found.problems, len(t.ranks), found.reports, len(t.groupsIn), len(t.groups)),
		value: t.suggested(trackerDepth), target: max(baseline.bm25, baseline.tfidf) + baselineRounding,
		baselines: fmt.Sprintf("BM25 %.2f, TF-IDF %.2f", baseline.bm25, baseline.tfidf),
	}}, nil
}
