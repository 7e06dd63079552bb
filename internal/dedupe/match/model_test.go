package match

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fittingOrders uint64 = 8
	// mergeOdds is the log of the odds from which a submission is merged.
	mergeOdds = 1.3
	// shrinkage holds each weight towards 0.
	shrinkage = 0.3
)

// example is one comparison, and whether it was between accounts of one fault.
type example struct {
	found signs
	same  bool
}

// examples files a product's reports by their labels, and notes the comparisons that the weights would have decided.
func (p product) examples() (examples []example) {
	for seed := range fittingOrders {
		w := workspace{corpus: NewCorpus()}
		for _, r := range p.shuffled(seed) {
			home := slices.IndexFunc(w.faults, func(faults []string) bool { return faults[0] == r.fault })
			isHome := func(f Family) bool { return f.Family == int64(home) }
			note := func(families []Family) {
				for _, f := range w.corpus.query(r.doc.Profile).compare(r.doc.Profile, families) {
					if f.open() && f.caution == 0 {
						examples = append(examples, example{f.found, isHome(*f.Family)})
					}
				}
			}
			families := w.candidates(r.doc)
			note(families)
			// Most reports here repeat a fault. Each is also shown as if new, or the nearest problem would seem a safe bet.
			if home >= 0 {
				note(slices.DeleteFunc(families, isHome))
			}
			w.file(r, home)
		}
	}
	return examples
}

// regress fits a logistic model by Newton's method, and restates it as a likeness and a need.
func regress(examples []example) signs {
	var odds signs
	for range 12 {
		// Each row holds the curvature, and then the slope.
		var system [signCount][signCount + 1]float64
		for s := range signCount {
			if s != signAlways {
				system[s][s], system[s][signCount] = shrinkage, -shrinkage*odds[s]
			}
		}
		for _, e := range examples {
			chance := 1 / (1 + math.Exp(-odds.sum(&e.found, 0, signCount)))
			for s, strength := range e.found {
				system[s][signCount] += (one(e.same) - chance) * strength
				for other := 0; strength != 0 && other < len(e.found); other++ {
					system[s][other] += chance * (1 - chance) * strength * e.found[other]
				}
			}
		}
		for s, step := range solve(system) {
			odds[s] += step
		}
	}
	odds[signAlways] -= mergeOdds
	scale := odds[signCosine] + odds[signMineCovered] + odds[signTheirsCovered]
	for s := range signCount {
		odds[s] = math.Round(1000*odds[s]/scale) / 1000
		if s >= signAlways {
			odds[s] = -odds[s]
		}
	}
	return odds
}

func solve(system [signCount][signCount + 1]float64) (solution signs) {
	for pivot := range system {
		for row := range system {
			factor := one(row != pivot) * system[row][pivot] / system[pivot][pivot]
			for column, value := range system[pivot] {
				system[row][column] -= factor * value
			}
		}
	}
	for s := range solution {
		solution[s] = system[s][signCount] / system[s][s]
	}
	return solution
}

func TestWeightsAreFitted(t *testing.T) {
	t.Parallel()
	var examples []example
	for _, p := range readProducts(t) {
		examples = append(examples, p.examples()...)
	}
	want := regress(examples)
	require.InDeltaSlice(t, want[:], fitted[:], 0.002, "set fitted to %v", want)
}

func TestWeightsCarryOverToAProductLeftOut(t *testing.T) {
	t.Parallel()
	products := readProducts(t)
	examples := make([][]example, len(products))
	for i, p := range products {
		examples[i] = p.examples()
	}
	var meanPrecision, meanRecall float64
	for i, p := range products {
		weights := regress(slices.Concat(slices.Concat(examples[:i]...), slices.Concat(examples[i+1:]...)))
		precision, recall := p.measure(&weights, 5)
		t.Logf("%s: precision %.3f, recall %.3f", p.name, precision, recall)
		meanPrecision, meanRecall = meanPrecision+precision/float64(len(products)), meanRecall+recall/float64(len(products))
	}
	assert.Greater(t, meanPrecision, 0.96)
	assert.Greater(t, meanRecall, 0.65)
}
