package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"earshot/internal/english"
)

const streetWords = `(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Terrace|Place|Way|` +
	`Close|Crescent|Parkway|Pkwy|Highway|Hwy|Circle|Trail|Square|Plaza|Quay|Wharf|Row|Mews|Gardens|Grove|Walk|Parade|` +
	`Rise|Hill|Park|Alley|Pike|Esplanade|Heights|Ridge|Crossing|Loop|Cove|Yard|Cres|Tce|Cir|` +
	`Marg|STREET|ST|AVE|ROAD|RD|BLVD)\b`

const townName = `\p{Lu}[\pL'’-]+(?: \p{Lu}[\pL'’-]+){0,2}`

var (
	street = regexp.MustCompile(`^\d{1,5}[A-Za-z]?,? (?:(?:\p{Lu}[\pL'.]*|\d+(?i:st|nd|rd|th)) ){1,3}` + streetWords +
		`(?: [NS][EW]\b)?(?:\.?,? ` + unit + `)?`)
	// mayBeStreet is a number and capitalised words, whatever the last one is.
	mayBeStreet = regexp.MustCompile(`^\d{1,4}[A-Za-z]?(?: \p{Lu}\p{Ll}+){2,3}`)
	town        = regexp.MustCompile(`^[,\n] ?\p{Lu}[\pL ]+,? [A-Z]{2}\b`)
	placeWords  = english.Set("address lives home residence pickup dropoff deliver delivery parcel parcels postcode")
	// streetAfter is the name of a street that follows its number and its word: 14 impasse des Lilas.
	streetAfter = regexp.MustCompile(`^ (?:\p{Ll}{1,3}[ '’]){0,2}` + fullName)
	streetGap   = newClass(" ,.")
	houseNumber = regexp.MustCompile(`^\d{1,4}(?:[A-Za-z]|[ -][A-Z])?(?:[/-]\d{1,3}[A-Za-z]?){0,2}\b(?:, \d+[º°] ?[A-Z]?|` +
		`,? (?i:кв|корп|apto?|ap|m|lok|daire|kat|bl|sc|piso|depto|int|blok|top|bus)[.:]? ?\d+[A-Z]?)*`)
	// postalTown is the rest of an address. Without the postcode, a town could be any capitalised word.
	postalTown = regexp.MustCompile(`^\.?(?:, |,?\r?\n)(?:` +
		`(?:\d{4,6}|\d{3} \d\d|\d{4} ?[A-Z]{2}|\d{2,5}-\d{3}) ` + townName + `|(?:` + townName + `(?:,? |,?\r?\n)){1,2}` +
		`(?:[A-Z]{2,3} \d{4,5}(?:-\d{4})?|(?:[A-Z]{2} )?[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d])\b)`)
)

// markStreet takes the number at start for that of a house if a street's name is beside it. It returns the end of
// both, or 0.
func (s *scan) markStreet(start int) int {
	if digits := digit.skip(s.text, start) - start; digits == 0 || digits > minCode+1 {
		return 0
	}
	from, end := start, s.streetEnd(start)
	if end == 0 {
		from, end = s.streetBefore(start)
	}
	s.mark(from, end, kindAddress)
	return end
}

// streetEnd returns the end of a street that starts with its number, or 0.
func (s *scan) streetEnd(start int) int {
	rest := s.ahead(start)
	word := streetGap.skip(rest, alnum.skip(rest, 0))
	wordEnd := alphabetic.skip(rest, word)
	if byteAt(rest, word-1) != ' ' || wordEnd == word || strings.IndexByte(" .'", byteAt(rest, wordEnd)) < 0 ||
		!capital.any(rest[wordEnd:min(wordEnd+len(" de la X"), len(rest))]) {
		return 0
	}
	if isStreetWord(rest[word:wordEnd]) && streetAfter.MatchString(rest[wordEnd:]) {
		return start + wordEnd + len(streetAfter.FindString(rest[wordEnd:]))
	}
	if !upper.at(rest, word) && !digit.at(rest, word) || httpStatus.MatchString(rest) {
		return 0
	}
	if found := street.FindString(rest); found != "" {
		return start + len(found)
	}
	found := mayBeStreet.FindString(rest)
	if found == "" || !slices.ContainsFunc(strings.Fields(found)[1:], isRare) {
		return 0
	}
	if !isNear(s.text, start, placeWords) && !town.MatchString(s.ahead(start+len(found))) {
		s.suspect(start, start+len(found), kindAddress)
		return 0
	}
	return start + len(found)
}

// streetBefore returns the bounds of a street that ends with the number at start, or zeros. It needs a word for a
// street, or a postcode after it.
func (s *scan) streetBefore(start int) (from, end int) {
	const maxWords, longestParticle, shortestCompound = 6, len("della"), len("Parkweg") + 1
	lead := s.text[max(start-glance, 0):start]
	last, _ := wordUpTo(lead, len(lead), spaces)
	if !blank.at(lead, len(lead)-1) || sentenceWords[last] || len(last) > minWord && lower.all(last) && isKnown(last) {
		return 0, 0
	}
	from, isNamed, isStreet := len(strings.TrimSuffix(lead, ": ")), false, false
	for n := range maxWords {
		wordEnd := streetGap.skipBack(lead, from)
		wordStart := alphabetic.skipBack(lead, wordEnd)
		word := lead[wordStart:wordEnd]
		first, _ := utf8.DecodeRuneInString(word)
		isName := unicode.In(first, unicode.Lu, unicode.Lo)
		if !unicode.IsLetter(first) || upper.all(word) && len(word) > 1 ||
			isStreet && (isNamed || !isName) || n == 1 && !isName && !isNamed && !isStreet && len(word) > minWord {
			break
		}
		namesStreet := isStreetWord(word)
		if !namesStreet && !isName && (len(word) > longestParticle || sentenceWords[word]) {
			break
		}
		isNamed = isNamed || isName && len(word) >= minWord && (!namesStreet || len(word) >= shortestCompound)
		from, isStreet = wordStart, isStreet || namesStreet
	}
	if !isNamed || !isStreet && isEnglishName(lead[from:]) {
		return 0, 0
	}
	end = start + len(houseNumber.FindString(s.ahead(start)))
	if end == start || !isStreet && !postalTown.MatchString(s.ahead(end)) {
		return 0, 0
	}
	return start - len(lead) + from, end
}

// isStreetWord also knows the words that are too common in other senses to be stems.
func isStreetWord(word string) bool {
	return word == "Via" || stemRole(word) == streetName ||
		upper.at(word, 0) && hasEnding(word, []string{"str", "ntie"})
}
