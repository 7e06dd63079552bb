package score

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/english"
)

// Enough random characters spell a word, a status or a name somewhere. So each token has a sense, the bits by which
// it is likelier meant than typed at random, and it is believed only if that outweighs any noise on either side.
const (
	// A neighbour's sense is bounded, so that an id does not silence the words beside it, nor one word excuse a run of noise.
	leastNeighbour, mostNeighbour = -10, 6
	// A side is judged by its best stretch of between nearReach and farReach tokens.
	nearReach, farReach = 3, 6
	// minSense is what a token needs with no noise around it.
	minSense = 2

	// What shapes are worth, whatever their letters.
	weakShapeSense, statusSense, exactShapeSense = 3, 9, 40
	// What it costs to change case or turn to digits within a token, and to be one of a row of bare numbers.
	jointCost, rowCost = 4, 8
	// oddMarks seldom stand between words, and each costs a joint.
	oddMarks = "!#$%&*;<>?\\^`|~"
)

// senseOf weighs a token by its spelling.
func senseOf(t token) float64 {
	switch {
	case strings.ContainsFunc(t.text, func(r rune) bool { return r > unicode.MaxASCII }):
		return minSense
	case !strings.ContainsFunc(t.text, isNotLower):
		return wordSense(t.text)
	case isDigits(t.text):
		return 0
	case t.text[0] <= '9' && measure.MatchString(t.text):
		return weakShapeSense
	case !strings.ContainsAny(t.text, "_-./E"):
		return partsSense(t.text)
	case exactName.MatchString(t.text):
		return exactShapeSense
	case shortID.MatchString(t.text):
		return weakShapeSense
	}
	return partsSense(t.text)
}

// partsSense adds up the words of a token such as pageSize or /v1/orders.
func partsSense(text string) float64 {
	sense, start := 0.0, 0
	for i := 1; i <= len(text); i++ {
		if i < len(text) && continues(text[start:i], text[i]) {
			continue
		}
		if isLetter(text[start]) {
			sense += wordSense(strings.ToLower(text[start:i]))
		}
		if i < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i]) {
			sense -= jointCost
		}
		start = i
	}
	return sense
}

// continues reports whether a character belongs to the part before it: a word in one case, a Capitalised one or a number.
func continues(part string, next byte) bool {
	previous := part[len(part)-1]
	if !isLetter(previous) || !isLetter(next) {
		return isDigit(previous) && isDigit(next)
	}
	return isUpper(previous) == isUpper(next) || len(part) == 1 && isUpper(previous)
}

// wordSense weighs a word in lower case. A listed one makes sense however it is spelled, the more so the longer it is.
func wordSense(word string) float64 {
	sense := english.Likelihood(word)
	if len(word) <= 2 {
		sense = min(sense, 0) - 1
	}
	if root := stem(word); subjects[root] || symptoms[root] || generic[root] || nameParts[word] || len(word) > 1 && units[word] {
		return max(sense, 2*float64(len(word))-2)
	}
	return sense
}

// gapCost weighs what stands between two tokens.
func gapCost(before, gap, after string) float64 {
	switch {
	case strings.TrimSpace(gap) == "" && isDigits(before) && isDigits(after):
		return rowCost
	case strings.ContainsAny(gap, oddMarks) && !strings.ContainsAny(gap, " \n"):
		return jointCost
	}
	return 0
}

// believed reports whether a token of that sense was meant. Sense beside it never makes up for its own lack.
func believed(tokens []token, i int, sense float64) bool {
	isNoise := func(t token) bool { return t.sense < leastNeighbour }
	besideNoise := slices.ContainsFunc(last(tokens[:i], 1), isNoise) || i+1 < len(tokens) && isNoise(tokens[i+1])
	if sense <= weakShapeSense && besideNoise {
		return false
	}
	return sense+sideSense(tokens, i, -1)+sideSense(tokens, i, 1) >= minSense
}

// sideSense is 0 if the text on one side of a token makes sense, and negative as far as it is noise.
func sideSense(tokens []token, i, step int) float64 {
	sum, best := 0.0, math.Inf(-1)
	for reach := 1; reach <= farReach && best < 0; reach++ {
		at := i + step*reach
		if at < 0 || at == len(tokens) {
			return min(0, max(best, sum))
		}
		sum += max(leastNeighbour, min(tokens[at].sense, mostNeighbour)) - tokens[max(at, at-step)].gapCost
		if reach >= nearReach {
			best = max(best, sum)
		}
	}
	return min(0, best)
}

func isUpper(b byte) bool        { return 'A' <= b && b <= 'Z' }
func isLetter(b byte) bool       { return isUpper(b) || 'a' <= b && b <= 'z' }
func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isAlphanumeric(b byte) bool { return isLetter(b) || isDigit(b) }
func isDigits(text string) bool  { return text != "" && strings.Trim(text, "0123456789") == "" }
