package match

import (
	"cmp"
	"math"
	"slices"
)

// Exemplar is a submission that later ones are compared with.
type Exemplar struct {
	// ID grows with time.
	ID int64
	// Family names the exemplars that are compared as one. A problem has one family, and one more for each merge or
	// move that an operator made, so that each attracts what it did before.
	Family      int64
	ProblemID   string
	Fingerprint string
	Profile     *Profile
	// Pinned is set when an operator put it in its problem.
	Pinned bool
	// Observation is set when it was made of one, and not of a report.
	Observation bool
	// Workspace is the one whose submissions may join the problem. It is empty if any may.
	Workspace string
	// Closed is set when the problem is resolved or snoozed. Joining would silence or reopen, so it takes a sure match.
	Closed bool

	meaning *meaning
	// slot is its place in the corpus, and length that of its terms.
	slot   int32
	length float32
}

func (e *Exemplar) admits(workspace string) bool {
	return e.Workspace == "" || e.Workspace == workspace
}

func byID(a, b *Exemplar) int { return cmp.Compare(a.ID, b.ID) }

// Corpus holds the exemplars of one API. Its answers depend only on which those are, and never on how it came by them.
// Any number of readers may use it at once, but Put and Remove must be alone.
type Corpus struct {
	weights *Weights
	// slots has nil where an exemplar was removed, and vacant lists those places.
	slots  []*Exemplar
	vacant []int32
	// signs repeats those of each slot's meaning, side by side, where they are ten times quicker to scan.
	signs []signs

	byID          map[int64]*Exemplar
	byProblem     map[string][]*Exemplar
	byFingerprint map[string][]*Exemplar
	byTerm        map[uint32][]posting

	// meaningSum adds up the meanings of the exemplars that have one, and embedded counts those.
	meaningSum [Dimensions]int64
	embedded   int
}

// posting says that an exemplar has a term.
type posting struct {
	slot  int32
	worth float32
}

// NewCorpus returns an empty corpus.
func NewCorpus(weights *Weights) *Corpus {
	return &Corpus{
		weights: weights, byID: map[int64]*Exemplar{}, byProblem: map[string][]*Exemplar{},
		byFingerprint: map[string][]*Exemplar{}, byTerm: map[uint32][]posting{},
	}
}

// Prepare returns an exemplar that is ready to be compared. The embedding may be nil.
func (c *Corpus) Prepare(e Exemplar, embedding []byte) *Exemplar {
	e.meaning = c.weights.Projection.apply(embedding)
	mass := 1.0
	for _, t := range e.Profile.terms {
		mass += t.worth() * t.worth()
	}
	e.length = float32(math.Sqrt(mass))
	return &e
}

// Put adds a prepared exemplar, in place of any with its id.
func (c *Corpus) Put(e *Exemplar) {
	c.Remove(e.ID)
	if last := len(c.vacant) - 1; last >= 0 {
		e.slot, c.vacant = c.vacant[last], c.vacant[:last]
	} else {
		e.slot, c.slots = int32(len(c.slots)), append(c.slots, nil)
		c.signs = append(c.signs, signs{})
	}
	if e.meaning != nil {
		c.signs[e.slot] = e.meaning.signs
	}
	c.slots[e.slot], c.byID[e.ID] = e, e
	c.byProblem[e.ProblemID] = append(c.byProblem[e.ProblemID], e)
	slices.SortFunc(c.byProblem[e.ProblemID], byID)
	c.byFingerprint[e.Fingerprint] = append(c.byFingerprint[e.Fingerprint], e)
	for _, t := range e.Profile.searchTerms() {
		c.byTerm[t.hash] = append(c.byTerm[t.hash], posting{e.slot, float32(t.worth())})
	}
	c.countMeaning(e, 1)
}

// Remove leaves no trace of an exemplar.
func (c *Corpus) Remove(id int64) {
	e := c.byID[id]
	if e == nil {
		return
	}
	delete(c.byID, id)
	c.slots[e.slot], c.vacant = nil, append(c.vacant, e.slot)
	unlist(c.byProblem, e.ProblemID, e)
	unlist(c.byFingerprint, e.Fingerprint, e)
	for _, t := range e.Profile.searchTerms() {
		unlist(c.byTerm, t.hash, posting{e.slot, float32(t.worth())})
	}
	c.countMeaning(e, -1)
}

func unlist[K, V comparable](lists map[K][]V, key K, value V) {
	// What changes is mostly new, and so near the end.
	at := len(lists[key]) - 1
	for lists[key][at] != value {
		at--
	}
	if lists[key] = slices.Delete(lists[key], at, at+1); len(lists[key]) == 0 {
		delete(lists, key)
	}
}

func (c *Corpus) countMeaning(e *Exemplar, times int) {
	if e.meaning == nil {
		return
	}
	c.embedded += times
	for i, value := range e.meaning.values {
		c.meaningSum[i] += int64(times) * int64(value)
	}
}

// searchTerms are the terms that lead to a profile: its words, its operation, and its status on that operation.
func (p *Profile) searchTerms() []term {
	key := p.operation.key()
	return append(slices.Clip(p.terms),
		term{hash: key, kind: kindWord, weight: 2 * weightScale},
		term{hash: combine(key, p.status()), kind: kindWord, weight: weightScale})
}

// pseudocount pads a small corpus, so that what its first few have in common does not pass for common.
const pseudocount = 10

// rarity is a term's inverse frequency, from 1 for a term that no exemplar has down towards 0.
func (c *Corpus) rarity(sum uint32) float64 {
	const least = 0.05
	return max(least, 1-math.Log(float64(len(c.byTerm[sum])+1))/math.Log(float64(len(c.byID)+pseudocount)))
}

// centre is the API's mean meaning. Seen from there, its subject matter stops counting as likeness.
func (c *Corpus) centre() *Vector {
	centre := new(Vector)
	for i, sum := range c.meaningSum {
		centre[i] = float32(sum) / float32(c.embedded+pseudocount)
	}
	return centre
}
