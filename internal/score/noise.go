package score

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Enough random characters spell a word, a status or a name somewhere. So each token is weighed by how many bits
// likelier it is as language than as random typing, and it is believed only if the text on both sides is language.
const (
	// One side of a token is noise if the sum of its bits falls by noiseBits before it reaches languageBits.
	noiseBits, languageBits = 8, 20
	reach                   = 16
	// mostBits bounds what one word earns, so that it cannot excuse the noise beside it.
	mostBits    = 10
	tellingBits = 6
	// doubtPerLetter is taken from what is not listed, so that text which is only half like language counts as noise.
	doubtPerLetter = 0.25
	// oddBits is the cost of what language seldom does, such as a digit inside a word or a row of bare numbers.
	oddBits = 4
)

// literal matches what programs print that is not spelled like a word.
var literal = regexp.MustCompile(`^(?:[a-z]{2,8}_[A-Za-z]{0,8}\d[A-Za-z0-9]{0,20}` + // prefixed id
	`|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}` + // UUID
	`|\d{4}-\d\d-\d\d(?:T\d\d)?` + // date
	`|\d{1,6}(?:\.\d{1,3})?(?:ms|s|h|kg|px|[kKMG]i?B)` + // measurement
	`|v?\d{1,4}(?:\.\d{1,3}){1,2})$`) // version or decimal

// believed says which tokens stand in language, not in noise.
func believed(tokens []token) []bool {
	bits, plausible := make([]float64, len(tokens)), make([]bool, len(tokens))
	for i, t := range tokens {
		bits[i] = tokenBits(t)
		plausible[i] = bits[i] > -1 || t.is(common) || isDigits(t.text)
		inRow := i > 0 && strings.TrimSpace(t.before) == "" && isDigits(t.text) && isDigits(tokens[i-1].text)
		if inRow || strings.ContainsAny(t.before, "!#$%*;<>\\^`|~") && !strings.ContainsAny(t.before, " \n") {
			bits[i] -= oddBits
		}
	}
	isNoise := func(at, step int) bool {
		// A token that chance seldom makes is believed even beside one id.
		excuses := bits[at] >= tellingBits || tokens[at].is(outcome) || statusOf(tokens[at]) != 0 && followsWord(tokens, at)
		sum, peak := 0.0, 0.0
		for n := 0; n < reach && at >= 0 && at < len(bits) && sum < languageBits; n++ {
			if excuses && bits[at] <= -oddBits {
				excuses = false
			} else {
				sum += bits[at]
			}
			peak = max(peak, sum)
			if peak-sum >= noiseBits {
				return true
			}
			at += step
		}
		return false
	}
	verdicts := make([]bool, len(tokens))
	for i := range tokens {
		verdicts[i] = plausible[i] && !isNoise(i, -1) && !isNoise(i, 1)
	}
	return verdicts
}

func followsWord(tokens []token, at int) bool {
	return at > 0 && tokens[at-1].is(outcome|condition) && len(tokens[at-1].text) > 2
}

func tokenBits(t token) float64 {
	if strings.ContainsFunc(t.text, unicode.IsDigit) && literal.MatchString(t.text) {
		return oddBits
	}
	bits, parts := 0.0, nameParts(t.text)
	for i, part := range parts {
		bits += wordBits(strings.ToLower(part))
		// Words that are run together, unlike those that _ or / joins, are seldom short.
		if i > 0 && !strings.ContainsAny(t.text, "_/") && min(len(part), len(parts[i-1])) < 4 {
			bits -= oddBits
		}
	}
	if len(t.text) <= 5 || t.before == "=" || strings.HasSuffix(t.before, `"`) {
		// An acronym, or a value that may be any id or hash, is not noise by itself.
		bits = max(bits, -oddBits-1)
	}
	return min(bits, mostBits)
}

func wordBits(word string) float64 {
	if isDigits(word) {
		return -float64(max(0, len(word)-6))
	}
	// Random typing is on a keyboard's plain letters.
	if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
		return mostBits
	}
	bits := 0.0
	eachPair(word, func(a, b byte) { bits += pairBits[a][b] })
	_, listed := lexicon.words[word]
	switch {
	case listed:
		return 2*float64(len(word)) - 4
	case len(word) > 2:
		return bits - doubtPerLetter*float64(len(word))
	}
	// Chance makes very short words far more often than language does.
	return -oddBits - 2 + float64(len(word))
}

// letters counts a to z and, as 0, the edge of a word.
const letters = 27

// pairBits says by how many bits one letter is likelier after another in the listed words than by chance.
var pairBits = func() (bits [letters][letters]float64) {
	listed := slices.AppendSeq(slices.Collect(maps.Keys(lexicon.words)), maps.Keys(lexicon.stems))
	for _, word := range listed {
		if !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
			eachPair(word, func(a, b byte) { bits[a][b]++ })
		}
	}
	const unseen = 0.5
	for a := range bits {
		total := unseen * letters
		for _, count := range bits[a] {
			total += count
		}
		for b, count := range bits[a] {
			bits[a][b] = math.Log2((count + unseen) / total * letters)
		}
	}
	return bits
}()

// eachPair visits the neighbouring letters of a word of a to z, with its two edges.
func eachPair(word string, visit func(a, b byte)) {
	previous := byte(0)
	for i := range len(word) {
		letter := word[i] - 'a' + 1
		visit(previous, letter)
		previous = letter
	}
	visit(previous, 0)
}
