package redact

import (
	"regexp"
	"strings"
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
	{kindPhone, "999.999.9999", isAmericanPhone},
	{kindPhone, "9-999-999-9999", func(text string) bool { return text[0] == '1' && isAmericanPhone(text[2:]) }},
	{kindPhone, "999 9999 9999", hasTrunkPrefix},
	{kindPhone, "99999 999999", hasTrunkPrefix},
	{kindPhone, "99999 999 999", hasTrunkPrefix},
	{kindPhone, "9999 999 9999", hasTrunkPrefix},
	{kindPhone, "9999 999 999", hasTrunkPrefix},
	{kindPhone, "9999 99999999", hasTrunkPrefix},
	{kindPhone, "9999 9999999", hasTrunkPrefix},
	{kindPhone, "999-9999-9999", hasTrunkPrefix},
	{kindPhone, "99 99 99 99 99", func(text string) bool { return text[:2] == "06" || text[:2] == "07" }},
	{kindNationalID, "999-99-9999", isSSN},
	{kindNationalID, "999.999.999-99", isCPF},
	{kindNationalID, "99999999A", isDNI},
	{kindNationalID, "A9999999A", isDNI},
	{kindNationalID, "AA999999A", isNINO},
	{kindNationalID, "AA 99 99 99 A", isNINO},
	{kindNationalID, "AAAAAA99A99A999A", func(text string) bool { return strings.ContainsAny(text[8:9], "ABCDEHLMPRST") }},
	{kindNationalID, "AAAAA9999A", func(text string) bool { return text[3] == 'P' }},
	{kindNationalID, "999999-9999", isPersonnummer},
	{kindNationalID, "99999999-9999", func(text string) bool { return text[:2] == "19" && isPersonnummer(text[2:]) }},
	{kindNationalID, "999999999999999999", isChineseID},
	{kindNationalID, "99999999999999999A", isChineseID},
}

var formatStart = newClass(digitChars + upperChars + "+(")

// findPersonalFormats finds phone numbers, IBANs, national ids and streets.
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
	const longestLetters = 7
	if !digit.any(text[i:min(i+longestLetters, len(text))]) {
		return 0
	}
	if end := phoneEnd(text, i); end > 0 {
		s.mark(i+1, end, kindPhone)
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
	if end := streetEnd(text, i); end > 0 {
		s.markNameBefore(i)
		s.mark(i, end, kindAddress)
		return end
	}
	return 0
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
		campaign`)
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

// phoneEnd returns the end of the international number at start, or 0. Its length must be one that its country uses.
func phoneEnd(text string, start int) (end int) {
	const minDigits, maxDigits, maxGap = 9, 15, 2
	if text[start] != '+' {
		return 0
	}
	digits := make([]byte, 0, maxDigits)
	for i := start + 1; digit.at(text, i); {
		next := digit.skip(text, i)
		if len(digits)+next-i > maxDigits {
			break
		}
		if text[i-1:min(next+1, len(text))] != "(0)" {
			digits = append(digits, text[i:next]...)
		}
		// A coordinate or an amount has one point. A phone number has none, or several.
		isAmount := strings.Count(text[start:next], ".") == 1 && !strings.HasPrefix(text[start:], "+1.")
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

// hasTrunkPrefix reports whether a number starts as those dialled within most countries do.
func hasTrunkPrefix(text string) bool { return text[0] == '0' && text[1] != '0' }

func isAmericanPhone(text string) bool { return strings.TrimPrefix(text, "(")[0] >= '2' }

// ibanEnd returns the end of the IBAN at start, which may be written in groups of four, or 0.
func ibanEnd(text string, start int) int {
	const shortest, longest, group = 15, 34, 4
	if !hasLayout(text[start:], "AA99") {
		return 0
	}
	var iban []byte
	for i := start; ; {
		end := ibanChar.skip(text, i)
		if len(iban)+end-i > longest || end == i || alnum.at(text, end) {
			return 0
		}
		iban = append(iban, text[i:end]...)
		if len(iban) >= shortest && strings.Contains(ibanCountries, string(iban[:2])) && passesMod97(iban) {
			return end
		}
		if end-i != group || byteAt(text, end) != ' ' && byteAt(text, end) != '-' {
			return 0
		}
		i = end + 1
	}
}

var ibanChar = newClass(upperChars + digitChars)

const ibanCountries = `AD AE AL AT AZ BA BE BG BH BI BR BY CH CR CY CZ DE DJ DK DO EE EG ES FI FK FO FR GB GE GI
	GL GR GT HN HR HU IE IL IQ IS IT JO KW KZ LB LC LI LT LU LV LY MC MD ME MK MN MR MT MU NI NL NO OM PK PL PS
	PT QA RO RS RU SA SC SD SE SI SK SM SO ST SV TL TN TR UA VA VG XK YE`

func passesMod97(iban []byte) bool {
	rest := 0
	for i := range iban {
		if c := iban[(i+4)%len(iban)]; digit[c] {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c-'A') + 10) % 97
		}
	}
	return rest == 1
}

const streetWords = `(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Terrace|Place|Way|` +
	`Close|Crescent|Parkway)\b`

var street = regexp.MustCompile(`^\d{1,5}[A-Za-z]? (?:(?:\p{Lu}[\pL'.]*|\d+(?:st|nd|rd|th)) ){1,3}` + streetWords)

// streetEnd returns the end of a street written as in English, "12 Elm Road", or 0.
func streetEnd(text string, start int) int {
	const longest = 60
	name := alnum.skip(text, start) + 1
	isOrdinal := digit.at(text, name) && lower.at(text, digit.skip(text, name))
	if !digit[text[start]] || byteAt(text, name-1) != ' ' || !upper.at(text, name) && !isOrdinal {
		return 0
	}
	found := street.FindString(text[start:min(start+longest, len(text))])
	if found == "" || httpStatus.MatchString(found) {
		return 0
	}
	return start + len(found)
}
