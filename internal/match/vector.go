package match

import (
	"cmp"
	"math"
	"slices"
)

var kindWeight = [...]float64{
	kindValue: 0.9, kindPhrase: 1, kindComplaint: 0.25, kindPlain: 0.25, kindCommon: 0.8, kindWord: 1, kindName: 0.8, kindField: 1.2, kindCode: 1,
}

const (
	givenWeight = 0.25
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
func (t term) optional() bool { return t.kind <= kindPhrase }

// telling terms say something about the fault that its operation and status do not.
func (t term) telling() bool { return t.kind > kindPlain && !t.given && !t.vague }

// find returns the term with that hash, or the zero term.
func (p *Profile) find(sum uint32) term {
	if at, ok := slices.BinarySearchFunc(p.terms, sum, func(t term, sum uint32) int { return cmp.Compare(t.hash, sum) }); ok {
		return p.terms[at]
	}
	return term{}
}

func (p *Profile) has(sum uint32) bool { return p.find(sum).kind != kindNone }

// substance counts the telling terms. A profile with none says only that something failed.
func (p *Profile) substance() int {
	count := 0
	for _, t := range p.terms {
		if t.telling() {
			count++
		}
	}
	return count
}

type component struct {
	hash     uint32
	optional bool
	weight   float64
}

// vector is ordered by hash.
type vector []component

// centroid adds up profiles, each scaled to one length.
func centroid(profiles ...*Profile) vector {
	var sum vector
	for _, p := range profiles {
		length := 0.0
		for _, t := range p.terms {
			if !t.optional() {
				length += t.worth() * t.worth()
			}
		}
		sum = sum.plus(p.terms, 1/math.Sqrt(max(length, kindWeight[kindComplaint])))
	}
	return sum
}

func (v vector) plus(terms []term, scale float64) vector {
	sum := make(vector, 0, len(v)+len(terms))
	for _, t := range terms {
		for len(v) > 0 && v[0].hash < t.hash {
			sum, v = append(sum, v[0]), v[1:]
		}
		next := component{t.hash, t.optional(), t.worth() * scale}
		if len(v) > 0 && v[0].hash == t.hash {
			next.optional, next.weight, v = next.optional && v[0].optional, next.weight+v[0].weight, v[1:]
		}
		sum = append(sum, next)
	}
	return append(sum, v...)
}

// cosine compares two vectors, with each term weighed by its rarity.
func (c *Corpus) cosine(a, b vector) float64 {
	var dot, lengthA, lengthB float64
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].hash < b[0].hash:
			lengthA, a = lengthA+c.unshared(a[0]), a[1:]
		case len(a) == 0 || b[0].hash < a[0].hash:
			lengthB, b = lengthB+c.unshared(b[0]), b[1:]
		default:
			rarity := c.rarity(a[0].hash)
			dot += rarity * a[0].weight * b[0].weight
			lengthA += rarity * a[0].weight * a[0].weight
			lengthB += rarity * b[0].weight * b[0].weight
			a, b = a[1:], b[1:]
		}
	}
	if dot == 0 {
		return 0
	}
	return dot / math.Sqrt(lengthA*lengthB)
}

func (c *Corpus) unshared(x component) float64 {
	if x.optional {
		return 0
	}
	return c.rarity(x.hash) * x.weight * x.weight
}
