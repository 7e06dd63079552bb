package triage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"earshot/internal/surface"
)

const (
	// A longer token is encoded data.
	maxTokenBytes = 200
	// How many words back a denial or a "but" can bear on a word.
	denialReach   = 3
	contrastReach = 6
	// A token is part of a run of random characters if noiseRun of those within noiseReach of it are noise.
	noiseReach = 10
	noiseRun   = 4
)

type token struct {
	text, lower string
	afterStop   bool
	noise       bool
	// clause counts the tokens since the start of the sentence.
	clause int
}

func tokensOf(text string) []token {
	var tokens []token
	stopped := true
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		if word := strings.TrimRight(field, "./-+"); word != "" && len(word) <= maxTokenBytes {
			tokens = append(tokens, token{text: word, lower: strings.ToLower(word), afterStop: stopped, noise: isNoise(word)})
			stopped = false
		}
		stopped = stopped || strings.HasSuffix(field, ".")
	}
	for i := range tokens {
		if !startsSentence(tokens, i) {
			tokens[i].clause = tokens[i-1].clause + 1
		}
	}
	return tokens
}

// startsSentence also finds where text was pasted on with no full stop: at a repeat of the first word,
// or at a capital that is not part of Title Case.
func startsSentence(tokens []token, i int) bool {
	t := tokens[i]
	if t.afterStop || t.text == tokens[0].text {
		return true
	}
	capital := isUpper(t.text[0]) && !strings.ContainsFunc(t.text[1:], isNotLower)
	return capital && (!isUpper(tokens[i-1].text[0]) || i+1 < len(tokens) && !isUpper(tokens[i+1].text[0]))
}

func isSeparator(r rune) bool {
	// Chinese and Japanese put no space around a name or number.
	if r > unicode.MaxLatin1 {
		return true
	}
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./+@%", r)
}

// read adds what a text states. The topic holds the stems of the report's surface, which are
// subjects in whatever line of business the API is.
func (f *facts) read(text string, topic map[string]bool) {
	statuses := map[string]bool{}
	for _, status := range surface.Statuses(text) {
		statuses[strconv.Itoa(status)] = true
	}
	for _, mark := range syntax {
		if strings.Contains(text, mark) {
			f.add(factSyntax, mark)
		}
	}
	tokens := tokensOf(text)
	for i, t := range tokens {
		sentence := tokens[i-t.clause : i]
		kind, value := classify(sentence, t, topic)
		// A status may be written "500s" or "HTTP500".
		if code := strings.Trim(t.lower, "htps"); statuses[code] && !amidNumbers(tokens, i) {
			kind, value = factStatus, code
		}
		if kind == noFact || amidNoise(tokens, i) {
			continue
		}
		f.add(kind, value)
		if kind == factSubject && follows(sentence, denials, denialReach) {
			f.add(factDenial, value)
		}
		if kind != factContrast && follows(sentence, softContrasts, contrastReach) {
			f.add(factContrast, "but")
		}
	}
}

// classify says what a token states, given the part of its sentence before it.
func classify(sentence []token, t token, topic map[string]bool) (factKind, string) {
	previous, root := "", stem(t.lower)
	if len(sentence) > 0 {
		previous = sentence[len(sentence)-1].lower
	}
	if kind, paired := pairs[[2]string{previous, t.lower}]; paired {
		return kind, previous + " " + t.lower
	}
	switch {
	case units[root] && (numerals[previous] || number.MatchString(previous)):
		return factMeasure, previous
	case contrasts[t.lower]:
		return factContrast, t.lower
	case symptoms[root]:
		return factSymptom, root
	case actions[t.lower]:
		return factAction, root
	case subjects[root] || topic[root]:
		return factSubject, root
	case (t.lower == "wrong" || t.lower == "incorrect") && slices.ContainsFunc(last(sentence, denialReach), isSubject):
		return factDenial, "right"
	case strings.HasSuffix(t.lower, "ed") && len(root) > 3 && !feelings[t.lower] && follows(sentence, denials, 1):
		// "Not prorated" says what failed to happen, in words that no list could hold.
		return factDenial, root
	case t.text[0] <= '9' && measure.MatchString(t.text):
		return factMeasure, strings.TrimRightFunc(t.text, unicode.IsLetter)
	case isName(t.text):
		return factName, t.lower
	}
	return noFact, ""
}

func isSubject(t token) bool { return subjects[stem(t.lower)] }

func last(tokens []token, n int) []token { return tokens[max(0, len(tokens)-n):] }

func follows(sentence []token, words map[string]bool, reach int) bool {
	return slices.ContainsFunc(last(sentence, reach), func(t token) bool { return words[t.lower] })
}

// amidNoise tells a word from random characters that happen to spell one. It wants noise on both
// sides, or the edge of the text on one, so that junk added to a text takes little from it.
func amidNoise(tokens []token, i int) bool {
	before, after := last(tokens[:i], noiseReach), tokens[i+1:min(i+1+noiseReach, len(tokens))]
	left, right := countNoise(before), countNoise(after)
	hemmed := countNoise(last(before, 3)) > 0 && countNoise(after[:min(3, len(after))]) > 0
	inRun := left+right >= noiseRun && (left > 0 || i == 0) && (right > 0 || len(after) < 3)
	return (hemmed || inRun) && !slices.ContainsFunc(tokens[max(0, i-1):min(i+2, len(tokens))], isDeliberate)
}

// isDeliberate reports whether a token is a word too long for chance, as the keys of a log full of ids are.
func isDeliberate(t token) bool {
	if len(t.text) < 5 || t.noise {
		return false
	}
	root := stem(t.lower)
	return t.lower == "status" || subjects[root] || symptoms[root] || generic[root] ||
		len(t.text) >= 10 && t.text == t.lower && isIdentifier(t.text)
}

func countNoise(tokens []token) int {
	count := 0
	for _, t := range tokens {
		if t.noise {
			count++
		}
	}
	return count
}

// amidNumbers tells a status from one of a row of numbers.
func amidNumbers(tokens []token, i int) bool {
	digits := func(t token) bool { return strings.Trim(t.text, "0123456789") == "" }
	return i > 0 && i+1 < len(tokens) && digits(tokens[i-1]) && digits(tokens[i+1])
}

// topicOf returns the stems of the words in a surface.
func topicOf(text string) map[string]bool {
	op, topic := surface.Parse(text, nil), map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(op.String()), isNotLower) {
		if len(word) > 4 && !vagueSurfaces[word] && !generic[stem(word)] {
			topic[stem(word)] = true
		}
	}
	return topic
}

// isHeadline reports whether a title opens with a particular statement, as "The cart forgets its contents"
// does. That is how a report earns something on a subject that no list foresaw. Only the opening is
// read, and a title that starts vaguely is vague, so that text added to it is passed over.
func isHeadline(title string) bool {
	opening := titleOpening.FindStringSubmatch(title)
	if opening == nil {
		return false
	}
	words := map[string]bool{}
	for i, t := range tokensOf(opening[1]) {
		particular := units[t.lower] && len(t.lower) > 1 || measure.MatchString(t.lower) ||
			len(t.lower) > 2 && len(t.lower) < 16 && !generic[stem(t.lower)] && isPlainWord(t.lower)
		if t.clause != i || i == 0 && generic[stem(t.lower)] {
			break
		}
		if particular && !strings.ContainsFunc(t.text[1:], isNotLower) {
			words[stem(t.lower)] = true
		}
	}
	return len(words) >= 3
}

var titleOpening = regexp.MustCompile(`^\s*(?i:an? |the |can['’]?t |cannot |unable to )?([A-Za-z][\w',’ -]*)`)
