package redact

import (
	"regexp"
	"slices"
	"strings"

	"earshot/internal/english"
)

const (
	month    = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	nameWord = `\p{Lu}[\pL'’-]*\.?`
	// fullName allows for particles, as in "Ana de la Cruz", and for the plus that a form makes of a space.
	fullName = nameWord + `(?:,?[ +](?:(?:de|del|da|di|la|le|van|von|der|den|bin|al) )*` + nameWord + `){0,3}`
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
	birthDateName: {kindBirthDate, regexp.MustCompile(`^(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:19|20)\d{6}\b|` +
		`\d\d?(?:st|nd|rd|th)?[ -]` + month + `,?[ -]\d{4}|` + month + ` \d\d?(?:st|nd|rd|th)?,? \d{4})`), 4},
	streetName: {kindAddress, regexp.MustCompile(`^[\pL\d][\pL\d .'’#/+-]*[\pL\d]`), 0},
	maybeStreet: {kindAddress, regexp.MustCompile(`^(?:(?:Flat|Apt|Unit|Suite) \w+, )?(?:` +
		`\d{1,5}[A-Za-z]?,?[ +](?:(?:rue|avenue|via|de|du|des|la|\d+(?:st|nd|rd|th)) )*` + fullName + `|` +
		fullName + `,? \d{1,4} ?[A-Za-z]?(?:$|[,\n]))`), 1},
	personName: {kindName, regexp.MustCompile(`^` + fullName), 0},
}

const groupedID = `(?:[A-Za-z]*\d[A-Za-z\d]*|[A-Z]+)(?:[ ./-](?:[A-Za-z]*\d[A-Za-z\d]*|[A-Z]{4}\b))*(?:[ -][A-Z]\b)?\b`

var (
	// unsetDates are what programs write when they have no date.
	unsetDates = []string{"0000-00-00", "0001-01-01", "1900-01-01", "1970-01-01"}
	wholeName  = regexp.MustCompile(`^` + fullName + `$`)
	anyName    = regexp.MustCompile(`^\pL[\pL\pM'’., -]*$`)
	httpStatus = regexp.MustCompile(`^[1-5]\d\d (?:OK|Not|Bad|Internal|Un[a-z]+|Forbidden|Conflict|Created|Too|Service)\b`)
)

// markPersonal marks the value of a field for personal data, and returns its end, or 0 if it is no such data.
func (s *scan) markPersonal(r role, l link) int {
	start, rest := s.valueAt(l)
	delimited := l.end > 0 || start > l.value
	if r == birthDateName && byteAt(rest, 0) == '{' {
		return s.markDateParts(start, rest)
	}
	inWords := r >= streetName
	if rest == "" || inWords && l.bond < labelled && r != maybeStreet && (!delimited && !l.announced || r == maybePerson) {
		return 0
	}
	if r == maybePerson {
		s.noteMaybeName(l, start, rest, delimited)
		return 0
	}
	if !inWords && !digit.any(rest[:min(len(rest), minGenerated)]) || inWords && !delimited && lower.at(rest, 0) {
		return 0
	}
	rule := personalShapes[r]
	found := strings.TrimRight(rule.shape.FindString(rest), ".,\n")
	if delimited && (r == personName && anyName.MatchString(rest) || rule.kind == kindAddress && found != "") {
		found = rest
	}
	if found == "" || countDigits(found) < rule.minDigits || !isPersonalValue(r, found) {
		return 0
	}
	end := start + len(found)
	if found[0] == '+' {
		start++ // Whether a number has its plus is often the point.
	}
	s.mark(start, end, rule.kind)
	return end
}

func isPersonalValue(r role, text string) bool {
	switch r {
	case birthDateName:
		return !slices.Contains(unsetDates, text)
	case personName:
		return !isRemark(text) && !isStandIn(text) && !isThing(text) && (!lower.at(text, 0) || !isOrdinary(strings.Fields(text)[0]))
	case streetName, maybeStreet:
		return letter.any(text) && !isRemark(text) && !httpStatus.MatchString(text) && (digit.any(text) || !isThing(text) && !lower.at(text, 0))
	default:
		return !timestamp.MatchString(text) || countDigits(text) > len("20060102") && r != phoneName
	}
}

func countDigits(text string) (n int) {
	for i := range len(text) {
		if digit[text[i]] {
			n++
		}
	}
	return n
}

// markDateParts handles {"day": 1, "month": 2, "year": 1990}.
func (s *scan) markDateParts(start int, rest string) int {
	object, _, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(object, "year") {
		return 0
	}
	for i := digit.find(object, 0); i < len(object); i = digit.find(object, digit.skip(object, i)) {
		s.mark(start+i, start+digit.skip(object, i), kindBirthDate)
	}
	return start + len(object)
}

// thingWords give away the name of a company or a product.
var thingWords = english.Set(`inc ltd llc gmbh corp co plc sa ag company team support service services api app plan sale
	store shop newsletter campaign bot account list order report test webhook`)

// isThing reports whether capitalised words name something other than a person.
func isThing(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '.' || r == ',' })
	return slices.ContainsFunc(words, func(word string) bool { return thingWords[word] }) ||
		len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !isListed(word) })
}

func (s *scan) markUnlessThing(start, end int) {
	if !isThing(s.text[start:end]) {
		s.mark(start, end, kindName)
	}
}

// maybeName is a value that is a person's name if the record around it, from..to, holds other personal data.
type maybeName struct{ start, end, from, to int }

// people are the keys of records that are about a person.
var people = strings.Fields(`customer customers user users contact contacts recipient shipping billing billing_details
	patient person owner author employee passenger guest cardholder member members profile applicant buyer name`)

var parentGap = newClass(spaceChars + quoteChars + "{[(:=>-<")

func (s *scan) noteMaybeName(l link, start int, rest string, delimited bool) {
	if lower.at(rest, 0) || digit.at(rest, 0) {
		return
	}
	if !delimited {
		rest = personalShapes[personName].shape.FindString(rest)
	}
	from, to := recordAround(s.text, l.name)
	// The key of the record, or in YAML and XML the word just before, may say that it is a person.
	parent := s.text[:parentGap.skipBack(s.text, l.name)]
	if byteAt(s.text, from-1) == '{' {
		parent = s.text[:parentGap.skipBack(s.text, from)]
	}
	aboutPerson := endsInAny(parent, people) || endsInAny(s.text[:nameChar.skip(s.text, l.name)], people[:len(people)-1])
	if aboutPerson && wholeName.MatchString(rest) && !isListed(strings.ToLower(rest)) && !isRemark(rest) && !upper.all(rest) {
		s.markUnlessThing(start, start+len(rest))
		return
	}
	s.noteName(start, start+len(rest), from, to)
}

func (s *scan) noteName(start, end, from, to int) {
	s.maybeNames = append(s.maybeNames, maybeName{start, end, from, to})
}

// findNamesInRecords runs after every other search for personal data.
func (s *scan) findNamesInRecords() {
	personal := s.personal
	slices.Sort(personal)
	for _, name := range s.maybeNames {
		next, _ := slices.BinarySearch(personal, name.from)
		text := s.text[name.start:name.end]
		if next < len(personal) && personal[next] < name.to && wholeName.MatchString(text) && !isListed(strings.ToLower(text)) && !isRemark(text) {
			s.markUnlessThing(name.start, name.end)
		}
	}
}
