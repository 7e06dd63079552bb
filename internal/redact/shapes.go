package redact

import (
	"regexp"
	"strings"

	"earshot/internal/english"
)

const (
	minCode      = 4
	minSecret    = 6
	minLone      = 10
	minGenerated = 16
	minKey       = 20
)

var (
	symbol   = newClass("!@#$%^&*+~")
	wordChar = newClass(lowerChars + upperChars + "_-'./")
	keyChar  = newClass(alnumChars + "_-+/=.~")

	// standIn is what people write in place of a secret: <token>, $TOKEN, {{token}}, YOUR_KEY, ****, sk_...1234.
	standIn = regexp.MustCompile(
		`^(?:<[\w :|/%=-]*(?:[>|]|$)|\$\{|\$\(|#?\{\{|#?\{[\w.]+\}?$|\$[A-Z_][A-Z_\d]*$|%[sv\d]$|\?$|\$\d\d?$|` +
			`\W*(?i:redacted|filtered|removed|scrubbed|(?:your|replace|insert|paste)[_-])|%\(\w+\)s$|%[A-Z_]+%$|` +
			`(?:PASS|PASSWORD|Password|TOKEN|SECRET|API_KEY|TODO|TBD|(?i:[a-z_ -]+[_ -]here))$|[xX*.•…]+$|arn:aws|` +
			`eyJ\w{0,12}$|[\w-]{0,12}(?:\*{3,}|•+|\.{3}|…|[_-](?:x{4,}|X{4,}))\w{0,4}$)`)
	hump       = regexp.MustCompile(`[a-z][A-Z][a-z]`)
	shortID    = regexp.MustCompile(`^[a-z]{2,5}_[A-Za-z0-9]{1,5}$`)
	errorCode  = regexp.MustCompile(`^(?:[A-Z]+[_-][A-Z_-]*[\d-]*|[A-Z]{1,6}\d{3,7}|[a-z]+(?:_[a-z]+)+)$`)
	statusCode = regexp.MustCompile(`^[1-5]\d\d$`)
	timestamp  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	uuid       = regexp.MustCompile(`^(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// resourceID is an id such as cus_8Hq2.
	resourceID = regexp.MustCompile(`^(?:[a-z]{2,6}_[A-Za-z0-9]{1,27}|AC[\da-f]{32})$`)
	// grouped is a key that is written in fours, to be copied.
	grouped = regexp.MustCompile(`^(?:[a-z\d]{4}(?:[ -][a-z\d]{4}){3}|[A-Z\d]{4}(?: [A-Z\d]{4})+)\b`)
	// term is the name of a standard, a measurement or a type, and dotted a version, a file, a class or an object.
	term = regexp.MustCompile(`(?i)^(?:(?:[a-z]+[_-])*(?:(?:sha|utf|md|base|argon|pbkdf|oauth|https?|tls|aes|rsa|ipv|` +
		`u?int|iso|rfc|win|aadsts)[/-]?[\d.]+[a-z]{0,3}(?:$|[_+-])|(?:[ehr]s|ed|x)\d{3,5}k?$|v[\d.]+$)|` +
		`\d+(?:-[a-z]+|[kmg]i?b|[nµm]?s|[mhd])$|[a-z]+\(\d*\)?$|0x[\da-f]{1,40}$|\d\d?-\d\d\d?$)`)
	dotted = regexp.MustCompile(`(?:^[~^]?|[a-z@/=:-])\d+\.\d+(?:$|[.+-])|\.(?:com|net|org|io|dev|internal|` +
		`local|json|ya?ml|xml|txt|csv|pem|key|crt|log|[jt]sx?|go|py|rb|java|php|cs|html|pdf|png|zip)(?::\d+)*$|` +
		`[a-z]@[0-9a-f]{6,8}$|[a-z]{4}\$\d$|^[*&]?[a-z\d.]+\.(?:[A-Z][a-z]+)+$`)
)

func isStandIn(text string) bool { return strings.TrimSpace(text) == "" || standIn.MatchString(text) }

func isTechnical(text string) bool {
	return term.MatchString(text) || strings.ContainsAny(text, ".@$") && dotted.MatchString(text)
}

// idPrefixes are those of ids that are as long as keys.
var idPrefixes = english.Set(`req cus ord tok pm pi ch py re cs pk in il si ba po tr evt sub inv txn acct usr org msg
	seti card price prod user order run job file call src sess ses conn proj asst toolu resp batch item team app`)

// isResourceID reports whether a text has the form of an id. A key has that form too, but is long and in both cases.
func isResourceID(text string) bool {
	prefix, rest, _ := strings.Cut(text, "_")
	isKey := len(rest) >= minKey && lower.any(rest) && upper.any(rest) && !idPrefixes[prefix]
	return !isKey && resourceID.MatchString(text)
}

func isHexOrUUID(text string) bool {
	return len(text) >= minKey && (hexDigit.all(text) && letter.any(text) || uuid.MatchString(text))
}

func isIdentifier(text string) bool {
	return uuid.MatchString(text) || isResourceID(text) || timestamp.MatchString(text)
}

// isWords reports whether the text has only letters, in the case of words or names, and what joins them.
func isWords(text string) bool {
	return wordChar.all(text) && (upper.count(text)*4 <= len(text)+3 || !lower.any(text) || isMostlyKnown(text))
}

// looksGenerated reports whether the text is long and random, not a word, a path or a sentence.
func looksGenerated(text string) bool {
	if len(text) < minGenerated || !keyChar.all(text) || text[0] == '/' || !letter.any(text) || isWords(text) {
		return false
	}
	// Names such as orders/2026/report.csv are short words and numbers between separators.
	return alnum.anyRun(text, func(part string) bool {
		return len(part) > minWord && !digit.all(part) && !isWords(part) && !isMostlyKnown(part)
	})
}

// isScrambled reports whether a text, though short, mixes letters and digits as no word, version or code name does.
func isScrambled(text string) bool {
	const minLength, minChanges = 8, 3
	changes := 0
	for i := 1; i < len(text); i++ {
		if alnum[text[i-1]] && alnum[text[i]] && digit[text[i-1]] != digit[text[i]] {
			changes++
		}
	}
	return len(text) >= minLength && changes >= minChanges && keyChar.all(text) && text[0] != '/' && !isMostlyKnown(text)
}

func isRandom(text string) bool { return isScrambled(text) || looksGenerated(text) }

// isProgramName reports whether a text is a name from a program, or a numbered thing: org.acme.S3Client, passwordRow2,
// Error#4012.
func isProgramName(text string) bool {
	const minLetters = 10
	if word, _, ok := strings.Cut(strings.Replace(text, "#", "-", 1), "-"); ok && digit.all(text[len(word)+1:]) {
		return isKnown(word) && !wellKnown[strings.ToLower(word)]
	}
	known, other := knownLetters(text)
	return known >= minLetters && known > other && !strings.ContainsAny(text, "! ") &&
		(strings.Contains(text, ".") || hump.MatchString(text))
}

// isChosenWord reports whether a short, plain text could be what someone chose as a secret.
func isChosenWord(text string) bool {
	if digit.all(text) {
		return len(text) >= minCode
	}
	return len(text) > 1 && alnum.at(text, 0) && letter.any(text) && !isOrdinary(text) && !isIdentifier(text) &&
		!isTechnical(text) && !strings.ContainsAny(text, "/=") &&
		!statusCode.MatchString(strings.TrimSuffix(text, "s"))
}

// A word is taken for a password with citedSigns if a message cites it, and with nearbySigns if it is only near.
const citedSigns, nearbySigns = 2, 3

// passwordSigns counts how many of these a text has: a digit, a symbol, both cases, and a word that reports do not
// use. Mere words, ids and technical terms have none.
func passwordSigns(text string) (n int) {
	hasDigit := digit.any(text)
	if len(text) < minSecret || !hasDigit && !symbol.any(text[1:len(text)-1]) || space.any(text) ||
		!strings.ContainsFunc(text, isLetter) || strings.ContainsAny(text, "/=") || isIdentifier(text) || isTechnical(text) {
		return 0
	}
	unusual := false
	for word := range wordsOf(text) {
		isWord := len(word) >= minWord && lower.any(word)
		unusual = unusual || isWord && (wellKnown[strings.ToLower(word)] || !isKnown(word))
	}
	bothCases := upper.any(text) && lower.any(text)
	hasSymbol := symbol.any(text) ||
		bothCases && strings.Count(text, "-") > 1 && digit.at(text, len(text)-1) && len(text) >= minLone
	for _, sign := range []bool{hasDigit, hasSymbol, bothCases, unusual} {
		if sign {
			n++
		}
	}
	return n
}
