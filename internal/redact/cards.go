package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// cardNumber is the schemes' prefixes and usual lengths: Visa, Mastercard, Discover and UnionPay, JCB,
// American Express, Diners Club. With the check digit, that spares most ids and all timestamps.
var cardNumber = regexp.MustCompile(
	`^(?:4\d{15}|5[1-5]\d{14}|2[2-7]\d{14}|6[0245]\d{14}|35\d{14}|3[47]\d{13}|3[0689]\d{12})$`)

// longCardNumber is the rare lengths and prefixes, which count only when written in groups.
var longCardNumber = regexp.MustCompile(`^(?:4\d{12}|[56]\d{15}|[46]\d{16,18})$`)

// trackData is a card's magnetic stripe: the number, on track 1 the holder, the expiry, and the issuer's check values.
var trackData = regexp.MustCompile(`^\d{12,19}(?:[=D]|\^[^^\n]{2,26}\^)\d\d(?:0[1-9]|1[0-2])\d{4,}`)

const (
	cardGroup     = 4
	minCardDigits = 13
	maxCardDigits = 19
)

var (
	numberJoiner = newClass("-_.")
	// idLabel comes before an id, or before a register's contents in a crash dump.
	idLabel = regexp.MustCompile(`(?:(?:^|[^A-Za-z])(?i:id|[drx]\d\d?)|Id)["':= ]*$`)
)

func (s *scan) findCards() {
	text := s.text
	for start, end := digit.nextRun(text, 0, cardGroup); start < end; start, end = digit.nextRun(text, end, cardGroup) {
		track := ""
		if end-start >= minCardDigits-1 {
			track = trackData.FindString(s.ahead(start))
		}
		if track != "" {
			end = start + len(track)
			if start > 0 && strings.HasPrefix(strings.TrimPrefix(s.spelling(start-1), "%"), "B") {
				start-- // Track 1 starts with B or %B. The view takes %B and the first digit for an escape.
			}
			s.mark(start, end, kindCard)
		} else if standsAlone(text, start-1, -1) || strings.HasSuffix(text[:start], "card-") {
			last := cardEnd(text, start)
			if last > end || last == end && !idLabel.MatchString(text[max(start-minGenerated, 0):start]) &&
				!followsReference(text, start) {
				s.mark(start, last, kindCard)
				end = last
			}
		}
	}
}

// standsAlone reports whether the neighbour of a number, at i, leaves it no part of an id, a hash or a fraction.
func standsAlone(text string, i, away int) bool {
	return !alnum.at(text, i) && (!numberJoiner.at(text, i) || !alnum.at(text, i+away))
}

// cardEnd returns the end of the card number that begins at start, or 0.
func cardEnd(text string, start int) int {
	digits := make([]byte, 0, maxCardDigits)
	for i := start; ; {
		end := digit.skip(text, i)
		if end == i || len(digits)+end-i > maxCardDigits {
			return 0
		}
		digits = append(digits, text[i:end]...)
		if len(digits) >= minCardDigits && standsAlone(text, end, 1) {
			// With dashes, a usual number counts even if it is mistyped. With spaces it could be a list.
			valid := passesLuhn(digits) ||
				i > start && text[i-1] == '-' && digits[0] != '2' && !followsReference(text, start)
			inList := digit.at(text, start-2) && blank.at(text, start-1)
			if valid && cardNumber.Match(digits) || i > start && !inList &&
				longCardNumber.Match(digits) && passesLuhn(digits) {
				return end
			}
		}
		if end-i < cardGroup || i == start && end-i != cardGroup {
			return 0
		}
		i = skipCardSeparator(text, end)
	}
}

// skipCardSeparator passes the few spaces and dashes, of any script, between two groups of digits.
func skipCardSeparator(text string, i int) int {
	if byteAt(text, i) == '.' || byteAt(text, i) == '+' {
		return i + 1
	}
	text = text[:min(i+len(" – "), len(text))]
	rest := strings.TrimLeftFunc(text[i:], func(r rune) bool { return unicode.In(r, unicode.Zs, unicode.Pd) })
	return len(text) - len(rest)
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		n := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2%10 + n/5
		}
		sum += n
	}
	return sum%10 == 0
}
