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
	labs systems solutions technologies group holdings software studio industries trading traders warehouse daemon
	san santa los las hong buenos kuala costa sri puerto são sao abu saudi google microsoft amazon apache`)

// nameWords are common words that are people's names too.
var nameWords = english.Set(`mark will grace rose bill jack frank max ben sam tom tim lin tan dan don rob pat sue ann ada
	amy eve mia may june april hope joy faith dawn summer rich ray jay lee kim chan brown green white black gray grey
	young king hill wood woods stone hall bell cook baker miller carter hunter walker turner porter mason ward west
	lane park fox wolf bird long day price rice reed banks wells brooks fields rivers bush ford grant page cross
	john james david michael paul peter george smith jones chris martin alex olive winter frost snow swift marsh moss`)

// isThing reports whether capitalised words name something other than a person.
func isThing(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '.' || r == ',' })
	return slices.ContainsFunc(words, func(word string) bool { return thingWords[word] }) ||
		!slices.ContainsFunc(words, func(word string) bool { return !isAllKnown(word) || nameWords[word] })
}

var (
	capital       = newClass(capitalChars)
	nameBreak     = newClass(spaceChars + digitChars + "\"`,.;:!?=()[]{}<>|/&+_" + string(redacted))
	nameGap       = newClass(", +")
	particleWords = strings.Fields("da de di do du del der dos van von bin al")
	valueLead     = newClass(quoteChars + ":=>|")
	namePair      = regexp.MustCompile(`^` + givenName + `(?:,?[ +](?:[A-Z]\.? |` + particles + `)?` + givenName + `){1,3}`)
	// thingLabels lead up to the name of a thing or a place.
	thingLabels = strings.Fields(`product products item project projects plan plans file title company business org
		organization merchant vendor supplier brand store shop bank carrier provider app service city town locality state
		region province county country district location place venue hotel property station port airport origin
		destination zone model device browser os platform font color theme album track team restaurant drug medication
		category campaign event workspace issuer make label error message description reason status type course`)
	personCues   = append(strings.Fields("for by named dear hi hello"), people...)
	thingEndings = strings.Fields("ted ded sed ured dily ble ous ful less ical onal tion sion ity ness ware day lish")
	goods        = strings.Fields(`sku SKU price Price gtin quantity qty size version prj_ proj_ "iso`)
)

// markFullName knows a name by its words, which are capitalised and not common, whatever its field is called. In a
// sentence it needs a word for a person before it, or other personal data near it. It returns the name's end, or 0.
func (s *scan) markFullName(start int) int {
	text, rest := s.text, s.ahead(start)
	first := nameBreak.find(rest, 0)
	next := nameGap.skip(rest, first)
	if next == first || !capital.at(rest, next) && !slices.Contains(particleWords, rest[next:lower.skip(rest, next)]) ||
		!isRare(rest[:first]) {
		return 0
	}
	name, lead := namePair.FindString(rest), text[:blank.skipBack(text, start)]
	end, isValue := start+len(name), valueLead.at(lead, len(lead)-1)
	if name == "" || alnum.at(text, end) || assigner.at(text, end) && !blank.at(text, end+1) || isThing(name) ||
		namesThing(text, start) || strings.Contains(name, ",") && (!isValue || !quote.at(text, end)) {
		return 0
	}
	isCued := isValue || endsInAny(lead, personCues) || strings.HasPrefix(text[end:], "'s")
	if rare := isRare(name[strings.LastIndexAny(name, " +")+1:]); rare && isCued {
		s.mark(start, end, kindName)
	} else if rare || !letter.at(text, blank.skip(text, end)) {
		s.maybeNames = append(s.maybeNames, maybeName{start, end, start - glance/2, end + glance/2})
	}
	return end
}

// isRare reports whether a word is rare in English, or often a name.
func isRare(word string) bool {
	word = strings.ToLower(word)
	return nameWords[word] || !isKnown(word) && !hasEnding(word, thingEndings)
}

// namesThing reports whether the label before start, or else the record of a bare "name", says that it is a thing's.
func namesThing(text string, start int) bool {
	label, isName := cutSuffixFold(text[:parentGap.skipBack(text, start)], "name")
	if label = strings.TrimRight(label, "_-"); !isName || letter.at(label, len(label)-1) {
		return endsInAny(label, thingLabels)
	}
	from, to := recordAround(text, start)
	return slices.ContainsFunc(goods, func(word string) bool { return strings.Contains(text[from:to], word) }) ||
		endsInAny(text[:parentGap.skipBack(text, from)], thingLabels) ||
		endsInAny(text[:parentGap.skipBack(text, len(label))], thingLabels)
}

// maybeName is a value that is a person's name if the record around it, from..to, holds other personal data.
type maybeName struct{ start, end, from, to int }

// people are the keys of records that are about a person.
var people = strings.Fields(`customer customers user users contact contacts recipient shipping billing billing_details
	patient person owner author employee passenger guest cardholder member members profile applicant buyer
	sender payer payee beneficiary holder student`)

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
		s.mark(start, start+len(rest), kindName)
		return
	}
	s.maybeNames = append(s.maybeNames, maybeName{start, start + len(rest), from, to})
}

func mayBeName(text string) bool {
	return wholeName.MatchString(text) && !isRemark(text) && !isThing(text)
}

// findNamesInRecords runs after every other search for personal data.
func (s *scan) findNamesInRecords() {
	personal := s.personal
	slices.Sort(personal)
	for _, name := range s.maybeNames {
		next, _ := slices.BinarySearch(personal, name.from)
		text := s.text[name.start:name.end]
		if next < len(personal) && personal[next] < name.to && mayBeName(text) {
			s.mark(name.start, name.end, kindName)
		}
	}
}
