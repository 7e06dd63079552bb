package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	sixDigits = regexp.MustCompile(`^(?:(?: [A-Za-z]+){0,3} (?:is|was))?\W{1,4}\d{3}[ -]?\d{3}\b`)
	// voucher is a code in groups, as on a gift card or a licence.
	voucher   = regexp.MustCompile(`^\W{1,4}(?:[A-Z\d]{4,5}-){3,}[A-Z\d]{4,5}\b`)
	signingIn = []string{
		"verif", "otp", "2fa", "mfa", "factor", "one-time", "sms", "login", "log in", "signin", "sign in", "your ",
		"enter",
	}
	digitCode    = regexp.MustCompile(`^(?:[A-Z]-)?(?:\d{3}[ -]\d{3}|\d\d \d\d \d\d|\d{4}[ -]\d{4}|\d{4,10})\b`)
	lettersCode  = regexp.MustCompile(`^[A-Za-z0-9]{3,}(?:-[A-Za-z0-9]{3,})*$`)
	quantityUnit = regexp.MustCompile(`^ (?:ms|seconds|times|requests|users)\b`)
)

// isAboutSigningIn reports whether the bare word "code" comes before six digits, in talk of signing in.
func isAboutSigningIn(text string, start, end int) bool {
	const reach = 80
	if rest := text[end:min(end+reach/2, len(text))]; digit.count(rest) < minSecret || !sixDigits.MatchString(rest) {
		return false
	}
	inError := strings.Contains(strings.ToLower(text[max(start-minGenerated, 0):start]), "error")
	around := strings.ToLower(text[max(start-reach, 0):min(end+reach, len(text))])
	return !inError && slices.ContainsFunc(signingIn, func(word string) bool { return strings.Contains(around, word) })
}

var codeGap = newClass(", \r\n")

// markCodes marks a PIN or a one-time code, and those of the same length that are listed after it.
func (s *scan) markCodes(l link) (done int) {
	start, rest := s.valueAt(l)
	// Developers also pin versions.
	firm := l.strength > mentioned || l.announced || start > l.value || upper.skip(s.text, l.name) >= l.name+minWord
	for length := codeLength(rest, firm); length > 0; {
		if done = start + length; length >= minGenerated {
			done = len(strings.TrimRight(s.text[:keyChar.skip(s.text, done)], "."))
		}
		s.mark(start, done, kindPassword)
		if start = codeGap.skip(s.text, done); strings.HasPrefix(s.text[start:], "and ") {
			start += len("and ")
		}
		if l.end > 0 || codeLength(s.ahead(start), true) != length {
			break
		}
	}
	return done
}

// codeLength returns the length of the code at the start of the text, or 0. A loose mention needs a likelier code.
func codeLength(text string, firm bool) int {
	token := strings.TrimRight(text[:keyChar.skip(text, 0)], ".")
	if looksGenerated(token) {
		return len(token)
	}
	if code := digitCode.FindString(text); len(code) >= len(token) && code != "" {
		if quantityUnit.MatchString(text[len(code):]) || !firm && len(code) < minSecret {
			return 0
		}
		return len(code)
	}
	if !lettersCode.MatchString(token) || len(token) < minSecret || isTechnical(token) ||
		isWords(token) && (lower.any(token) || isMostlyKnown(token) || !strings.Contains(token, "-")) {
		return 0
	}
	if !firm && !isScrambled(token) {
		return 0
	}
	return len(token)
}

// valueAt returns where a value starts, inside any quote, and enough of the text from there to judge it.
func (s *scan) valueAt(l link) (start int, rest string) {
	start, limit := l.value, min(l.value+glance, len(s.text))
	if l.end > 0 {
		return start, s.text[start:max(min(l.end, limit), start)]
	}
	if quote[s.text[start]] {
		return start + 1, s.text[start+1 : s.quotedEnd(start, limit)]
	}
	return start, s.text[start:limit]
}
