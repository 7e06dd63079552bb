package match

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/intake/protocol"
)

// labelled is a report and the fault that it describes.
type labelled struct {
	fault string
	doc   *Doc
}

type product struct {
	name    string
	reports []labelled
}

func readProducts(t *testing.T) (products []product) {
	paths, err := filepath.Glob("../../../bench/eval/testdata/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		p := product{name: filepath.Base(path)}
		for line := range strings.Lines(string(data)) {
			var row struct {
				Group  string
				Report json.RawMessage
			}
			require.NoError(t, json.Unmarshal([]byte(line), &row))
			sub, err := protocol.ParseFeedback(row.Report)
			require.NoError(t, err)
			p.reports = append(p.reports, labelled{row.Group, Describe(sub, nil, nil)})
		}
		products = append(products, p)
	}
	return products
}

func (p product) shuffled(seed uint64) []labelled {
	reports := slices.Clone(p.reports)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
	return reports
}

// workspace holds problems in memory. Each is named by its place.
type workspace struct {
	corpus   *Corpus
	profiles [][]*Profile
	faults   [][]string
}

func (w *workspace) candidates(doc *Doc) (families []Family) {
	for _, c := range w.corpus.Candidates(doc, 16) {
		families = append(families, Family{Candidate: c, ProblemID: strconv.Itoa(int(c.Family)), Profiles: w.profiles[c.Family]})
	}
	return families
}

// file adds a report to a problem, or to a new one if that is -1.
func (w *workspace) file(r labelled, problem int) {
	if problem < 0 {
		problem, w.profiles, w.faults = len(w.faults), append(w.profiles, nil), append(w.faults, nil)
	}
	w.profiles[problem], w.faults[problem] = append(w.profiles[problem], r.doc.Profile), append(w.faults[problem], r.fault)
	w.corpus.Add(int64(problem), r.doc.Profile)
}

// measure gives the pairwise precision and recall of the weights, as means over shuffled orders.
func (p product) measure(weights *signs, orders uint64) (precision, recall float64) {
	for seed := range orders {
		w, seen := workspace{corpus: NewCorpus()}, map[string]float64{}
		var merged, alike, right float64
		for _, r := range p.shuffled(seed) {
			problem := -1
			if joined, err := strconv.Atoi(weights.judge(w.corpus, r.doc, w.candidates(r.doc)).ProblemID); err == nil {
				problem = joined
				for _, fault := range w.faults[problem] {
					merged, right = merged+1, right+one(fault == r.fault)
				}
			}
			alike += seen[r.fault]
			seen[r.fault]++
			w.file(r, problem)
		}
		precision, recall = precision+right/merged/float64(orders), recall+right/alike/float64(orders)
	}
	return precision, recall
}
