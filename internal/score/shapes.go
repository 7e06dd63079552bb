package score

import (
	"regexp"
	"strings"
	"unicode"
)

const syllables = `[a-z]{0,3}(?:[aeiouy]{1,3}[b-df-hj-np-tv-z]{0,4})+`

var (
	number  = regexp.MustCompile(`^-?\d{1,9}(?:\.\d{1,4})?$`)
	measure = regexp.MustCompile(`^(?i)\d{1,9}(?:\.\d{1,4})?(?:ms|s|h|kg|px|[kmg]i?b|%)$|^\d{1,6}\.\d{1,3}$`)
	// exactName holds the shapes that chance does not make, shortID the ones with no word in them, and wordyName the rest.
	exactName = wholeToken(
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`,     // UUID
		`\d{4}-\d\d-\d\d(?:T\d\d)?`,                       // date
		`E(?:CONN|NOTFOUND|TIMED|ACCES|NOENT|PIPE)[A-Z]*`, // errno
		`(?:Content|Retry|Cache|Idempotency)(?:-[A-Z][A-Za-z]+)+`,
	)
	shortID = wholeToken(
		`[a-z]{2,8}_[A-Za-z]*\d[A-Za-z0-9]{2,}`, // prefixed id
		`[A-Z]{2,8}-\d{1,6}`,                    // ticket-like key
		`v?\d{1,3}\.\d{1,3}\.\d{1,3}`,           // version
	)
	wordyName = wholeToken(
		`/{1,2}(?:v\d|`+syllables+`)[/.-][\w./%@+-]+`,              // path, or URL after its scheme
		`[\w./-]+\.(?:go|py|[jt]sx?|java|rb|rs|php|cs|json|ya?ml)`, // file
		`--`+syllables+`(?:-[a-z]+)*`,                              // flag
		`[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+`,                      // e-mail address
		`(?:X|If)(?:-[A-Z][A-Za-z]+)+`,
	)
)

func wholeToken(shapes ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(shapes, "|") + `)$`)
}

// isPlainWord reports whether a word in lower case can be pronounced. It runs on every token, so it is no regexp.
func isPlainWord(word string) bool {
	consonants, most := 0, 3
	for _, r := range word {
		switch r {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			consonants, most = 0, 4
		default:
			if consonants++; consonants > most || r < 'a' || r > 'z' {
				return false
			}
		}
	}
	return consonants < len(word)
}

func isNotLower(r rune) bool { return !unicode.IsLower(r) }

// isIdentifier reports whether a token is words joined as in code: due_date, INVALID_TYPE, pageSize,
// KeyError or user.email. Random characters fail because their parts cannot be pronounced.
func isIdentifier(token string) bool {
	parts, long, start := 0, false, 0
	for i := 1; i <= len(token); i++ {
		joint := i == len(token) || token[i] == '_' || token[i] == '.'
		if !joint && (!isUpper(token[i]) || isUpper(token[i-1]) || i == start) {
			continue
		}
		part := strings.ToLower(token[start:i])
		known := subjects[stem(part)] || nameParts[part]
		if !known && (len(part) < 3 || !isPlainWord(part)) {
			return false
		}
		parts, long, start = parts+1, long || len(part) > 3 || known && len(part) > 2, i
		if joint {
			start++
		}
	}
	return parts > 1 && long
}

func isName(token string) bool {
	return strings.ContainsFunc(token[1:], isNotLower) && (isIdentifier(token) ||
		strings.ContainsAny(token, "_-./E") && (shortID.MatchString(token) || exactName.MatchString(token) || wordyName.MatchString(token)))
}
