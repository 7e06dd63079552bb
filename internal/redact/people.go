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
	san santa los las hong buenos kuala costa sri puerto são sao abu saudi google microsoft amazon apache
	sonnet opus haiku pharma university hospital clinic hotel airport station foundation`)

var (
	givenNames = listed(nameLists, 0, "will hope dawn summer winter lin tan chan")
	surnames   = listed(nameLists, 1, "day bird wolf")
	// onlyNames are in the lists of words merely because people write them in lower case too.
	onlyNames = english.Set("ali allen ben dan frank jack martin matt nick phil sam smith tim tom")
	// surnameEndings are those of the languages that the census has few names from.
	surnameEndings = strings.Fields(`ov ova ev eva ski ska sky wicz czyk enko chuk vich vic ić sen sson qvist quist berg
		ström gaard nen mann meyer ez escu oglu oğlu poulos akis elli etti ucci yan moto mura shima yama nathan
		raman swamy`)
)

func isListedName(word string) bool { return givenNames()[word] || surnames()[word] }

// isEnglish reports whether a word in lower case is in a dictionary, and is no given name.
func isEnglish(word string) bool {
	return (isKnown(word) || rarerWords()[word]) && !givenNames()[word] && !onlyNames[word]
}

// isRare reports whether a word is no English one, or is often a name.
func isRare(word string) bool {
	word = strings.ToLower(word)
	return isListedName(word) || !isEnglish(word)
}

// isThing reports whether capitalised words name something other than a person.
func isThing(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '.' || r == ',' })
	return slices.ContainsFunc(words, func(word string) bool { return thingWords[word] }) ||
		!slices.ContainsFunc(words, func(word string) bool { return !isAllKnown(word) || givenNames()[word] })
}

// isPerson judges the first and last words of a name. Listed names need no cue. Words that are merely rare need one.
func isPerson(first, last string, isCued func() bool) bool {
	first, last = strings.ToLower(first), strings.ToLower(last)
	if givenNames()[first] {
		return isRare(last) && last != "doe" && (!isEnglish(first) || !isEnglish(last) || isCued())
	}
	return !isEnglish(first) && isRare(last) &&
		(!isEnglish(last) && (surnames()[last] || hasEnding(last, surnameEndings)) || isCued())
}

var (
	capital       = newClass(capitalChars)
	nameBreak     = newClass(spaceChars + digitChars + "\"`,.;:!?=()[]{}<>|/&+_" + string(redacted))
	nameGap       = newClass(", +")
	particleWords = strings.Fields("da de di do du del der dos van von bin al")
	valueLead     = newClass(quoteChars + ":=>|")
	namePair      = regexp.MustCompile(`^(?:[A-Z]\.|` + givenName + `)` +
		`(?:,?[ +](?:[A-Z]\.? |` + particles + `)?` + givenName + `){1,3}`)
	company = regexp.MustCompile(`^,? (?:Ltd|Inc|LLC|GmbH|S\.?[ALR]|A[BGS]|B\.?V|Oy)\b`)
	// thingLabels lead up to the name of a thing or a place.
	thingLabels = strings.Fields(`product products item project projects plan plans file title company business org
		organization merchant vendor supplier brand store shop bank carrier provider app service city town locality state
		region province county country district location place venue hotel property station port airport origin
		destination zone model device browser os platform font color theme album track team restaurant drug medication
		category campaign event workspace issuer make status type course manufacturer employer insurer publisher airline
		school neighbourhood neighborhood area site stop route league club collection series variety dish ingredient
		artist genre vehicle vessel terminal crop wine holiday language currency diagnosis test breed species material
		style game room menu facility network library framework tool warehouse campus branch market movie book
		ciudad cidade provincia empresa entreprise`)
	// textLabels lead up to a sentence, whose first word has a capital anyway.
	textLabels = strings.Fields("label error message description reason")
	greetings  = strings.Fields("dear hi hello")
	personCues = slices.Concat([]string{"for", "by", "named", "name is"}, greetings, people)
	goods      = strings.Fields(`sku SKU price Price": gtin quantity qty size version prj_ proj_ "iso
		strength "lat calories brand`)
)

// markFullName knows a name by its words, whatever its field is called. It returns the name's end, or 0.
func (s *scan) markFullName(start int) int {
	text, rest, lead := s.text, s.ahead(start), s.text[:blank.skipBack(s.text, start)]
	first := rest[:nameBreak.find(rest, 0)]
	isInitial := len(first) == 1 && byteAt(rest, 1) == '.'
	next := nameGap.skip(rest, len(first))
	if !isInitial && (next == len(first) || !capital.at(rest, next) &&
		!slices.Contains(particleWords, rest[next:lower.skip(rest, next)])) {
		if len(lead) < start && endsInAny(lead, greetings) && isRare(first) {
			s.mark(start, start+len(first), kindName)
		}
		return 0
	}
	if !isInitial && (!isRare(first) || endsInAny(first, personCues) ||
		stemRole(first) == maybePerson && !isListedName(strings.ToLower(first))) {
		return 0
	}
	name := namePair.FindString(rest)
	end, isValue := start+len(name), valueLead.at(lead, len(lead)-1)
	isLabel := assigner.at(text, end) && !blank.at(text, end+1) && !strings.HasSuffix(lead, "=")
	if name == "" || alnum.at(text, end) || isLabel || isThing(name) || company.MatchString(s.ahead(end)) ||
		namesThing(text, start) || strings.Contains(name, ",") && (!isValue || !quote.at(text, end)) {
		return 0
	}
	last := name[strings.LastIndexAny(name, " +")+1:]
	isCued := func() bool {
		isField := isValue && !endsInAny(text[:parentGap.skipBack(text, start)], textLabels)
		return isField && !slices.ContainsFunc(strings.Fields(name), isEnglishName) || endsInAny(lead, personCues) ||
			!isValue && (nonASCII.any(name) || labelOf(text, start).role >= personName) ||
			strings.HasPrefix(text[end:], "'s") || isNear(text, start, personalWords)
	}
	if isPerson(first, last, isCued) {
		s.mark(start, end, kindName)
	} else if isRare(last) {
		s.suspect(start, end, kindName)
	}
	return end
}

var capitalsName = regexp.MustCompile(`^([A-Z][A-Z'-]+)(?:,? |/)(?:[A-Z] )?([A-Z][A-Z'-]+)\b`)

// noteCapitals suspects two rare words in capitals, as banks and airlines write names.
func (s *scan) noteCapitals(start int) {
	end := upper.skip(s.text, start)
	if end-start < minWord || !upper.at(s.text, nameGap.skip(s.text, end+1)) {
		return
	}
	m := capitalsName.FindStringSubmatch(s.ahead(start))
	if m != nil && len(m[0]) > minLone && isRare(m[1]) && isRare(m[2]) {
		s.suspect(start, start+len(m[0]), kindName)
	}
}

// namesThing reports whether the label before start, or else the record of a bare "name", says that it is a thing's.
func namesThing(text string, start int) bool {
	label, isName := cutSuffixFold(text[:parentGap.skipBack(text, start)], "name")
	if label = strings.TrimRight(label, "_-"); !isName || letter.at(label, len(label)-1) {
		l := labelOf(text, start)
		return endsInAny(label, thingLabels) || l.role == thingName && !l.isEnglish && isFieldValue(text, start)
	}
	from, to := recordAround(text, start)
	return slices.ContainsFunc(goods, func(word string) bool { return strings.Contains(text[from:to], word) }) ||
		endsInAny(text[:parentGap.skipBack(text, len(label))], thingLabels)
}

// suspect is a value that is personal data if the record around it, from..to, holds other such data.
type suspect struct {
	start, end, from, to int
	kind                 kind
}

func (s *scan) suspect(start, end int, k kind) {
	s.suspects = append(s.suspects, suspect{start, end, start - glance/2, end + glance/2, k})
}

// people are the keys of records that are about a person.
var people = strings.Fields(`customer customers user users contact contacts recipient shipping billing billing_details
	patient person owner author employee passenger guest cardholder member members profile applicant buyer
	sender payer payee beneficiary holder student traveler traveller driver rider caller borrower claimant policyholder
	resident attendee assignee candidate donor guardian spouse subscriber teacher doctor nurse courier signer
	reviewer approver`)

// personalWords show that a sentence is about a person.
var personalWords = english.Set("he she his her him who person charged billed refund booked")

var nameParts = strings.Fields("first last given family")

var parentGap = newClass(spaceChars + quoteChars + "{[(:=>-<")

func (s *scan) noteMaybeName(l link, start int, rest string, delimited bool) {
	if lower.at(rest, 0) && !delimited || digit.at(rest, 0) {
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
	key, _ := cutSuffixFold(s.text[:nameChar.skip(s.text, l.name)], "name")
	key, lowered := strings.TrimSuffix(key, "_"), strings.ToLower(rest)
	aboutPerson := endsInAny(key, people) && !upper.all(rest) ||
		endsInAny(key, nameParts) && isListedName(lowered) && !isEnglish(lowered) ||
		endsInAny(parent, people) || endsInAny(parent, []string{"name"}) ||
		stemRole(parent[alphabetic.skipBack(parent, len(parent)):]) == maybePerson
	if aboutPerson && mayBeName(rest) {
		s.mark(start, start+len(rest), kindName)
		return
	}
	s.suspects = append(s.suspects, suspect{start, start + len(rest), from, to, kindName})
}

// mayBeName wants capitals, unless the script has none or a given name comes first.
func mayBeName(text string) bool {
	first, _, isFull := strings.Cut(text, " ")
	isUncased := isFull && givenNames()[first] && !isEnglish(first) || !alnum.any(text) && strings.ToUpper(text) == text
	return (wholeName.MatchString(text) || isUncased && anyName.MatchString(text)) && !isRemark(text) && !isThing(text)
}

// judgeSuspects runs after every other search for personal data.
func (s *scan) judgeSuspects() {
	personal := s.personal
	slices.Sort(personal)
	for _, v := range s.suspects {
		if v.isNear(personal) && (v.kind != kindName || mayBeName(s.text[v.start:v.end])) ||
			v.kind == kindNationalID && v.isNear(s.idNames) {
			s.mark(v.start, v.end, v.kind)
		}
	}
}

func (v suspect) isNear(places []int) bool {
	next, _ := slices.BinarySearch(places, v.from)
	return next < len(places) && places[next] < v.to
}
