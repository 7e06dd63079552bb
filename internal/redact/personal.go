package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	month    = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	nameWord = `\p{Lu}(?:(?:\pL{0,2}|rof)\.|[\pL'’-]*)`
	// fullName allows for particles, as in "Ana de la Cruz", and for the plus that a form makes of a space.
	fullName  = nameWord + `(?:(?:,?[ +]|/)` + particles + nameWord + `){0,3}`
	particles = `(?:(?:d[aeiou]|de[lnrs]|dos|l[ae]|v[ao]n|bin|al) )*`
	givenName = `(?:Ma?c|[OD]['’]|Ó )?\p{Lu}\p{Ll}+(?:-\pL\p{Ll}+)?`
	// unit is a part of a building, which may stand before its street or after it.
	unit = `(?:(?:Flat|Apt|Apartment|Unit|Suite|Ste|Floor)\.? #?|#)(?:[A-Z]?\d+[A-Za-z]?|[A-Z])\b`
)

// personalShapes says what each kind of personal data looks like after its name. What does not look so is a remark
// about the field, or a broken value that the report is about, and stays.
var personalShapes = map[role]struct {
	kind      kind
	shape     *regexp.Regexp
	minDigits int
}{
	phoneName:       {kindPhone, regexp.MustCompile(`^\+?\(?\d{1,15}(?:(?:[ ./+-]|\) ?| ?\()\d{1,10}){0,6}\b`), 7},
	nationalIDName:  {kindNationalID, regexp.MustCompile(`^` + groupedID), 5},
	bankAccountName: {kindBankAccount, regexp.MustCompile(`^` + groupedID), 7},
	cardName:        {kindCard, regexp.MustCompile(`^(?:\d{13,19}|\d{4}(?:[ -]\d{4,6}){2,3})\b`), minCardDigits},
	birthDateName: {kindBirthDate, regexp.MustCompile(`^(?:\d{1,4}(?:[-/.年]|[.년] )\d\d?(?:[-/.月]|[.월] )` +
		`\d{1,4}(?:T[\d:.]+Z?|[日일])?|(?:19|20)\d{6}\b|` +
		`\d\d?(?:st|nd|rd|th|er|\.)?[ -]?(?:de |of )?\pL{3,12}[.,]?[ -]?(?:de )?\d{4}\b|` +
		month + ` \d\d?(?:st|nd|rd|th)?,? \d{4})`), 4},
	streetName: {kindAddress, regexp.MustCompile(`^[\pL\d][\pL\d .'’#/+-]*[\pL\d]`), 0},
	maybeStreet: {kindAddress, regexp.MustCompile(`^(?:` + unit + `, )?(?:` +
		`\d{1,5}[A-Za-z]?,?[ +](?:(?:rue|avenue|via|de|du|des|la|\d+(?:st|nd|rd|th)) )*` + fullName + `|` +
		`(?:[a-z]{1,5}\.? )?` + nameWord + `(?: [\pL.'-]+){0,3},? \d{1,4}(?:[/-]\d+| ?[A-Za-z])?(?:$|[,\n])|` +
		`\p{Lo}[\p{Lo} ]+\d[\p{Lo}\d-]*)`), 1},
	personName: {kindName, regexp.MustCompile(`^(?:` + particles + fullName + `|\p{Lo}[\p{Lo}\pM 　]{0,16}[\p{Lo}\pM])`), 0},
}

const groupedID = `(?:[A-Za-z]*\d[A-Za-z\d]*|[A-Z]+)(?:[ ./-](?:[A-Za-z]*\d[A-Za-z\d]*|[A-Z]{4}\b))*(?:[ -][A-Z]\b)?\b`

var (
	// unsetDates are what programs write when they have no date, and Go's layout of one.
	unsetDates   = []string{"0000-00-00", "0001-01-01", "1900-01-01", "1970-01-01", "2006-01-02"}
	streetWord   = regexp.MustCompile(` ` + streetWords)
	versionStart = regexp.MustCompile(`^\d[. ]\d\d?[. ]`)
	dated        = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d|[A-Z]{3}-\d{4}-)`)
	wholeName    = regexp.MustCompile(`^` + fullName + `$`)
	nameStart    = regexp.MustCompile(`^` + particles + `\p{Lu}`)
	anyName      = regexp.MustCompile(`^\pL[\pL\pM'’., -]*$`)
	anyStreet    = regexp.MustCompile(`^(?:\p{Lo}|(?:[\pL\d.,/-]+ ){0,3}\p{Lu}[\pL.]+ |\d+,? \pL)` +
		`[\pL\pM\d ,.'’#/:º°-]+$`)
	httpStatus = regexp.MustCompile(`^[1-5]\d\d (?:OK|Not|Bad|Internal|Un[a-z]+|Forbidden|Conflict|Created|Too|` +
		`Service)\b`)
)

// markPersonal marks the value of a field for personal data, and returns its end, or 0 if it is no such data.
func (s *scan) markPersonal(r role, l link) int {
	start, rest := s.valueAt(l)
	delimited := l.end > 0 || start > l.value
	if r == birthDateName && strings.IndexAny(rest, "{[") == 0 && !delimited {
		return s.markDateParts(start, rest)
	}
	inWords := r >= streetName
	// In a sentence, the words after "name" or "street" are seldom its value.
	loose := l.strength < labelled && r != maybeStreet && (!delimited && !l.announced || r == maybePerson)
	if rest == "" || inWords && loose {
		return 0
	}
	if end := assigner.find(rest, 0); inWords && !delimited && end < len(rest) &&
		(roleOf(rest[:end]) != harmless ||
			alnum.at(rest, end+1) && blank.any(rest[:end]) && rest[end] == s.text[l.separator]) {
		rest = rest[:nameChar.skipBack(rest, end)] // The next field starts there: "Ann Lee, Mobile: …".
	}
	if r == maybePerson {
		s.noteMaybeName(l, start, rest, delimited)
		return 0
	}
	if !inWords && !digit.any(rest[:min(len(rest), minGenerated)]) || inWords && !delimited && isLowerCase(rest) {
		return 0
	}
	rule := personalShapes[r]
	found := strings.TrimRight(rule.shape.FindString(rest), ".,\n")
	if delimited && (r == personName && anyName.MatchString(rest) ||
		rule.kind == kindAddress && (found != "" || anyStreet.MatchString(rest))) {
		found = rest
	}
	if r == personName && digit.at(rest, len(found)) || digit.count(found) < rule.minDigits ||
		!isPersonalValue(r, found) {
		return 0
	}
	end := start + len(found)
	if found[0] == '+' {
		start++ // Whether a number has its plus is often the point.
	}
	s.mark(start, end, rule.kind)
	return end
}

// isLowerCase looks past the particles of a surname such as "van Dijk".
func isLowerCase(text string) bool { return lower.at(text, 0) && !nameStart.MatchString(text) }

func isPersonalValue(r role, text string) bool {
	if strings.Trim(text, "0 -") == "" {
		return false
	}
	switch r {
	case birthDateName:
		return !slices.Contains(unsetDates, text[:min(len(text), len(unsetDates[0]))])
	case personName:
		first, _, _ := strings.Cut(text, " ")
		isWord := isLowerCase(text) && isOrdinary(first) || roleOf(text) == personName
		return len(text) > 1 && !isWord && !isRemark(text) && !isStandIn(text) && (first == text || !isThing(text))
	case streetName, maybeStreet:
		isPlace := digit.any(text) || streetWord.MatchString(text) || !isThing(text) && !lower.at(text, 0)
		return isPlace && strings.ContainsFunc(text, isLetter) && !isRemark(text) && !httpStatus.MatchString(text)
	case cardName:
		return text[0] > '1'
	case phoneName:
		return !timestamp.MatchString(text) && !versionStart.MatchString(text)
	default:
		return !dated.MatchString(text)
	}
}

// markDateParts handles {"day": 1, "month": 2, "year": 1990} and [1990, 2, 1].
func (s *scan) markDateParts(start int, rest string) int {
	object := rest[:max(strings.IndexAny(rest, "}]"), 0)]
	if !digit.anyRun(object, isLifeYear) {
		return 0
	}
	for i := digit.find(object, 0); i < len(object); i = digit.find(object, digit.skip(object, i)) {
		s.mark(start+i, start+digit.skip(object, i), kindBirthDate)
	}
	return start + len(object)
}
