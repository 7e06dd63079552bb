package redact

import (
	"regexp"
	"strings"

	"earshot/internal/english"
)

var (
	// longNumber is groups of digits and capitals. Only short ones are parted by spaces.
	longNumber = regexp.MustCompile(`^(?:[A-Z]{1,4}-)?(?:(?:[A-Z]{0,2}\d{1,8}|[A-Z]) |[A-Z]*\d[A-Z\d]*[-./])*` +
		`[A-Z]*\d[A-Z\d]*(?:-[A-Z]{1,3})?\b`)
	// numberTail is what a sign joins to one: -KT, (7).
	numberTail = regexp.MustCompile(`^(?:-[A-Z\d]{1,6}\b|\([\dA]\))+`)
	// quantity is a number that is no one's id: a time, a date and a counter, an amount, an IP address or a version.
	quantity = regexp.MustCompile(`^(?:1[5-9]\d{8}(?:\d{3})?$|\D*20[12]\d|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){2}|.*000$|` +
		`2147483|4294967|\d\d?[-/.]\d\d?[-/.]\d)`)
	// idLayout is what sets most national ids apart from counters: groups, or a date of birth at the start.
	idLayout = regexp.MustCompile(`^(?:[^ -]+[ -]|\d\d` + monthAndDay + `|[0-3]\d(?:0[1-9]|1[0-2]))`)
	// callWords lead up to a phone number, though they have other uses too.
	callWords = english.Set(`to from call calls called calling caller callee dial dials dialed dialled text texted sms
		me ani dnis dst destination originator sender recipient recipients receiver callerid contact subscriber address`)
	phoneWords = english.Set("phone phones mobile telephone landline texting reach caller voicemail whatsapp")
	// openWords end the labels that leave open what their number is.
	openWords = append(strings.Fields("number no text"), valueWords...)
)

// markLongNumber judges a long number by its label. One that is not known to be a thing's is a person's if it stands
// near personal data, or has the layout of an id and no English label. It returns the number's end, or 0.
func (s *scan) markLongNumber(start int, number string) int {
	const minLabelled, minUnexplained, maxUnexplained, phoneDigits = 7, 9, 16, 10
	end, digits := start+len(number), digit.count(number)
	if digits < minCode || alnum.count(number) < minLabelled || !standsAlone(s.text, end, 1) {
		return 0
	}
	l := labelOf(s.text, start)
	name, _ := wordUpTo(s.text, start, leadGap)
	isVerb := lower.all(name) && hasEnding(name, []string{"s", "ed"})
	isOpen := isVerb || sentenceWords[name] || endsInAny(name, openWords)
	isPhone := digits >= phoneDigits && (digits == phoneDigits || number[0] == '0' || dialled.MatchString(number))
	k := kindNationalID
	switch {
	case l.role >= phoneName && l.role <= bankAccountName && isPersonalValue(l.role, number):
		k = personalShapes[l.role].kind
	case digits > maxUnexplained, quantity.MatchString(number), strings.HasSuffix(s.text[:start], "::"),
		digit.at(s.text, start-2) && s.text[start-1] == ' ': // It is the rest of a longer number.
		return 0
	case isPhone && (isCallWord(name) || isCallWord(l.noun) || isOpen && isNear(s.text, start, phoneWords)):
		k = kindPhone
	case l.role != harmless, l.isEnglish && !isOpen, endsInAny(name, []string{"id"}):
		return 0
	case l.isEnglish || l.noun == "" || digits < minUnexplained || !idLayout.MatchString(number):
		s.suspect(start, end, k)
		return 0
	}
	s.mark(start, end, k)
	return end
}

func isCallWord(name string) bool {
	word := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), "number"), "_id"), "_")
	return callWords[word[letter.skipBack(word, len(word)):]]
}
