// Package fit makes the matcher's weights from labelled reports. The same reports always give the same weights.
package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"earshot/internal/dedupe/match"
)

const (
	// orders is how many shuffled orders of each product give examples.
	orders = 3
	// splitChance is how often a report starts a second problem of its fault, as some do in service.
	splitChance = 0.15
	// The log odds from which a report joins. They were chosen by the figures of `make eval`.
	readJoin   = 1.7
	unreadJoin = 2.0
	// surePrecision is how often a sure match is right, on products that its weights were not fitted to.
	surePrecision = 0.99
)

// Report is a described and embedded report, with its label.
type Report struct {
	Fault string
	Doc   *match.Doc
}

// Product is the reports about one API.
type Product []Report

// Weights fits the projection and both scorers. No match is sure under them, apart from the same text.
func Weights(products []Product) *match.Weights {
	w := &match.Weights{Projection: projection(products)}
	var read, unread []example
	for _, p := range products {
		for seed := range orders {
			read = append(read, slices.Concat(p.examples(w, seed, true)...)...)
			unread = append(unread, slices.Concat(p.examples(w, seed, false)...)...)
		}
	}
	read = slices.DeleteFunc(read, func(e example) bool { return !e.Embedded })
	w.WithEmbedding = match.Scorer{Weights: regress(read), Join: readJoin, Sure: math.MaxFloat64}
	w.WordsOnly = match.Scorer{Weights: regress(unread), Join: unreadJoin, Sure: math.MaxFloat64}
	return w
}

// Calibrated is Weights, with the odds from which a match is sure. It finds those by leaving out each product in turn.
func Calibrated(products []Product) *match.Weights {
	var read, unread []decision
	for i, p := range products {
		others := Weights(slices.Delete(slices.Clone(products), i, i+1))
		read = append(read, p.decisions(others, true)...)
		unread = append(unread, p.decisions(others, false)...)
	}
	w := Weights(products)
	w.WithEmbedding.Sure, w.WordsOnly.Sure = sureFrom(read), sureFrom(unread)
	return w
}

// example is a comparison, and whether both sides are one fault.
type example struct {
	*match.Comparison
	same bool
}

// examples files the reports by their labels, and returns how each compared with the problems before it, best first.
func (p Product) examples(w *match.Weights, seed int, embedded bool) (perReport [][]example) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	corpus, faults := match.NewCorpus(w), map[string]string{}
	for id, place := range random.Perm(len(p)) {
		report, doc := p[place], *p[place].Doc
		if !embedded {
			doc.Embedding = nil
		}
		var examples []example
		for _, c := range corpus.Compare(&doc, match.Scope{}) {
			examples = append(examples, example{c, faults[c.ProblemID] == report.Fault})
		}
		perReport = append(perReport, examples)

		problem := report.Fault + " " + strconv.FormatBool(random.Float64() < splitChance)
		faults[problem] = report.Fault
		if _, novel := match.NearestFamily(&doc, corpus.Exemplars(problem, match.Scope{})); novel {
			corpus.Put(corpus.Prepare(match.Exemplar{ID: int64(id), ProblemID: problem, Profile: doc.Profile}, doc.Embedding))
		}
	}
	return perReport
}

// decision is a report's best comparison.
type decision struct {
	odds  float64
	right bool
}

func (p Product) decisions(w *match.Weights, embedded bool) (decisions []decision) {
	for seed := range orders {
		for _, examples := range p.examples(w, seed, embedded) {
			if len(examples) > 0 && examples[0].Embedded == embedded {
				decisions = append(decisions, decision{examples[0].Odds, examples[0].same})
			}
		}
	}
	return decisions
}

// sureFrom returns the lowest odds from which the decisions have the precision of a sure match.
func sureFrom(decisions []decision) float64 {
	slices.SortFunc(decisions, func(a, b decision) int { return cmp.Compare(b.odds, a.odds) })
	from, right := math.MaxFloat64, 0.0
	for i, d := range decisions {
		if d.right {
			right++
		}
		if right/float64(i+1) >= surePrecision {
			from = round(d.odds)
		}
	}
	return from
}

func round(value float64) float64 { return math.Round(value*1000) / 1000 }
