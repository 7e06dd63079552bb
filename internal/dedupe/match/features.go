package match

import (
	"math"
	"net/http"
)

// feature is one way in which two groups of submissions are alike or not.
type feature int

// Most are means over the pairs that have one submission from each group.
const (
	bias feature = iota
	wordCosine
	// wordCoverage is high when a short account lies within a long one.
	wordCoverage
	sharedValues
	meaningCosine
	operationLink
	otherOperation
	// across is set for a tool and an endpoint, and acrossLink is their link.
	across
	acrossLink
	sameStatus
	sameServerError
	otherStatus
	// oneFailed is set when only one of the two names a failing status.
	oneFailed
	sameSymptoms
	otherSymptoms
	sameCode
	otherCode
	sameField
	otherField
	sameSetting
	otherSetting
	opposite
	// oneForeign makes up for the words that two languages cannot share.
	oneForeign
	// stockMeaning takes back the likeness that comes of quoting the same error.
	stockMeaning

	// These compare the groups as wholes.
	wordCentroids
	meaningCentroids
	groupSizes
	// rivalLead is by how much another family on the operation is nearer.
	rivalLead
	// crowding is how near the next few families are.
	crowding
	featureCount
)

// FeatureNames names the features, in order.
var FeatureNames = [featureCount]string{
	"bias", "word cosine", "word coverage", "shared values", "meaning cosine", "operation link", "other operation",
	"across", "across link", "same status", "same server error", "other status", "one failed", "same symptoms",
	"other symptoms", "same code", "other code", "same field", "other field", "same setting", "other setting", "opposite",
	"one foreign", "stock meaning", "word centroids", "meaning centroids", "group sizes", "rival lead", "crowding",
}

// Features holds a number for each feature: its value in one comparison, or its weight.
type Features [featureCount]float64

// member is an exemplar as the corpus now weighs it.
type member struct {
	*Exemplar
	// words has a weight for each term, and a length just under 1. Values are left out of that length, and have their rarity.
	words []float32
	// direction is nil without an embedding.
	direction *Vector
}

func (m member) mass() float64 { return overlapOf(m, m).cosine }

// group is some submissions that are compared as one.
type group struct {
	members  []member
	profiles []*Profile
	// sum adds up the directions, and embedded counts them.
	sum      Vector
	embedded int
	// wordLength is that of the sum of the members' words.
	wordLength float64
	// foreign and vague are set when all of the members are.
	foreign, vague bool
}

func (c *Corpus) newGroup(exemplars []*Exemplar, centre *Vector) *group {
	g := &group{foreign: true, vague: true}
	for _, e := range exemplars {
		m := member{Exemplar: e, words: c.weighWords(e.Profile)}
		if e.meaning != nil {
			m.direction = e.meaning.from(centre)
			g.sum.Add(m.direction, 1)
			g.embedded++
		}
		g.wordLength++
		for _, earlier := range g.members {
			g.wordLength += 2 * overlapOf(m, earlier).cosine
		}
		g.members, g.profiles = append(g.members, m), append(g.profiles, e.Profile)
		g.foreign, g.vague = g.foreign && e.Profile.foreign, g.vague && e.Profile.isVague()
	}
	g.wordLength = math.Sqrt(g.wordLength)
	return g
}

func (c *Corpus) weighWords(p *Profile) []float32 {
	// The mass starts at that of one word, so that two very short texts are not alike for sharing one.
	words, mass := make([]float32, len(p.terms)), 1.0
	for i, t := range p.terms {
		weight := c.rarity(t.hash)
		if t.kind != kindValue {
			weight *= t.worth()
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

// overlap is what two submissions have in common.
type overlap struct {
	cosine float64
	// mine is the share of the first that the second mentions too, and theirs the reverse.
	mine, theirs float64
	values       float64
}

func overlapOf(a, b member) (o overlap) {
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

// likeness is how two groups' centroids compare.
type likeness struct {
	words, meaning float64
	// read is set when the local model has read both. It reads only English, so to it all other text is alike.
	read bool
}

func likenessOf(a, b *group) (l likeness) {
	for _, x := range a.members {
		for _, y := range b.members {
			l.words += overlapOf(x, y).cosine / (a.wordLength * b.wordLength)
		}
	}
	l.read = a.embedded > 0 && b.embedded > 0 && (!a.foreign || !b.foreign)
	if l.read {
		l.meaning = float64(a.sum.Dot(&b.sum)) / math.Sqrt(float64(a.sum.Dot(&a.sum)*b.sum.Dot(&b.sum)))
	}
	return l
}

// featuresOf leaves out the features that depend on other families.
func featuresOf(a, b *group, l likeness) (f Features) {
	pairs := float64(len(a.members) * len(b.members))
	for _, x := range a.members {
		for _, y := range b.members {
			pair := pairFeatures(x, y)
			for i, value := range pair {
				f[i] += value / pairs
			}
		}
	}
	if l.read {
		f[meaningCosine] = float64(a.sum.Dot(&b.sum)) / float64(a.embedded*b.embedded)
		f[stockMeaning] = f[meaningCosine] * f[sameCode]
	}
	f[wordCentroids], f[meaningCentroids], f[groupSizes] = l.words, l.meaning, math.Log(pairs)
	return f
}

// maxValues keeps two stack traces from matching by their line numbers.
const maxValues = 2

func pairFeatures(a, b member) Features {
	p, other := a.Profile, b.Profile
	o, link := overlapOf(a, b), p.operation.link(&other.operation)
	isAcross := p.operation.isAcross(&other.operation)
	status, code, field := compareStatuses(p, other), compareCodes(p, other), compareFields(p, other)
	setting, symptom := compareSettings(p, other), unknown
	if status == unknown {
		symptom = compareSymptoms(p, other)
	}
	return Features{
		bias: 1, wordCosine: o.cosine, wordCoverage: max(o.mine, o.theirs), sharedValues: math.Log1p(min(o.values, maxValues)),
		operationLink: link, otherOperation: one(link == 0 && !isAcross),
		across: one(isAcross), acrossLink: link * one(isAcross),
		sameStatus: one(status == same), otherStatus: one(status == differs),
		sameServerError: one(status == same && p.status() >= http.StatusInternalServerError),
		oneFailed:       one(status == unknown && p.failed() != other.failed()),
		sameSymptoms:    one(symptom == same), otherSymptoms: one(symptom == differs),
		sameCode: one(code == same), otherCode: one(code == differs),
		sameField: one(field == same), otherField: one(field == differs && link > 0),
		sameSetting: one(setting == same), otherSetting: one(setting == differs),
		opposite: one(opposes(p, other)), oneForeign: one(p.foreign != other.foreign),
	}
}

func (p *Profile) failed() bool { return p.status() >= http.StatusBadRequest }

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
