package score

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"earshot/internal/domain"
)

// facts are the distinct things that a report states, each with a weight. Repetition adds nothing to them.
type facts map[string]float64

// A plain word is a fact if it is not common. A name, a value or a status is more exact, and weighs more.
const (
	wordWeight  = 1
	exactWeight = 2
)

func (f facts) total() float64 {
	sum := 0.0
	for _, weight := range f {
		sum += weight
	}
	return sum
}

// account is what a report says, sorted by what an engineer would use it for.
type account struct {
	// details holds every fact. The others hold those that state a condition, a step, or are only in the evidence.
	details, conditions, steps, evidence facts
	hasStatus, hasContrast               bool

	// surface holds the words that name the operation, which say nothing new. topic adds those of the headline.
	surface, topic map[string]bool
	// openings holds the first three tokens of each field, to notice where one was pasted into another.
	openings map[[3]string]bool
	// prose is all that the agent wrote outside its evidence, in lower case.
	prose string
}

func readAccount(sub domain.Submission) *account {
	a := &account{
		details: facts{}, conditions: facts{}, steps: facts{}, evidence: facts{},
		surface: map[string]bool{}, topic: map[string]bool{}, openings: map[[3]string]bool{},
	}
	texts := []string{sub.Title, sub.Summary, sub.Hypothesis}
	if sub.Tool != nil {
		// The title and summary of such a report are Earshot's arrangement of these.
		texts = []string{sub.Tool.Actual, sub.Tool.Expected}
	}
	firstEvidence := len(texts)
	a.prose = strings.ToLower(strings.Join(texts, "\n"))
	for _, evidence := range sub.Evidence {
		texts = append(texts, evidence.Content)
	}
	operation, _, _ := strings.Cut(sub.Surface, "?")
	for _, t := range tokenize(operation + " " + sub.Domain) {
		a.surface[t.lower] = true
		for _, part := range nameParts(t.text) {
			a.surface[stem(strings.ToLower(part))] = true
		}
	}
	fields := make([][]token, len(texts))
	for i, text := range texts {
		fields[i] = tokenize(ends(text))
		a.openings[opening(fields[i])] = true
	}
	for i, tokens := range fields {
		// If the title says something in particular, the summary's first sentence is taken to go on about it.
		leads := i == 0 || i == 1 && (sub.Tool != nil || len(a.details) > 0)
		a.readField(ends(texts[i]), tokens, leads, i >= firstEvidence)
	}
	return a
}

func (a *account) readField(text string, tokens []token, hasHeadline, isEvidence bool) {
	verdicts := believed(tokens)
	at := 0
	for i, s := range sentences(tokens, a.startsAnew) {
		markStatuses(text, s)
		var kept sentence
		for _, t := range s {
			if verdicts[at] {
				kept = append(kept, t)
			}
			at++
		}
		a.readSentence(kept, hasHeadline && i == 0, isEvidence)
	}
}

// readSentence takes facts only from a sentence that is about the call, so that filler earns nothing. That is the
// headline, a sentence with an exact fact, a step, or one that qualifies the outcome or the topic.
func (a *account) readSentence(s sentence, isHeadline, isEvidence bool) {
	weights, sum := make([]float64, len(s)), 0.0
	for i := range s {
		if !s[i].is(received) {
			weights[i] = a.weigh(s[i:])
			sum += weights[i]
		}
	}
	hasStatus := s.has(received)
	onTopic := s.has(outcome) || slices.ContainsFunc(s, a.isOnTopic)
	qualifies := onTopic && s.has(condition|sequence|contrast) || s.has(sequence) && sum >= fullObservation
	exact := hasStatus || slices.Contains(weights, exactWeight)
	if !isHeadline && !exact && !qualifies && !slices.ContainsFunc(s, isListNumber) {
		return
	}
	a.hasStatus = a.hasStatus || hasStatus
	a.hasContrast = a.hasContrast || s.has(contrast) && (hasStatus || sum >= exactWeight)

	// In Chinese, Japanese and Korean a condition comes before the word that marks it.
	inCondition := slices.ContainsFunc(s, func(t token) bool { return t.is(condition) && startsUnspaced(t) })
	inStep := s.has(sequence) || slices.ContainsFunc(s, isListNumber)
	inRequest, answered := false, false
	for i, t := range s {
		inCondition = inCondition || t.is(condition)
		answered = answered || t.is(received)
		inRequest = (inRequest || requestWords[t.text]) && !answered
		if weights[i] == 0 {
			continue
		}
		key := t.lower
		if weights[i] == wordWeight {
			key = stem(key)
		}
		note := func(f facts, applies bool) {
			if applies {
				f[key] = max(f[key], weights[i])
			}
		}
		note(a.details, true)
		// An argument, as in limit=100 or in a request's body, is a condition too.
		isArgument := inRequest && weights[i] == exactWeight || t.after == "=" && !answered
		note(a.conditions, inCondition || isArgument)
		note(a.steps, inStep || inRequest && weights[i] == exactWeight)
		note(a.evidence, isEvidence && !strings.Contains(a.prose, key))
		a.topic[key] = a.topic[key] || isHeadline
	}
}

// requestWords start a request that could be sent again.
var requestWords = map[string]bool{"GET": true, "POST": true, "PUT": true, "PATCH": true, "DELETE": true, "curl": true}

// weigh says how much the first of some tokens states.
func (a *account) weigh(rest []token) float64 {
	t := rest[0]
	isKey := t.after == "=" || strings.HasPrefix(t.after, `":`)
	switch {
	case a.surface[t.lower] || isListNumber(t):
		return 0
	case isDigits(t.text):
		// A number is a fact with what it counts, or as a value.
		if countsSomething(rest) || t.before == "=" {
			return exactWeight
		}
		return 0
	case isKey && len(t.text) > 1 && !t.is(common):
		return exactWeight
	case !slices.ContainsFunc(nameParts(t.text), a.isParticular) && !literal.MatchString(t.text):
		if isKey {
			return wordWeight
		}
		return 0
	case len(nameParts(t.text)) > 1 && (strings.ContainsAny(t.text, "_./@") || !strings.Contains(t.text, "-")):
		return exactWeight
	}
	return wordWeight
}

// isParticular reports whether a word says more than any complaint about this operation would.
func (a *account) isParticular(word string) bool {
	word = strings.ToLower(word)
	return len(word) > 2 && !isDigits(word) && rolesOf(word) == 0 && !a.surface[stem(word)]
}

func (a *account) isOnTopic(t token) bool {
	return !t.is(common) && (a.topic[stem(t.lower)] || a.surface[stem(t.lower)])
}

// startsAnew finds text that was added with no full stop before it: a copy of a field, or a sentence that opens
// with a common word.
func (a *account) startsAnew(rest []token) bool {
	if len(rest) < 3 || strings.ContainsAny(rest[0].before, ",:、，") {
		return false
	}
	capital := unicode.IsUpper(firstRune(rest[0].text)) && !unicode.IsUpper(firstRune(rest[1].text))
	isPlain := rest[0].text != "I" && strings.HasSuffix(rest[0].text, rest[0].lower[1:])
	return a.openings[opening(rest)] || capital && isPlain && rest[0].is(english) && strings.HasSuffix(rest[0].before, " ")
}

func opening(tokens []token) (texts [3]string) {
	for i, t := range tokens[:min(len(tokens), len(texts))] {
		texts[i] = t.text
	}
	return texts
}

// stem keeps the start of a word, which in most languages is the same in all its forms.
func stem(word string) string {
	const length = 5
	runes := []rune(strings.TrimSuffix(word, "s"))
	return string(runes[:min(len(runes), length)])
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func startsUnspaced(t token) bool { return isUnspaced(firstRune(t.text)) }
