package score

import (
	"slices"
	"strings"
)

const (
	leakedData = "leaked data"
	lostData   = "lost data"
	lostMoney  = "lost money"
	// thirdParty marks a phrase that gives a failure to someone other than the API: "our receiver returned".
	thirdParty = "a third party"
)

// meanings maps the names in the language files to Earshot's own words for them.
var meanings = map[string]string{
	"timeout": aTimeout, "no_connection": noConnection, "server_error": aServerError, "auth_failure": anAuthFailure,
	"leaked_data": leakedData, "lost_data": lostData, "lost_money": lostMoney, "third_party": thirdParty,
}

// phrase is a pattern of words within one clause, such as "connection|socket ~ reset|refused".
// A ~ skips up to maxSkip words. A ^ is the start of the clause, and a $ is its end.
type phrase struct {
	meaning string
	anchor  bool
	// first is its first word, and slots lists the words that may stand at each later place.
	first string
	slots [][]string
}

const maxSkip = 3

func (v vocabulary) addPhrase(pattern, meaning string) {
	p := phrase{meaning: meaning}
	pattern, p.anchor = strings.CutPrefix(pattern, "^")
	for slot := range strings.FieldsSeq(pattern) {
		choices := strings.Split(slot, "|")
		p.slots = append(p.slots, choices)
		for _, word := range choices {
			if isUnspaced(firstRune(word)) {
				// Listing it, even with no role, makes the tokenizer keep it whole.
				v.addWords(word, 0)
			}
		}
	}
	for _, word := range p.slots[0] {
		v.phrases[startOf(word)] = append(v.phrases[startOf(word)], phrase{meaning, p.anchor, word, p.slots[1:]})
	}
}

// clause is the words between two marks of punctuation, in lower case, with names such as internal_error taken apart.
type clause struct {
	words []string
	// starts holds each word's offset in the text.
	starts []int
}

// clausesOf returns a sentence's clauses, which are valid until the next call.
func (r *reader) clausesOf(s sentence) []clause {
	clauses, words, starts := r.clauses[:0], r.words[:0], r.starts[:0]
	first := 0
	for _, t := range s {
		if t.before != " " && strings.ContainsAny(t.before, `,;:()"“”«»「」、，：（）—`) {
			clauses, first = append(clauses, clause{words[first:], starts[first:]}), len(words)
		}
		// A path says where a call went, not how it ended. "5xx" is one word.
		if t.text[0] != '/' && !isDigits(t.text[:1]) && (t.text != t.lower || strings.ContainsFunc(t.text, isJoiner)) {
			words = appendNameParts(words, t.text)
		} else {
			words = append(words, t.text)
		}
		for i := len(starts); i < len(words); i++ {
			if words[i] == t.text {
				words[i] = t.lower
			} else {
				words[i] = strings.ToLower(words[i])
			}
			starts = append(starts, t.start)
		}
	}
	clauses = append(clauses, clause{words[first:], starts[first:]})
	r.clauses, r.words, r.starts = clauses, words, starts
	return clauses
}

// phrasesAt returns the meanings of the phrases that start at a word.
func (c clause) phrasesAt(at int) []string {
	var found []string
	for _, p := range lexicon.phrases[startOf(c.words[at])] {
		if (at == 0 || !p.anchor) && fits(p.first, c.words[at]) && matches(p.slots, c.words[at+1:]) {
			found = append(found, p.meaning)
		}
	}
	return found
}

func matches(slots [][]string, words []string) bool {
	switch {
	case len(slots) == 0:
		return true
	case slots[0][0] == "~":
		for skip := range min(maxSkip, len(words)) + 1 {
			if matches(slots[1:], words[skip:]) {
				return true
			}
		}
		return false
	case len(words) == 0:
		return slices.Contains(slots[0], "$")
	}
	return slices.ContainsFunc(slots[0], func(choice string) bool { return fits(choice, words[0]) }) &&
		matches(slots[1:], words[1:])
}

func fits(choice, word string) bool {
	if last := len(choice) - 1; choice[last] == '*' {
		return strings.HasPrefix(word, choice[:last])
	}
	return choice == word
}

// hedged reports whether the words before one make it a wish, a denial or a supposition.
func (c clause) hedged(at int) bool {
	const lookBehind = 5
	for _, word := range slices.Backward(c.words[max(0, at-lookBehind):at]) {
		if roles := rolesOf(word); roles&(hedge|turn) != 0 {
			return roles&hedge != 0
		}
	}
	return false
}
