package redact

import (
	"regexp"
	"slices"
	"strings"

	"earshot/internal/english"
)

const streetWords = `(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Terrace|Place|Way|` +
	`Close|Crescent|Parkway|Pkwy|Highway|Hwy|Circle|Trail|Square|Plaza|Quay|Wharf|Row|Mews|Gardens|Grove|Walk|Parade|` +
	`Rise|Hill|Park|Alley|Pike|Esplanade|Heights|Ridge|Crossing|Loop|Cove|Yard|Cres|Tce|Cir|` +
	`Marg|STREET|ST|AVE|ROAD|RD|BLVD)\b`

var street = regexp.MustCompile(`^\d{1,5}[A-Za-z]? (?:(?:\p{Lu}[\pL'.]*|\d+(?i:st|nd|rd|th)) ){1,3}` + streetWords +
	`(?: [NS][EW]\b)?(?:\.?,? ` + unit + `)?`)

var (
	// mayBeStreet is a number and capitalised words, whatever the last one is.
	mayBeStreet = regexp.MustCompile(`^\d{1,4}[A-Za-z]?(?: \p{Lu}\p{Ll}+){2,3}`)
	errorStatus = regexp.MustCompile(`^[45]\d\d `)
	town        = regexp.MustCompile(`^[,\n] ?\p{Lu}[\pL ]+,? [A-Z]{2}\b`)
	placeWords  = english.Set("address lives home residence pickup dropoff deliver delivery parcel parcels postcode")
)

const townName = `\p{Lu}[\pL'’-]+(?: \p{Lu}[\pL'’-]+){0,2}`

// postalTown is the rest of an address after its street. Without the postcode, a town could be any capitalised word.
var postalTown = regexp.MustCompile(`^\.?(?:, |,?\r?\n)(?:` +
	`(?:\d{4,6}|\d{3} \d\d|\d{4} ?[A-Z]{2}|\d{2,5}-\d{3}) ` + townName + `|(?:` + townName + `(?:,? |,?\r?\n)){1,2}` +
	`(?:[A-Z]{2,3} \d{4,5}(?:-\d{4})?|(?:[A-Z]{2} )?[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d])\b)`)

// markStreet marks a street written as in English, "12 Elm Road", and returns its end, or 0.
func (s *scan) markStreet(start int) int {
	text, name := s.text, alnum.skip(s.text, start)+1
	isOrdinal := digit.at(text, name) && lower.at(text, digit.skip(text, name))
	if !digit[text[start]] || byteAt(text, name-1) != ' ' || !upper.at(text, name) && !isOrdinal {
		return 0
	}
	found := street.FindString(s.ahead(start))
	isSure := found != ""
	if !isSure {
		found = mayBeStreet.FindString(s.ahead(start))
		if strings.HasSuffix(found, "s") || !endsPhrase(text, start+len(found)) ||
			!slices.ContainsFunc(strings.Fields(found[min(name-start, len(found)):]), isRare) {
			return 0
		}
		isSure = town.MatchString(s.ahead(start+len(found))) ||
			!errorStatus.MatchString(found) && isNear(text, start, placeWords)
	}
	switch end := start + len(found); {
	case httpStatus.MatchString(found):
	case isSure:
		s.mark(start, end, kindAddress)
		return end
	default:
		s.suspect(start, end, kindAddress)
	}
	return 0
}
