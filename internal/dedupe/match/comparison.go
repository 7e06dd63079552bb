package match

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxCompared is how many families are scored, of those that the search finds.
	maxCompared = 24
	// fewCompared is for observations, which are many and show nobody a list of suggestions.
	fewCompared = 6
	// maxMembers is how many of a family's exemplars are compared, oldest first.
	maxMembers = 12
	// foreignPenalty takes back the everyday words that two reports share for being in one language other than
	// English. The labelled reports have too few such pairs to fit it.
	foreignPenalty = 3
)

// Scope says which exemplars a search sees.
type Scope struct {
	// Workspace is the one that handles the submission.
	Workspace string
	// Pending holds the prepared exemplars of earlier submissions in the same transaction.
	Pending []*Exemplar

	// quick compares few families.
	quick bool
}

// Comparison is how a submission, or a family, stands to one family.
type Comparison struct {
	ProblemID string
	Features  Features
	// Embedded is set when the local model has read both sides.
	Embedded bool
	// Odds is the log odds that both are one fault.
	Odds float64

	family   *group
	likeness likeness
	scorer   *Scorer
}

// margin is by how much the odds pass what it takes to join.
func (m *Comparison) margin() float64 { return m.Odds - m.scorer.Join }

// passesAlone reports whether the odds would be enough, were there no nearer family.
func (m *Comparison) passesAlone() bool {
	return m.margin() >= m.scorer.Weights[rivalLead]*m.Features[rivalLead]
}

func (m *Comparison) first() *Exemplar { return m.family.members[0].Exemplar }

// age is a difference of ids. A pending exemplar has none yet, and is as new as any.
func (m *Comparison) age(newest int64) int64 { return newest - cmp.Or(m.last().ID, newest) }

func (m *Comparison) last() *Exemplar { return m.family.members[len(m.family.members)-1].Exemplar }

func (m *Comparison) pinned() bool {
	return slices.ContainsFunc(m.family.members, func(m member) bool { return m.Pinned })
}

// Compare scores the families that are nearest to a submission, best first.
func (c *Corpus) Compare(doc *Doc, scope Scope) []*Comparison {
	_, comparisons := c.compareDoc(doc, scope)
	return comparisons
}

func (c *Corpus) compareDoc(doc *Doc, scope Scope) (*group, []*Comparison) {
	return c.compare([]*Exemplar{c.Prepare(Exemplar{Profile: doc.Profile}, doc.Embedding)}, scope)
}

// compare scores the families of other problems that are nearest to the newest of some exemplars.
func (c *Corpus) compare(exemplars []*Exemplar, scope Scope) (*group, []*Comparison) {
	centre := c.centre()
	subject := c.newGroup(exemplars, centre)
	var found []*Comparison
	for _, family := range c.candidates(exemplars[len(exemplars)-1], centre, scope) {
		g := c.newGroup(family, centre)
		found = append(found, &Comparison{ProblemID: family[0].ProblemID, family: g, likeness: likenessOf(subject, g)})
	}
	var newest int64
	for _, m := range found {
		newest = max(newest, m.last().ID)
		m.Embedded, m.Features = m.likeness.read, featuresOf(subject, m.family, m.likeness)
	}
	onOperation := len(c.byTerm[subject.profiles[0].operation.key()])
	for _, m := range found {
		m.weighRivals(found)
		m.scorer = &c.weights.WordsOnly
		if m.Embedded {
			m.scorer = &c.weights.WithEmbedding
		}
		m.Odds = m.scorer.Score(&m.Features) - crowdPenalty(onOperation, m.age(newest))
		if subject.foreign && m.family.foreign {
			m.Odds -= foreignPenalty
		}
	}
	slices.SortStableFunc(found, func(a, b *Comparison) int { return cmp.Compare(b.margin(), a.margin()) })
	return subject, found
}

// crowdPenalty lowers the odds on an operation with far more exemplars than any in the labelled reports, such as a
// GraphQL endpoint. Each of so many is less likely to be the one, and the older ones least.
func crowdPenalty(onOperation int, newer int64) float64 {
	const usual, most, crowdWeight = 64, 2048, 2.5
	beyond := func(count int64) float64 { return math.Log(max(1, float64(count)/usual)) }
	// It is bounded, so that a close copy joins however many there are.
	count := int64(min(onOperation, most))
	return crowdWeight*beyond(count) + beyond(min(newer, count))
}

// candidates returns whole families, which the searches by words and by meaning propose in turn.
func (c *Corpus) candidates(e *Exemplar, centre *Vector, scope Scope) (families [][]*Exemplar) {
	eligible := func(other *Exemplar) bool { return other.admits(scope.Workspace) && other.ProblemID != e.ProblemID }
	take := func(found *Exemplar) {
		if !slices.ContainsFunc(families, func(f []*Exemplar) bool { return sameFamily(f[0], found) }) {
			families = append(families, c.familyOf(found, scope))
		}
	}
	lists := [][]ranked{c.nearestByWords(e.Profile, eligible), c.nearestByMeaning(e, centre, eligible)}
	most := maxCompared
	if scope.quick {
		most = fewCompared
	}
	for place := range nearest {
		for _, list := range lists {
			if place < len(list) && len(families) < most {
				take(list[place].Exemplar)
			}
		}
	}
	for _, pending := range scope.Pending {
		take(pending)
	}
	return families
}

func sameFamily(a, b *Exemplar) bool { return a.Family == b.Family && a.ProblemID == b.ProblemID }

func (c *Corpus) familyOf(e *Exemplar, scope Scope) []*Exemplar {
	family := slices.DeleteFunc(c.Exemplars(e.ProblemID, scope), func(other *Exemplar) bool { return !sameFamily(e, other) })
	return family[:min(len(family), maxMembers)]
}

// Exemplars returns a problem's exemplars, oldest first.
func (c *Corpus) Exemplars(problemID string, scope Scope) []*Exemplar {
	exemplars := slices.Clone(c.byProblem[problemID])
	for _, pending := range scope.Pending {
		if pending.ProblemID == problemID {
			exemplars = append(exemplars, pending)
		}
	}
	return exemplars
}

// Suppose returns the scope's pending exemplars, with a submission among them if its problem would keep it.
func (c *Corpus) Suppose(problemID string, doc *Doc, scope Scope) []*Exemplar {
	family, novel := NearestFamily(doc, c.Exemplars(problemID, scope))
	if !novel {
		return scope.Pending
	}
	e := Exemplar{Family: family, ProblemID: problemID, Fingerprint: doc.Fingerprint, Profile: doc.Profile}
	if stored := c.byProblem[problemID]; len(stored) > 0 {
		e.Closed = stored[0].Closed
	}
	return append(scope.Pending, c.Prepare(e, doc.Embedding))
}

// weighRivals sets the features that depend on the other families that may be on the operation.
func (m *Comparison) weighRivals(all []*Comparison) {
	const crowd = 3
	nearness := func(other *Comparison) float64 {
		return (other.likeness.words + other.likeness.meaning*one(m.Embedded)) * one(other.Features[otherOperation] < 1)
	}
	near := make([]float64, crowd+1, crowd+1+len(all))
	for _, other := range all {
		near = append(near, nearness(other))
	}
	slices.Sort(near)
	slices.Reverse(near)
	m.Features[rivalLead] = near[0] - nearness(m)
	for _, next := range near[1 : crowd+1] {
		m.Features[crowding] += next / crowd
	}
}
