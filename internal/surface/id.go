package surface

import (
	"strings"
	"unicode"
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
	if !strings.ContainsAny(word, "0123456789") {
		// A short prefix, then letters in random case.
		prefix, rest, _ := strings.Cut(word, "_")
		return len(prefix) <= 5 && len(rest) >= 6 && !strings.Contains(rest, "_") && caseChanges(rest) >= 4
	}
	if version.MatchString(word) {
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
	digits, runs, inRun := 0, 0, false
	for _, r := range part {
		isDigit := unicode.IsDigit(r)
		if isDigit {
			digits++
			if !inRun {
				runs++
			}
		}
		inRun = isDigit
	}
	letters := len(part) - digits
	switch {
	case digits == 0 || version.MatchString(part):
		return false
	case letters == 0 || runs > 1 || digits > 3 || (digits > 1 && letters < 3):
		return true
	case hasPrefix:
		return !inRun || letters < 3 || caseChanges(part) > 0
	}
	return len(part) >= 6 && (!inRun || caseChanges(part) > 2)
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
