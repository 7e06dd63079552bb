package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"earshot/internal/english"
)

var (
	// useWords lead up to a password that follows its name at once: "logged in with password hunter".
	useWords = english.Set(`with using use used uses and try tried enter entered type typed sent send sending
		supplied provided gave`)
	// changeWords lead up to "the password to hunter".
	changeWords = english.Set(`set sets setting reset resets resetting change changed changing update updated
		updating`)
	// userWords lead up to a name and then its password: "user ann password hunter".
	userWords = english.Set("user username login")
	// determiners may stand between those and the name.
	determiners = english.Set(`the my our your its his her their new old same default temporary test admin user
		account seed recovery root wifi`)
	clauseEnd = newClass(".,;:!?)]\r\n" + quoteChars)
)

// introduces reports whether the sentence around a name says that its value comes next.
func introduces(text string, start int, copula string) bool {
	if strings.HasPrefix(copula, "is") || strings.HasPrefix(copula, "w") || copula == "are " {
		return true
	}
	lead := wordBefore(text, &start)
	if before := start; copula == "" && userWords[wordBefore(text, &before)] {
		return true
	}
	for range 2 {
		if determiners[lead] {
			lead = wordBefore(text, &start)
		}
	}
	return copula == "" && useWords[lead] || copula == "to " && changeWords[lead]
}

// wordBefore returns, in lower case, the word that white space parts from *i, and moves *i to its start.
func wordBefore(text string, i *int) string {
	end := space.skipBack(text, *i)
	if end == *i {
		return ""
	}
	*i = nameChar.skipBack(text, end)
	return strings.ToLower(text[*i:end])
}

// endsPhrase reports whether a word that ends at i stands alone, and is not the first of a phrase such as "reset link".
func endsPhrase(text string, i int) bool {
	if i >= len(text) || clauseEnd[text[i]] {
		return true
	}
	next := blank.skip(text, i)
	return next > i &&
		(!alnum.at(text, next) || continuesSentence(text[next:gap.find(text[:min(next+glance, len(text))], next)]))
}

func continuesSentence(word string) bool {
	word = strings.ToLower(strings.TrimRight(word, ".,;:!?)"))
	return sentenceWords[word] || strings.HasSuffix(word, "ed") && isOrdinary(word) || isRemark(word) ||
		statusCode.MatchString(word)
}

// maxTail is how many further words an unquoted password may have. A wallet's seed phrase has 12 or 24 in all.
const maxTail, minSeedWords = 23, 12

var (
	fieldStart = newClass("\r\n;&,?>=" + quoteChars)
	fieldEnd   = newClass("\r\n;&,<" + quoteChars)
	tailStop   = newClass(spaceChars + `";&,<>()[]{}\|` + "`")
	notInTail  = newClass("=:/" + string(redacted))
	indent     = newClass(" \t-")
)

// tailEnd returns where an unquoted password ends whose first word ends at first, given that it may have spaces.
// In a header, a form or a connection string it runs to the field's end. In a sentence it runs until that goes on.
func (s *scan) tailEnd(l link, first int) (end int, wholeField bool) {
	text := s.text
	end, sentence := wordsAfter(text[:min(first+2*glance, len(text))], first)
	if strings.HasPrefix(text[end:], " -") && nameChar.at(text, end+2) {
		return first, false // The words are a command, as in "PGPASSWORD=x psql -h db".
	}
	lead := indent.skipBack(text, l.name)
	isSeedPhrase := sentence == end && strings.Count(text[first:end], " ") >= minSeedWords-1
	wholeField = (lead == 0 || fieldStart[text[lead-1]] || isSeedPhrase) &&
		(end == len(text) || fieldEnd.at(text, blank.skip(text, end)))
	// In "password=hunter2 was wrong" the sentence goes on at once, after a word that will do as a password.
	goesOn := sentence == first && !isOrdinary(text[l.value:first]) || isRemark(text[l.value:end]) ||
		alnum.anyRun(text[first:end], statusCode.MatchString)
	if word := text[l.value:first]; isRandom(word) && len(word) >= minGenerated ||
		!wholeField && passwordSigns(word) >= citedSigns {
		return first, false
	}
	if sentence == end || wholeField && (!goesOn || startsPair(text, end)) {
		return end, wholeField
	}
	return sentence, false
}

// wordsAfter returns the end of the plain words that follow i, and of those before the first that carries a sentence
// on.
func wordsAfter(text string, i int) (end, sentence int) {
	end, sentence = i, i
	for n := 0; n < maxTail && byteAt(text, end) == ' '; n++ {
		word := strings.TrimRight(text[end+1:tailStop.find(text, end+1)], ".'")
		next := end + 1 + len(word)
		if !alnum.at(word, 0) && byteAt(word, 0) < utf8.RuneSelf || notInTail.any(word) ||
			byteAt(text, blank.skip(text, next)) == '=' {
			break
		}
		if sentence == end && !continuesSentence(word) {
			sentence = next
		}
		end = next
	}
	return end, sentence
}

// startsPair reports whether a form's or a connection string's next name=value follows the separator at i.
func startsPair(text string, i int) bool {
	return (byteAt(text, i) == ';' || byteAt(text, i) == '&') && byteAt(text, nameChar.skip(text, i+1)) == '='
}

// isPhrase reports whether the words after a header's name are a passphrase, and not a remark about one.
func isPhrase(text string) bool {
	words := strings.Fields(text)
	return len(words) > 1 && !continuesSentence(words[0]) && !isRemark(text) && slices.ContainsFunc(words, isChosenWord)
}
