package score

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"earshot/internal/apispec/surface"
)

const (
	// A longer token is encoded data.
	maxTokenBytes = 200
	// How many words back a denial or a "but" can bear on a word.
	denialReach   = 3
	contrastReach = 6
	// A headline has headlineWords particular words, and one of them from the last on is surely a word.
	headlineWords, headlineSense = 3, 6
)

type token struct {
	text, lower string
	afterStop   bool
	// sense is how far it looks meant, and gapCost how far what stands before it does not.
	sense, gapCost float64
	// clause counts the tokens since the start of the sentence.
	clause int
}

func tokensOf(text string) []token {
	var tokens []token
	stopped, previous := true, ""
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		var gap string
		gap, text, _ = strings.Cut(text, field)
		if word := strings.TrimRight(field, "./-+"); word != "" && len(word) <= maxTokenBytes {
			t := token{text: word, lower: strings.ToLower(word), afterStop: stopped, gapCost: gapCost(previous, gap, word)}
			t.sense = senseOf(t)
			tokens, stopped = append(tokens, t), false
		}
		previous = field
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

// read adds what a text states. What may be chance goes only into doubted. The topic holds the stems of the
// report's surface, which are subjects in whatever line of business the API is.
func (f *facts) read(text string, topic map[string]bool, doubted *facts) {
	statuses := map[string]bool{}
	for _, status := range surface.Statuses(text) {
		statuses[strconv.Itoa(status)] = true
	}
	tokens := tokensOf(text)
	f.readSyntax(text, tokens, doubted)
	for i, t := range tokens {
		sentence := tokens[i-t.clause : i]
		kind, value := classify(sentence, t, topic)
		sense := t.sense
		if kind != factName && kind != factDenial {
			// A list holds the word, or the unit after a number.
			sense = max(sense, weakShapeSense)
		}
		// A status may be written "500s" or "HTTP500".
		if code := strings.Trim(t.lower, "htps"); statuses[code] {
			kind, value, sense = factStatus, code, statusSense
		} else if len(code) == 3 && isDigits(code) {
			doubted.add(factStatus, code)
		}
		if kind == noFact {
			continue
		}
		into := doubted
		if believed(tokens, i, sense) {
			into = f
		}
		into.add(kind, value)
		if kind == factSubject && follows(sentence, denials, denialReach) {
			into.add(factDenial, value)
		}
		if kind != factContrast && follows(sentence, softContrasts, contrastReach) {
			into.add(factContrast, "but")
		}
	}
}

func (f *facts) readSyntax(text string, tokens []token, doubted *facts) {
	for _, mark := range syntax {
		if !strings.Contains(text, mark) {
			continue
		}
		doubted.add(factSyntax, mark)
		word := strings.Trim(mark, `": /`)
		for i, t := range tokens {
			if strings.Contains(t.text, word) && believed(tokens, i, t.sense) {
				f.add(factSyntax, mark)
				break
			}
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
	opening := titleOpening.FindStringSubmatchIndex(title)
	if opening == nil {
		return false
	}
	words, tokens := map[string]bool{}, tokensOf(title[opening[2]:])
	for i, t := range tokensOf(title[opening[2]:opening[3]]) {
		if t.clause != i || i == 0 && generic[stem(t.lower)] {
			break
		}
		if !isParticular(t) {
			continue
		}
		words[stem(t.lower)] = true
		// The word that completes it could be padding.
		if len(words) >= headlineWords && believed(tokens, i, t.sense) && (t.sense >= headlineSense || units[t.lower]) {
			return true
		}
	}
	return false
}

func isParticular(t token) bool {
	return !strings.ContainsFunc(t.text[1:], isNotLower) && (units[t.lower] && len(t.lower) > 1 || measure.MatchString(t.lower) ||
		len(t.lower) > 2 && len(t.lower) < 16 && !generic[stem(t.lower)] && isPlainWord(t.lower))
}

var titleOpening = regexp.MustCompile(`^\s*(?i:an? |the |can['’]?t |cannot |unable to )?([A-Za-z][\w',’ -]*)`)
