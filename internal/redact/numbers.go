package redact

import (
	"regexp"
	"strconv"
	"strings"

	"earshot/internal/english"
)

// personalFormat is personal data that its form gives away, with no name beside it.
type personalFormat struct {
	kind kind
	// layout is the text with every digit as 9 and every capital as A.
	layout string
	valid  func(text string) bool
}

var personalFormats = []personalFormat{
	{kindPhone, "(999) 999-9999", isAmericanPhone},
	{kindPhone, "(999)999-9999", isAmericanPhone},
	{kindPhone, "999-999-9999", isAmericanPhone},
	{kindPhone, "(99) 99999-9999", func(text string) bool { return text[5] == '9' }},
	{kindPhone, "999.999.9999", isAmericanPhone},
	{kindPhone, "9-999-999-9999", func(text string) bool { return text[0] == '1' && isAmericanPhone(text[2:]) }},
	{kindPhone, "99 99 99 99 99", func(text string) bool { return text[:2] == "06" || text[:2] == "07" }},
	{kindPhone, "99999999999", func(text string) bool { return text[:2] == "07" }},
	{kindNationalID, "999-99-9999", isSSN},
	{kindNationalID, "999.999.999-99", func(string) bool { return true }},
	{kindNationalID, "99999999A", isDNI},
	{kindNationalID, "A9999999A", isDNI},
	{kindNationalID, "A9999999A", func(text string) bool { return text[0] == 'S' || text[0] == 'T' }},
	{kindNationalID, "AA999999A", isNINO},
	{kindNationalID, "AA 99 99 99 A", isNINO},
	{kindNationalID, "AAAAAA99A99A999A", func(text string) bool { return strings.ContainsAny(text[8:9], "ABCDEHLMPRST") }},
	{kindNationalID, "AAAAA9999A", func(text string) bool { return text[3] == 'P' }},
	{kindNationalID, "999999-9999", isPersonnummer},
	{kindNationalID, "99999999-9999", func(text string) bool { return text[:2] == "19" && isPersonnummer(text[2:]) }},
	{kindNationalID, "999999999999999999", isChineseID},
	{kindNationalID, "99999999999999999A", isChineseID},
}

var formatStart, formatChar = newClass(digitChars + capitalChars + "+("), newClass(digitChars + upperChars + "+(). -")

// findPersonalFormats finds phone numbers, IBANs, national ids, streets and full names.
func (s *scan) findPersonalFormats() {
	text := s.text
	for i := formatStart.find(text, 0); i < len(text); i = formatStart.find(text, i) {
		if standsAlone(text, i-1, -1) {
			if end := s.markFormatAt(i); end > 0 {
				i = end
				continue
			}
		}
		i = max(alnum.skip(text, i), i+1)
	}
}

func (s *scan) markFormatAt(i int) int {
	text := s.text
	const longestLetters, shortest = 7, 9
	if capital[text[i]] && !ibanChar.at(text, i+1) {
		return s.markFullName(i)
	}
	if !digit.any(text[i:min(i+longestLetters, len(text))]) || byteAt(text, i+2) == ':' || s.markOldDate(i) ||
		hasLayout(text[i:], "9999-99-99") {
		return 0
	}
	if end := s.markStreet(i); end > 0 {
		return end
	}
	if formatChar.skip(text[:min(i+shortest, len(text))], i) < i+shortest {
		return 0
	}
	if end := max(s.dialledEnd(i), trunkNumberEnd(text, i)); end > 0 {
		s.mark(end-len(strings.TrimPrefix(text[i:end], "+")), end, kindPhone)
		return end
	}
	if end := ibanEnd(text, i); end > 0 {
		s.mark(i, end, kindBankAccount)
		return end
	}
	run := alnum.skip(text, i) - i
	for _, f := range personalFormats {
		if alnum.at(f.layout, run) || run > len(f.layout) {
			continue // Its first group has another length.
		}
		end := i + len(f.layout)
		if hasLayout(text[i:], f.layout) && standsAlone(text, end, 1) && f.valid(text[i:end]) &&
			!followsReference(text, i) {
			s.mark(i, end, f.kind)
			return end
		}
	}
	return 0
}

var (
	birthWords = english.Set("dob birth born birthday birthdate")
	// lifeYear is in the date of an adult's birth. The first and last days of a year are more often limits.
	lifeYear = regexp.MustCompile(`\b(?:19[1-9]|200)\d\b`)
	yearEdge = regexp.MustCompile(`\b(?:0?1.0?1|12.31|31.12)\b`)
)

// markOldDate takes a day decades ago, in no field of its own, for a date of birth if that or a person is at hand.
func (s *scan) markOldDate(start int) bool {
	rest := s.text[start:min(start+len("30 September 1999"), len(s.text))]
	if !strings.Contains(rest, "19") && !strings.Contains(rest, "200") || isFieldValue(s.text, start) {
		return false
	}
	date := personalShapes[birthDateName].shape.FindString(rest)
	if !lifeYear.MatchString(date) || yearEdge.MatchString(date) || strings.Contains(date, "T") ||
		!isPersonalValue(birthDateName, date) {
		return false
	}
	if isNear(s.text, start, birthWords) {
		s.mark(start, start+len(date), kindBirthDate)
	}
	s.suspect(start, start+len(date), kindBirthDate)
	return true
}

// isFieldValue reports whether what starts at i has a name of its own, other than one such as "expected".
func isFieldValue(text string, i int) bool {
	label, from := labelBefore(text, i)
	return strings.ContainsAny(text[from:i], ":=") && !citingWords[strings.ToLower(label)]
}

func hasLayout(text, layout string) bool {
	if len(text) < len(layout) {
		return false
	}
	for i := range len(layout) {
		c, want := text[i], layout[i]
		if want == '9' && !digit[c] || want == 'A' && !upper[c] || !alnum[want] && c != want {
			return false
		}
	}
	return true
}

var (
	referenceWords = strings.Fields(`order invoice sku ref reference ticket tracking part build version account
		campaign upc ean gtin waybill awb serial`)
	referenceGap = newClass(`"':= #/`)
)

// followsReference reports whether the word before a number says that it is a thing's.
func followsReference(text string, start int) bool {
	name := text[:referenceGap.skipBack(text, start)]
	for _, tail := range []string{"id", "number"} {
		name, _ = cutSuffixFold(name, tail)
	}
	return endsInAny(strings.TrimRight(name, "_- "), referenceWords)
}

var phoneGap = newClass(" -.()")

var (
	// callWords lead up to a phone number, though they have other uses too.
	callWords = english.Set(`to from call calls called calling caller callee dial dialed dialled text texted sms me ani
		dnis dst destination originator sender recipient recipients receiver callerid contact subscriber address`)
	phoneWords = english.Set("phone phones mobile telephone landline texting reach caller voicemail whatsapp")
	callGap    = newClass(digitChars + quoteChars + " :=>[,")
	// notDialled is a date, a time in seconds, an IP address, a limit or a size.
	notDialled = regexp.MustCompile(
		`^(?:20[0-3]\d|1\d{9}\b|\d+[./]\d|\d\d-\d\d-|[\d ]+\d{4}-\d\d-\d\d |2147483|4294967|\d+(?:0000\b| bytes))`)
)

// dialledEnd returns the end of a number with a plus or, after such a word, without one. Otherwise it returns 0,
// and a number that no name claims is left as a suspect.
func (s *scan) dialledEnd(start int) int {
	const national = 10
	if s.text[start] == '+' {
		return phoneEnd(s.text, start+1)
	}
	lead, rest := s.text[max(start-glance/2, 0):start], s.ahead(start)
	for _, tail := range []string{" on", " at", "_id", "_number", "Number"} {
		lead = strings.TrimSuffix(lead[:callGap.skipBack(lead, len(lead))], tail)
	}
	word := strings.ToLower(lead[letter.skipBack(lead, len(lead)):])
	isCalled := callWords[word] || word == "number" && isNear(s.text, start, phoneWords)
	if !isCalled && !isUnclaimed(s.text, start) || notDialled.MatchString(rest) {
		return 0
	}
	found := personalShapes[phoneName].shape.FindString(rest)
	if n := digit.count(found); n < national || n > national && found[0] != '0' && phoneEnd(found, 0) == 0 {
		return 0
	}
	if !isCalled && !isNear(s.text, start, phoneWords) {
		s.suspect(start, start+len(found), kindPhone)
		return 0
	}
	return start + len(found)
}

// isUnclaimed reports whether a number has no name. Any noun names plain digits, which are more often an id.
func isUnclaimed(text string, start int) bool {
	if isFieldValue(text, start) || followsReference(text, start) {
		return false
	}
	isPlain := text[start] != '0' && hasLayout(text[start:], "9999999999")
	word := wordBefore(text, &start)
	return !isPlain || word == "" || sentenceWords[word] || phoneWords[word]
}

// phoneEnd returns the end of the number whose country code is at start, or 0. Its length must suit that country.
func phoneEnd(text string, start int) (end int) {
	const minDigits, maxDigits, maxGap = 9, 15, 2
	digits := make([]byte, 0, maxDigits)
	for i := start; digit.at(text, i); {
		next := digit.skip(text, i)
		if len(digits)+next-i > maxDigits {
			break
		}
		if text[i:next] != "0" || byteAt(text, i-1) != '(' {
			digits = append(digits, text[i:next]...)
		}
		// A coordinate or an amount has one point. A phone number has none, or several.
		isAmount := strings.Count(text[start:next], ".") == 1 && !strings.HasPrefix(text[start:], "1.")
		if len(digits) >= minDigits && !alnum.at(text, next) && !isAmount && isPhoneLength(digits) {
			end = next
		}
		if i = phoneGap.skip(text, next); i-next > maxGap {
			break
		}
	}
	return end
}

func isPhoneLength(digits []byte) bool {
	code := 0
	for i, c := range digits[:3] {
		if code = code*10 + int(c-'0'); phoneLengths[code] != 0 {
			return digits[0] != '0' && phoneLengths[code]&(1<<(len(digits)-i-1)) != 0
		}
	}
	return false
}

// trunkNumber is a number as dialled within most countries: a 0 and an area code, then groups of digits.
var trunkNumber = regexp.MustCompile(`^(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ -])\d{3,8}(?:[ -]\d{3,4}|(?: \d\d){2})?\b`)

// trunkNumberEnd returns the end of such a number at start, or 0.
func trunkNumberEnd(text string, start int) int {
	const minDigits, maxDigits = 10, 12
	if text[start] != '0' && text[start] != '(' || !phoneGap.at(text, digit.skip(text, start+1)) {
		return 0
	}
	found := trunkNumber.FindString(text[start:min(start+2*maxDigits, len(text))])
	end, n := start+len(found), digit.count(found)
	if n < minDigits || n > maxDigits || !standsAlone(text, end, 1) || followsReference(text, start) {
		return 0
	}
	return end
}

func isAmericanPhone(text string) bool { return strings.TrimPrefix(text, "(")[0] >= '2' }

// ibanEnd returns the end of the IBAN at start, which may be written in groups of four, or 0. Its check digits are not
// tested, since a mistyped IBAN gives the right one away.
func ibanEnd(text string, start int) int {
	const group = 4
	if !hasLayout(text[start:], "AA99") {
		return 0
	}
	_, length, _ := strings.Cut(ibanLengths, text[start:start+2])
	left, _ := strconv.Atoi(length[:digit.skip(length, 0)]) // It is 0 for an unknown country.
	for i := start; ; {
		end := ibanChar.skip(text, i)
		if left -= end - i; left == 0 && !alnum.at(text, end) {
			return end
		}
		if left <= 0 || end-i != group || byteAt(text, end) != ' ' && byteAt(text, end) != '-' {
			return 0
		}
		i = end + 1
	}
}

var ibanChar = newClass(upperChars + digitChars)

// ibanLengths gives each country and the length of its IBANs.
const ibanLengths = `AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28
	EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30
	KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29
	PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30`
