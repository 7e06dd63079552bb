package match

import (
	"math"
	"slices"
)

var kindWeight = [...]float64{
	kindValue: 0.9, kindPhrase: 1, kindComplaint: 0.35, kindPlain: 0.4, kindCommon: 0.8, kindWord: 1, kindName: 0.8, kindField: 1.2, kindCode: 0.7,
}

const (
	givenWeight = 0.15
	vagueWeight = 0.4
)

// prior is what a term of this sort is worth before its frequency is known.
func (t term) prior() float64 {
	prior := kindWeight[t.kind]
	if t.given {
		prior *= givenWeight
	}
	if t.vague {
		prior *= vagueWeight
	}
	return prior
}

func (t term) worth() float64 { return t.prior() * float64(t.weight) / weightScale }

// optional terms count only when shared.
func (k kind) optional() bool { return k <= kindPhrase }

// telling terms say something about the fault that its operation and status do not.
func (t term) telling() bool { return t.kind > kindPlain && !t.given && !t.vague }

// find returns the term with that hash, or the zero term.
func (p *Profile) find(sum uint32) term {
	// This is the matcher's innermost loop, so it does without the call that slices.BinarySearchFunc makes at each step.
	low, high := 0, len(p.terms)
	for low < high {
		if middle := (low + high) / 2; p.terms[middle].hash < sum {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(p.terms) && p.terms[low].hash == sum {
		return p.terms[low]
	}
	return term{}
}

func (p *Profile) has(sum uint32) bool { return p.find(sum).kind != kindNone }

// substance counts the telling terms. A profile with none says only that something failed.
func (p *Profile) substance() int { return countTerms(p.terms, term.telling) }

func countTerms(terms []term, counts func(term) bool) int {
	count := 0
	for _, t := range terms {
		if counts(t) {
			count++
		}
	}
	return count
}

type component struct {
	hash   uint32
	kind   kind
	weight float64
}

// vector is ordered by hash.
type vector []component

// mixer adds up profiles. It keeps its two vectors, so each result lasts until the next.
type mixer struct{ sum, spare vector }

// centroid adds up profiles, each scaled to one length.
func (m *mixer) centroid(profiles ...*Profile) vector {
	m.sum = m.sum[:0]
	for _, p := range profiles {
		length := 0.0
		for _, t := range p.terms {
			if !t.kind.optional() {
				length += t.worth() * t.worth()
			}
		}
		scale := 1 / math.Sqrt(max(length, kindWeight[kindComplaint]))
		m.sum, m.spare = appendSum(m.spare[:0], m.sum, p.terms, scale), m.sum
	}
	return m.sum
}

// appendSum appends a vector plus some scaled terms.
func appendSum(sum, v vector, terms []term, scale float64) vector {
	sum = slices.Grow(sum, len(v)+len(terms))
	for _, t := range terms {
		for len(v) > 0 && v[0].hash < t.hash {
			sum, v = append(sum, v[0]), v[1:]
		}
		next := component{t.hash, t.kind, t.worth() * scale}
		if len(v) > 0 && v[0].hash == t.hash {
			next.kind, next.weight, v = max(next.kind, v[0].kind), next.weight+v[0].weight, v[1:]
		}
		sum = append(sum, next)
	}
	return append(sum, v...)
}

// leastDistinction keeps the words that many problems use from counting for nothing beside one stray rare word.
const leastDistinction = 0.08

// distinction is how much a term counts in a comparison, by its rarity.
func (c *Corpus) distinction(sum uint32) float64 {
	rarity := c.rarity(sum)
	return max(leastDistinction, rarity*rarity)
}

// query is a submission's vector with the distinction of each term, which is looked up once for all its comparisons.
type query struct {
	corpus      *Corpus
	terms       vector
	distinction []float64
	mixer       *mixer
}

func (c *Corpus) query(p *Profile) query {
	q := query{corpus: c, terms: new(mixer).centroid(p), mixer: new(mixer), distinction: make([]float64, len(p.terms))}
	for i, t := range p.terms {
		q.distinction[i] = c.distinction(t.hash)
	}
	return q
}

// overlap is what a submission has in common with some profiles, each term weighed by its distinction.
type overlap struct {
	cosine float64
	// mine is the share of the submission that they mention too, and theirs the reverse. Unlike the cosine,
	// one of these is high when a short account lies within a long one.
	mine, theirs float64
	// values counts the numbers and ids that they share.
	values float64
}

// side sums one vector's squared weights: of all its terms that count, and of the words among them that are shared.
type side struct{ length, words, sharedWords float64 }

func (s *side) add(x component, distinction float64, shared bool) {
	mass := distinction * x.weight * x.weight
	s.length += mass
	if !x.kind.optional() {
		s.words += mass
		if shared {
			s.sharedWords += mass
		}
	}
}

// slightMass keeps a text made only of the commonest words from seeming well covered.
const slightMass = 0.01

func (s *side) covered() float64 { return s.sharedWords / (s.words + slightMass) }

func (q query) overlap(profiles ...*Profile) overlap {
	var mine, theirs side
	var dot, values float64
	a, distinction, b := q.terms, q.distinction, q.mixer.centroid(profiles...)
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].hash < b[0].hash:
			if !a[0].kind.optional() {
				mine.add(a[0], distinction[0], false)
			}
			a, distinction = a[1:], distinction[1:]
		case len(a) == 0 || b[0].hash < a[0].hash:
			if !b[0].kind.optional() {
				theirs.add(b[0], q.corpus.distinction(b[0].hash), false)
			}
			b = b[1:]
		default:
			mine.add(a[0], distinction[0], true)
			theirs.add(b[0], distinction[0], true)
			dot += distinction[0] * a[0].weight * b[0].weight
			if a[0].kind == kindValue {
				values += distinction[0]
			}
			a, distinction, b = a[1:], distinction[1:], b[1:]
		}
	}
	if dot == 0 {
		return overlap{}
	}
	return overlap{dot / math.Sqrt(mine.length*theirs.length), mine.covered(), theirs.covered(), values}
}

// nearest is the cosine to the profile that the submission is most like.
func (q query) nearest(profiles []*Profile) float64 {
	best := 0.0
	for _, p := range profiles {
		best = max(best, q.overlap(p).cosine)
	}
	return best
}
