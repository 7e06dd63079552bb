package redact

import (
	"regexp"
	"slices"
	"strings"

	"earshot/internal/english"
)

// thingWords give away the name of a company or a product.
var thingWords = english.Set(`inc ltd llc gmbh corp co plc sa ag company team support service services api app
	plan sale store shop newsletter campaign bot account accounts list order report test webhook logistics
	labs systems solutions technologies group holdings software studio industries trading traders warehouse daemon`)

// nameWords are common words that are people's names too.
var nameWords = english.Set(`mark will grace rose bill jack frank max ben sam tom tim lin tan dan don rob pat sue ann ada
	amy eve mia may june april hope joy faith dawn summer rich ray jay lee kim chan brown green white black gray grey
	young king hill wood woods stone hall bell cook baker miller carter hunter walker turner porter mason ward west
	lane park fox wolf bird long day price rice reed banks wells brooks fields rivers bush ford grant page cross`)

// isThing reports whether capitalised words name something other than a person.
func isThing(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '.' || r == ',' })
	return slices.ContainsFunc(words, func(word string) bool { return thingWords[word] }) ||
		!slices.ContainsFunc(words, func(word string) bool { return !isAllKnown(word) || nameWords[word] })
}

// leadingName is a name that leads up to an address: "Ann Lee <ann@example.com>", "Ann Lee, 12 Elm Road".
var leadingName = regexp.MustCompile(`(` + nameWord + `,? ` + nameWord + `(?: ` + nameWord + `)?)(?:"? <|, )$`)

func (s *scan) markNameBefore(address int) {
	from := max(address-glance/2, 0)
	if match := leadingName.FindStringSubmatchIndex(s.text[from:address]); match != nil {
		s.markUnlessThing(from+match[2], from+match[3])
	}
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
	patient person owner author employee passenger guest cardholder member members profile applicant buyer
	sender payer payee beneficiary`)

var parentGap = newClass(spaceChars + quoteChars + "{[(:=>-<")

func (s *scan) noteMaybeName(l link, start int, rest string, delimited bool) {
	if lower.at(rest, 0) || digit.at(rest, 0) {
		return
	}
	if !delimited {
		name := personalShapes[personName].shape.FindString(rest)
		if alnum.at(rest, len(name)) {
			return // Code, such as Contacts.create().
		}
		rest = name
	}
	from, to := recordAround(s.text, l.name)
	// The key of the record, or in YAML and XML the word just before, may say that it is a person.
	parent := s.text[:parentGap.skipBack(s.text, l.name)]
	if byteAt(s.text, from-1) == '{' {
		parent = s.text[:parentGap.skipBack(s.text, from)]
	}
	key := s.text[:nameChar.skip(s.text, l.name)]
	aboutPerson := endsInAny(key, people) || endsInAny(parent, people) || endsInAny(parent, []string{"name"})
	if aboutPerson && mayBeName(rest) && !upper.all(rest) {
		s.markUnlessThing(start, start+len(rest))
		return
	}
	s.noteName(start, start+len(rest), from, to)
}

func mayBeName(text string) bool {
	return wholeName.MatchString(text) && !isRemark(text)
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
		if next < len(personal) && personal[next] < name.to && mayBeName(text) {
			s.markUnlessThing(name.start, name.end)
		}
	}
}
