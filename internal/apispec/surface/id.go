package surface

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// prefixedID needs no digit, since a name in snake case has no capitals.
	prefixedID = regexp.MustCompile(`^[a-z]{2,5}_[a-z0-9]*[A-Z][A-Za-z0-9]*$`)
	standard   = regexp.MustCompile(`^(?i:(sha|base|u?int|float|utf|aes|crc|[her]s|arm|amd|win)(16|32|64|128|256|384|512)|iso8601|rfc3339|x509|h26[45]|i18n)$`)
)

// IsPlaceholder reports whether a path segment stands for any value: {id}, :id, $ID, * or an ellipsis.
func IsPlaceholder(segment string) bool {
	return strings.Contains(segment, "{") || strings.IndexAny(segment, ":$*") == 0 ||
		strings.HasSuffix(segment, "...") || strings.HasSuffix(segment, "…") || strings.HasSuffix(strings.ToLower(segment), "_xxx")
}

// IsID reports whether a word looks like the key of one record, as 481, ord_8Hq2, ABC-12 and a UUID do,
// and v2, oauth2, sha256 and 2fa do not.
func IsID(word string) bool {
	if strings.IndexAny(word, "@%") > 0 {
		return true
	}
	if strings.Contains(word, "_") && prefixedID.MatchString(word) {
		return true
	}
	if !strings.ContainsAny(word, "0123456789") || version.MatchString(word) {
		return false
	}
	parts := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, part := range parts {
		if isRandom(part, len(parts) > 1) {
			return true
		}
	}
	return false
}

// isRandom reports whether letters and digits are mixed in a way that no name is.
func isRandom(part string, hasPrefix bool) bool {
	digits, endsInDigit := 0, false
	for _, r := range part {
		if endsInDigit = unicode.IsDigit(r); endsInDigit {
			digits++
		}
	}
	letters := len(part) - digits
	switch {
	case digits == 0 || version.MatchString(part) || standard.MatchString(part):
		return false
	case letters == 0 || digits > 1:
		return true
	case hasPrefix:
		return !endsInDigit || letters < 3 || caseChanges(part) > 0
	}
	return len(part) >= 6 && (!endsInDigit || caseChanges(part) > 2)
}

func caseChanges(word string) int {
	changes, wasUpper, started := 0, false, false
	for _, r := range word {
		if !unicode.IsLetter(r) {
			continue
		}
		if started && unicode.IsUpper(r) != wasUpper {
			changes++
		}
		wasUpper, started = unicode.IsUpper(r), true
	}
	return changes
}

func isCapitals(word string) bool {
	return strings.ContainsFunc(word, unicode.IsUpper) && !strings.ContainsFunc(word, unicode.IsLower) &&
		!IsBase(word)
}

// IsBase reports whether a segment is the kind that agents put before a path or leave out: "api" or a version.
func IsBase(segment string) bool {
	return strings.EqualFold(segment, "api") || version.MatchString(segment)
}
