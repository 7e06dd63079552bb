package match

import (
	"math"
	"math/bits"
)

const (
	sketchWords = 8
	sketchBits  = sketchWords * 64
	// sketchLoad is how many bits may be set before the sketch stops taking more and losing precision.
	sketchLoad = sketchBits / 3
)

// wording sketches the headline (as title), all the prose with the title, and the evidence.
type wording struct{ title, prose, evidence sketch }

func (w *wording) all() [3]*sketch { return [...]*sketch{&w.title, &w.prose, &w.evidence} }

// sketch is a Bloom filter of neighbouring words. It tells a copy of a text from a retelling.
type sketch [sketchWords]uint64

func (s *sketch) add(pair uint32) {
	if s.load(s) < sketchLoad {
		s[pair/64%sketchWords] |= 1 << (pair % 64)
	}
}

// load counts the bits set in either sketch.
func (s *sketch) load(other *sketch) int {
	set := 0
	for i, word := range s {
		set += bits.OnesCount64(word | other[i])
	}
	return set
}

// overlap estimates the share of their word pairs that two texts have in common.
func (s *sketch) overlap(other *sketch) float64 {
	size := func(set int) float64 { return -sketchBits * math.Log1p(-float64(set)/sketchBits) }
	a, b := size(s.load(s)), size(other.load(other))
	if min(a, b) == 0 {
		return 0
	}
	return 2 * (a + b - size(s.load(other))) / (a + b)
}
