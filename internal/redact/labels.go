package redact

import (
	"strings"

	"earshot/internal/english"
)

// labelReach is the most of a label that is read.
const labelReach = 60

var (
	labelSign = newClass(":=>|;\t" + "│"[:1])
	valueGap  = newClass(quoteChars + " \t:=>#([*")
	// fillers stand between a label and its number, and say nothing of what it is.
	fillers = english.Set("number num no nr id card code value")
	// numberWords end the labels that are about a number, and not an amount.
	numberWords = strings.Fields("number num no no. nr id card identifier")
)

// isLabelAt reports whether the word from start to end may be the name of a field or a column.
func isLabelAt(text string, start, end int) bool {
	next, isAlone := spaces.skip(text, quote.skip(text, end)), byteAt(text, start-1) != ' ' || !letter.at(text, start-2)
	return labelSign.at(text, next) || next-end >= len(aligned) && text[end] == ' ' ||
		byteAt(text, end) == ',' && !space.at(text, end+1) || isAlone && (quote.at(text, end) || lineEnd.at(text, next))
}

// markByStem handles a name that no ending fits. It returns how far the text is dealt with.
func (s *scan) markByStem(start, end int) (done int) {
	text, isLabel := s.text, isLabelAt(s.text, start, end)
	f := field{stemRole(text[start:end]), start, end}
	if f.role == identityWord || f.role == harmless && isLabel && byteAt(text, start-1) == ' ' &&
		(!isKnown(text[start:end]) || endsInAny(text[:end], numberWords)) {
		f.role = labelAt(text, end).role
	}
	switch name := text[start:end]; {
	case f.role.isPersonal() && isLabel, f.role == codeName:
		done = s.markField(f)
	case (f.role == passwordName || f.role == secretName) && !describes(name):
		s.looseNames = append(s.looseNames, f)
		if l, ok := linkAfter(text, start, end); ok {
			// A setting may follow password_admin, and a foreign message a colon, so the value must look the part.
			if l.name = start; l.strength < assigned || f.role == secretName || strings.ContainsAny(name, "_-") ||
				hump.MatchString(name) || !alnum.at(text, quote.skip(text, l.value)) {
				l.strength, l.announced = mentioned, false
			}
			done = s.markValue(f.role, l)
		}
	}
	return done
}

// aboutWords end the names that tell of a secret, and do not hold it: password_policy, secret_id.
var aboutWords = strings.Fields(`type format pattern regex example description message error at on time expiry length
	policy rules status url uri endpoint hint mask suffix source algorithm method bucket table strength family
	name path ref id ids arn version file etag`)

// describes reports whether a name is that of an id, a setting or an event: token_id, password_changed. One that
// ends in "token" gets here only if its ending was found harmless, as in page_token.
func describes(name string) bool {
	return endsInAny(name, aboutWords) || endsInAny(name, []string{"token"}) ||
		strings.HasSuffix(name, "ed") && isEnglishName(name)
}

// label is what the words before a value say of it.
type label struct {
	role role
	// noun is its last word that says something, and isEnglish whether that is an English one, and no acronym.
	noun      string
	isEnglish bool
}

// wordUpTo returns the name or word that such a gap parts from i, and where it starts.
func wordUpTo(text string, i int, between *class) (word string, start int) {
	from := max(i-glance/2, 0)
	end := from + between.skipBack(text[from:], i-from)
	start = from + alphabetic.skipBack(text[from:], end-from)
	return text[start:end], start
}

// labelOf returns the label of the value at start.
func labelOf(text string, start int) label {
	from := max(start-glance, 0)
	lead := text[from : from+valueGap.skipBack(text[from:], start-from)]
	return labelAt(text, from+len(strings.TrimSuffix(lead, " №")))
}

// labelAt reads the label that ends at end: back to its English noun or, in another language, over a few words.
func labelAt(text string, end int) (l label) {
	const maxWords = 4
	lead := text[max(end-labelReach, 0):end]
	start := len(lead)
	for n := range maxWords {
		word := lead[:start]
		start = len(strings.TrimRightFunc(word, isLabelRune))
		if word = strings.TrimRight(word[start:], "."); l.noun == "" && !isFiller(word, n == 0) {
			l.noun, l.isEnglish = word, isEnglishName(word) && (len(word) > minCode+1 || !upper.all(word))
		}
		if l.isEnglish && !nonASCII.any(lead[:start]) {
			// The noun may end a phrase: social security.
			start = len(strings.TrimRightFunc(strings.TrimSuffix(lead[:start], " "), isLabelRune))
			break
		}
		if byteAt(lead, start-1) != ' ' {
			break
		}
		start--
	}
	if l.role = stemRole(lead[start:]); l.role == identityWord {
		l.role = harmless
		if endsInAny(lead, numberWords) {
			l.role = nationalIDName
		}
	}
	return l
}

func isLabelRune(r rune) bool { return isLetter(r) || strings.ContainsRune("_-.'’°", r) }

// isFiller takes short words for the articles and prepositions of other languages.
func isFiller(word string, isLast bool) bool {
	lowered := strings.ToLower(word)
	return fillers[lowered] || sentenceWords[lowered] ||
		lower.all(word) && (len(word) < minWord || len(word) == minWord && !isLast)
}

// isEnglishName reports whether a name has English or technical words, and no others.
func isEnglishName(name string) bool {
	for word := range wordsOf(name) {
		if len(word) >= minWord && !isEnglish(strings.ToLower(word)) {
			return false
		}
	}
	return !nonASCII.any(name)
}
