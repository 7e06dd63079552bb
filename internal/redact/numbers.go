package redact

import (
	"regexp"
	"strconv"
	"strings"

	"earshot/internal/english"
)

// localPhone is American, Brazilian, French or British, or as dialled within most countries: a 0 and an area code,
// then groups of digits.
var localPhone = regexp.MustCompile(`^(?:(?:1-)?[2-9]\d\d-\d{3}-\d{4}|\([2-9]\d\d\) ?\d{3}-\d{4}|` +
	`[2-9]\d\d\.\d{3}\.\d{4}|\(\d\d\) 9\d{4}-\d{4}|0[67](?: \d\d){4}|07\d{9}|` +
	`(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ -])\d{3,8}(?:[ -]\d{3,4}|(?: \d\d){2})?)\b`)

var formatStart, formatChar = newClass(digitChars + capitalChars + "+("), newClass(digitChars + upperChars + "+()./ -")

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
	const longestLetters, shortest = 7, 8
	if capital[text[i]] && !ibanChar.at(text, i+1) {
		return s.markFullName(i)
	}
	s.noteCapitals(i)
	if !digit.any(text[i:min(i+longestLetters, len(text))]) || byteAt(text, i+2) == ':' || s.markOldDate(i) ||
		digit.skip(text, i) == i+4 && byteAt(text, i+4) == '-' && byteAt(text, i+7) == '-' && !digit.at(text, i+10) {
		return 0
	}
	if end := s.markStreet(i); end > 0 {
		return end
	}
	if formatChar.skip(text[:min(i+shortest, len(text))], i) < i+shortest {
		return 0
	}
	if end := dialledEnd(text, i); end > 0 {
		s.mark(end-len(strings.TrimPrefix(text[i:end], "+")), end, kindPhone) // The plus is often the point.
		return end
	}
	if end := ibanEnd(text, i); end > 0 {
		s.mark(i, end, kindBankAccount)
		return end
	}
	rest := text[i:formatChar.skip(text[:min(i+glance/4, len(text))], i)]
	if digit.count(rest) < minCode {
		return 0
	}
	const minPhone, maxPhone = 10, 12
	found, k := localPhone.FindString(rest), kindPhone
	if n := digit.count(found); n < minPhone || n > maxPhone {
		found, k = leadingNationalID(rest), kindNationalID
	}
	if end := i + len(found); found != "" && standsAlone(text, end, 1) && !followsReference(text, i) {
		s.mark(i, end, k)
		return end
	}
	return s.markLongNumber(i, longNumber.FindString(rest))
}

// isLifeYear reports whether a number is a year in which someone may have been born.
func isLifeYear(number string) bool {
	return len(number) == len("1910") && number >= "1910" && number <= "2023"
}

var birthWords = english.Set("dob birth born birthday birthdate")

// markOldDate takes a day decades ago for a date of birth if that or a person is at hand, and no English label is.
func (s *scan) markOldDate(start int) bool {
	rest := s.text[start:min(start+len("30 сентября 1999"), len(s.text))]
	if !digit.anyRun(rest, isLifeYear) {
		return false
	}
	date := personalShapes[birthDateName].shape.FindString(rest)
	if !digit.anyRun(date, isLifeYear) || !isPersonalValue(birthDateName, date) {
		return false
	}
	l, inField := labelOf(s.text, start), isFieldValue(s.text, start)
	isOld := !strings.Contains(date, "201") && !strings.Contains(date, "202")
	if l.role == birthDateName || isOld && !inField && isNear(s.text, start, birthWords) {
		s.mark(start, start+len(date), kindBirthDate)
	} else if isOld && (!l.isEnglish || !inField) {
		s.suspect(start, start+len(date), kindBirthDate)
	}
	return true
}

// isFieldValue reports whether what starts at i has a name of its own, other than one such as "expected".
func isFieldValue(text string, i int) bool {
	label, from := wordUpTo(text, i, leadGap)
	return strings.ContainsAny(text[from:i], ":=") && !citingWords[strings.ToLower(label)]
}

var referenceWords = strings.Fields(`order invoice sku ref reference ticket tracking part build version account campaign
	upc ean gtin waybill awb serial`)

// followsReference reports whether the word before a number says that it is a thing's.
func followsReference(text string, start int) bool {
	name, _ := cutSuffixFold(text[:valueGap.skipBack(text, start)], "id")
	name, _ = cutSuffixFold(name, "number")
	return endsInAny(strings.TrimRight(name, "_- "), referenceWords)
}

// dialled is a number with its country's code, in at most 15 digits. A coordinate or an amount has one point, and a
// phone number none or several.
var dialled = regexp.MustCompile(
	`^(?:1(?:[ .()-]{0,2}\d){10}|[2-9](?:(?:[ ()-]{0,2}\d){8,14}|\d?\d?(?:\.\d{1,9}){2,5}))\b`)

// dialledEnd returns the end of such a number after a plus or 00 at start, or 0.
func dialledEnd(text string, start int) int {
	rest := text[start:min(start+glance/4, len(text))]
	number := strings.TrimPrefix(strings.TrimPrefix(rest, "+"), "00")
	if len(number) == len(rest) || digit.skip(rest, 0) > len("00358") {
		return 0
	}
	if found := dialled.FindString(number); digit.count(found) >= minLone-1 {
		return start + len(rest) - len(number) + len(found)
	}
	return 0
}

// ibanEnd returns the end of the IBAN at start, which may be written in groups of four, or 0. Its check digits are not
// tested, since a mistyped IBAN gives the right one away.
func ibanEnd(text string, start int) int {
	const group = 4
	if upper.skip(text, start) != start+2 || digit.skip(text, start+2) < start+group {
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
