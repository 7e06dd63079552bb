package english

import (
	_ "embed"
	"math"
	"strings"
	"sync"
)

// everyday is a sample of ordinary and technical words, from which spelling is learned.
//
//go:embed everyday.txt
var everyday string

var everydayWords = sync.OnceValue(func() map[string]bool { return Set(everyday) })

// IsEveryday reports whether a word in lower case is among the thousand or so commonest.
func IsEveryday(word string) bool { return everydayWords()[word] }

const (
	// symbols are the 26 letters and, as 0, the edge of a word.
	symbols = 27
	// trust is how many sightings make a context count for as much as the shorter one behind it.
	trust = 6
)

// letterOdds gives, for two symbols and the next, by how many bits English likes the next better than chance does.
type letterOdds [symbols][symbols][symbols]float32

var spelling = sync.OnceValue(func() *letterOdds {
	var pairs [symbols][symbols]float32
	triples := new(letterOdds)
	for word := range everydayWords() {
		eachLetter(word, func(a, b, next byte) {
			pairs[b][next]++
			triples[a][b][next]++
		})
	}
	var even [symbols]float32
	for next := range even {
		even[next] = 1.0 / symbols
	}
	for b := range pairs {
		blend(&pairs[b], &even)
		for a := range triples {
			odds := &triples[a][b]
			blend(odds, &pairs[b])
			for next, chance := range odds {
				odds[next] = float32(math.Log2(float64(chance * symbols)))
			}
		}
	}
	return triples
})

// blend turns counts into chances, leaning on a prior where there are few.
func blend(counts, prior *[symbols]float32) {
	total := float32(trust)
	for _, count := range counts {
		total += count
	}
	for i, count := range counts {
		counts[i] = (count + trust*prior[i]) / total
	}
}

func eachLetter(word string, visit func(a, b, next byte)) {
	var a, b byte
	for i := range len(word) {
		next := (word[i] | 0x20) - 'a' + 1
		visit(a, b, next)
		a, b = b, next
	}
	visit(a, b, 0)
}

// Likelihood says by how many bits a run of letters is likelier as a word than as random typing. A word usually
// earns about one bit a letter, and random letters lose two or three each. Anything but A to Z, in either case, gives 0.
func Likelihood(word string) float64 {
	if strings.ContainsFunc(word, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }) {
		return 0
	}
	odds, bits := spelling(), float32(0)
	eachLetter(word, func(a, b, next byte) { bits += odds[a][b][next] })
	return float64(bits)
}
