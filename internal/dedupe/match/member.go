package match

import (
	"cmp"
	"math"
	"slices"
)

// member is an exemplar as the corpus now weighs it.
type member struct {
	*Exemplar
	// words has a weight for each term, and a length just under 1. Values are left out of that length, and have their rarity.
	words []float32
	// direction is nil without an embedding.
	direction *Vector
	usage     *usage
	// nearest is the nearness of its nearest neighbour in the search.
	nearest float64
}

// group is some submissions that are compared as one.
type group struct {
	members  []*member
	profiles []*Profile
	// foreign and vague are set when all of the members are, and embedded when any is.
	foreign, vague, embedded bool
}

func (c *Corpus) newGroup(exemplars []*Exemplar, centre *Vector) *group {
	g := &group{foreign: true, vague: true}
	for _, e := range exemplars {
		m := &member{Exemplar: e, words: c.weighWords(e.Profile)}
		if e.meaning != nil {
			m.direction, g.embedded = e.meaning.from(centre), true
		}
		g.members, g.profiles = append(g.members, m), append(g.profiles, e.Profile)
		g.foreign, g.vague = g.foreign && e.Profile.foreign, g.vague && e.Profile.isVague()
	}
	return g
}

func (c *Corpus) weighWords(p *Profile) []float32 {
	// The mass starts at that of one word, so that two very short texts are not alike for sharing one.
	words, mass := make([]float32, len(p.terms)), 1.0
	for i, t := range p.terms {
		weight := c.rarity(t.hash)
		if t.kind != kindValue {
			// The words of a fault grow commoner with each report of it, so rarity counts for less than in a search.
			weight = math.Sqrt(weight) * t.worth() * cmp.Or(c.weights.Salience[t.hash], 1)
			mass += weight * weight
		}
		words[i] = float32(weight)
	}
	scale := float32(1 / math.Sqrt(mass))
	for i, t := range p.terms {
		if t.kind != kindValue {
			words[i] *= scale
		}
	}
	return words
}

// findNearest finds each member's nearest neighbour, within its group and among the first of a search's members.
func (g *group) findNearest(all []*member) {
	const searched = 64
	for _, other := range slices.Concat(g.members, all[:min(len(all), searched)]) {
		for _, m := range g.members {
			if other != m {
				m.nearest = max(m.nearest, overlapOf(m, other).nearness(true))
			}
		}
	}
}

// crowding is the mean nearness of a member's third to eighth neighbours. The first two may well be its duplicates.
func (m *member) crowding(others []*member, read bool) (mean float64) {
	const from, to = 2, 8
	near := make([]float64, to)
	for _, other := range others {
		near = append(near, overlapOf(m, other).nearness(read))
	}
	slices.Sort(near)
	for _, nearness := range near[len(near)-to : len(near)-from] {
		mean += nearness / (to - from)
	}
	return mean
}

// overlap is what two submissions have in common.
type overlap struct {
	// meaning is the cosine of their embeddings, if both have one, and cosine that of their words.
	meaning, cosine float64
	// mine is the share of the first that the second mentions too, and theirs the reverse.
	mine, theirs float64
	values       float64
}

func (o overlap) nearness(read bool) float64 { return o.cosine + o.meaning*one(read) }

func overlapOf(a, b *member) (o overlap) {
	// The local model reads only English, so to it all other text is alike.
	if a.direction != nil && b.direction != nil && (!a.Profile.foreign || !b.Profile.foreign) {
		o.meaning = float64(a.direction.Dot(b.direction))
	}
	mine, theirs := a.Profile.terms, b.Profile.terms
	for i, j := 0, 0; i < len(mine) && j < len(theirs); {
		switch {
		case mine[i].hash < theirs[j].hash:
			i++
		case mine[i].hash > theirs[j].hash:
			j++
		default:
			x, y := float64(a.words[i]), float64(b.words[j])
			if mine[i].kind == kindValue || theirs[j].kind == kindValue {
				o.values += x * y
			} else {
				o.cosine += x * y
				o.mine += x * x
				o.theirs += y * y
			}
			i++
			j++
		}
	}
	return o
}
