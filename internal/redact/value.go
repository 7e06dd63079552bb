package redact

import (
	"regexp"
	"slices"
	"strings"
)

// value is what stands after a telling name.
type value struct {
	text   string
	bond   bond
	quoted bool
	// endsLine is false when more words follow, as in a sentence.
	endsLine bool
	// announced means that a sentence gives it, and it alone, as the name's value.
	announced bool
}

// isSecret weighs a leak against a report that nobody can read: the firmer the bond, the less the value must look the
// part.
func (v value) isSecret(r role) bool {
	if isStandIn(v.text) || v.isStructure() {
		return false
	}
	if v.bond == cited {
		return v.isCited(r)
	}
	switch r {
	case basicScheme:
		return isBasicLogin(v.text)
	case bearerScheme:
		if name, rest, _ := strings.Cut(v.text, "="); isWords(name) && alnum.at(rest, 0) {
			return false // The next field of a log line.
		}
		return looksGenerated(v.text) || len(v.text) > minGenerated && keyChar.all(v.text) && v.text[0] != '/' ||
			len(v.text) >= minSecret && digit.any(v.text) && letter.any(v.text) && !isWords(v.text)
	case authorizationName:
		long := len(v.text) >= 2*minSecret && !strings.HasSuffix(v.text, "ation") // "Bearer authentication fails".
		return !isRemark(v.text) && (v.bond == assigned || v.endsLine || !isWords(v.text) || long)
	case loginName:
		return isBasicLogin(v.text) && len(v.text) > minSecret || v.isSecret(maybeKey)
	case maybeKey:
		isPath := strings.Contains(v.text, ".") && !isScrambled(v.text)
		return looksGenerated(v.text) && !isPath && !isIdentifier(v.text) && !hexDigit.all(v.text)
	case sessionName:
		return looksGenerated(v.text) && !isIdentifier(v.text) && (v.bond != mentioned || !hexDigit.all(v.text))
	case chosenName:
		return v.isCredential() || v.isChosen()
	case credentialName:
		return v.isCredential()
	case passwordName:
		return v.isPassword()
	default:
		return v.isToken()
	}
}

const (
	minCode      = 4
	minSecret    = 6
	minGenerated = 16
)

var (
	punctuation = newClass(",}]:")
	symbol      = newClass("!@#$%^&*+=")
	wordChar    = newClass(lowerChars + upperChars + "_-'./")
	keyChar     = newClass(alnumChars + "_-+/=.~")
)

// isStructure reports whether the value is an object, a list or code, or lies between two strings rather than in one.
func (v value) isStructure() bool {
	if v.quoted {
		return blank.at(v.text, 0) || punctuation.at(v.text, 0) && !alnum.at(v.text, 1) || joined.MatchString(v.text)
	}
	bracketed := v.text[0] == '{' || v.text[0] == '[' || v.text[0] == '('
	typed := len(v.text) >= minSecret && digit.any(v.text) && !strings.Contains(v.text, ":") && v.bond == assigned
	return bracketed && !typed || expression.MatchString(v.text) ||
		variable.MatchString(v.text) && roleOf(v.text) != harmless
}

func (v value) isPassword() bool {
	switch {
	case isRemark(v.text) || v.text[0] == '/' && wordChar.all(v.text):
		return false
	case v.isChosen():
		return true
	case v.bond == mentioned:
		mixed := letter.any(v.text) && (digit.any(v.text) || symbol.any(v.text))
		return len(v.text) >= minSecret && mixed && !space.any(v.text) && !isIdentifier(v.text) &&
			!technicalTerm.MatchString(v.text)
	case v.bond == labelled && !v.quoted:
		return v.endsLine || !isWords(v.text) && len(v.text) > len("404")
	}
	return true
}

// isChosen reports whether a sentence announces the value, and it is a word of someone's choosing, or a quoted phrase
// with one.
func (v value) isChosen() bool {
	if v.quoted && space.any(v.text) {
		return v.announced && isPhrase(v.text)
	}
	return v.announced && len(v.text) >= minCode && isChosenWord(strings.TrimRight(v.text, "!?"))
}

// isShortToken spares a count, a currency's ticker, and a word of the language or of a parser.
func (v value) isShortToken() bool {
	ticker := upper.all(v.text)
	return keyChar.all(v.text) && !ticker && isChosenWord(v.text) &&
		(v.bond == assigned || !isWords(v.text) && !digit.at(v.text, 0))
}

// isCredential is as strict as for a password, but in prose a key must look like one.
func (v value) isCredential() bool {
	if v.bond == mentioned {
		return looksGenerated(v.text) && !resourceID.MatchString(v.text) && !timestamp.MatchString(v.text) ||
			v.isChosen() && digit.any(v.text) || isScrambled(v.text) && !isIdentifier(v.text)
	}
	isStatus := v.bond != assigned && statusCode.MatchString(v.text) || len(v.text) <= 2 && digit.all(v.text)
	return v.isToken() ||
		v.isPassword() && !isStatus && !timestamp.MatchString(v.text) && !strings.Contains(v.text, "://")
}

// isCited judges what a message gives near the name. Error codes, times and ids stand there too.
func (v value) isCited(r role) bool {
	if errorCode.MatchString(v.text) || timestamp.MatchString(v.text) || strings.HasPrefix(v.text, "req_") {
		return false
	}
	if r == passwordName || r == chosenName {
		v.bond, v.announced = mentioned, v.quoted && !space.any(v.text)
		return v.isPassword()
	}
	return (looksGenerated(v.text) || isScrambled(v.text)) && (r != secretName || !resourceID.MatchString(v.text))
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
	return len(text) >= minLength && changes >= minChanges && keyChar.all(text) && text[0] != '/'
}

func (v value) isToken() bool {
	switch {
	case v.bond == mentioned:
		return (looksGenerated(v.text) || v.quoted && isScrambled(v.text)) && !isIdentifier(v.text)
	case len(v.text) < minSecret:
		return v.isShortToken()
	case isRemark(v.text) || space.any(v.text) && !looksGenerated(v.text[:space.find(v.text, 0)]):
		return false
	case shortID.MatchString(v.text) || timestamp.MatchString(v.text) || strings.Contains(v.text, "://"):
		return false
	case v.bond == labelled && !v.quoted && isWords(v.text):
		return v.endsLine && len(v.text) >= 2*minSecret || len(v.text) > minGenerated && letter.all(v.text)
	}
	return true
}

var (
	// standIn is what people write in place of a secret: <token>, $TOKEN, {{token}}, YOUR_KEY, ****, sk_...1234.
	standIn = regexp.MustCompile(
		`^(?:<[\w :-]*(?:>|$)|\$\{|\$\(|\{\{|\{\w+\}?$|\$[A-Z_][A-Z_\d]*$|%[sv]$|\?$|\$\d\d?$|\[?(?:REDACTED|` +
			`FILTERED)|(?i:your[_-])|(?:PASSWORD|TOKEN|SECRET|API_KEY|[A-Z_ ]+[_ ]HERE)$|[xX*.•…]+$|%\(\w+\)s$|` +
			`arn:aws|[\w-]{0,10}(?:\*{3,}|\.{3}|…)\w{0,4}$)`)
	// expression is code that fetches a secret: os.environ["KEY"], process.env.KEY.
	expression = regexp.MustCompile(`^(?:process\.env\.|getenv\(|[A-Za-z_]+(?:\.[A-Za-z_]+)+[(\[]|` +
		`[A-Za-z_]+\((?:$|[A-Za-z]+\()|(?:await|!Ref|!Sub|:[a-z_]+|%[A-Z_]+%)$)`)
	// variable is a path that ends in a name of several words: var.db_password, config.apiKey.
	variable = regexp.MustCompile(`^(?:[A-Za-z_]+\.)+[A-Za-z]+[_A-Z][A-Za-z_]+$`)
	// joined is a variable that code adds to a string: 'Basic '+login.
	joined     = regexp.MustCompile(`^\+[A-Za-z_.]+(?:\);|\+$)`)
	shortID    = regexp.MustCompile(`^[a-z]{2,5}_[A-Za-z0-9]{1,5}$`)
	errorCode  = regexp.MustCompile(`^(?:[A-Z]+[_-][A-Z_-]*\d*|[A-Z]{1,6}\d{3,6}|[a-z]+(?:_[a-z]+)+)$`)
	statusCode = regexp.MustCompile(`^[1-5]\d\d$`)
	timestamp  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	uuid       = regexp.MustCompile(`^(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// resourceID is an id such as cus_8Hq2.
	resourceID    = regexp.MustCompile(`^[a-z]{2,6}_[A-Za-z0-9]{1,27}$`)
	technicalTerm = regexp.MustCompile(`^(?i:(?:sha|utf|md|base|argon|pbkdf|oauth|http|v)-?[\d.]+[a-z]{0,2}|` +
		`base64-[a-z]+|\d+-[a-z]+|\d+(?:ms|[smhd])|[a-z]+\(\d*\)?)$|[/=]`)
)

func isStandIn(text string) bool { return strings.TrimSpace(text) == "" || standIn.MatchString(text) }

func isIdentifier(text string) bool {
	return uuid.MatchString(text) || resourceID.MatchString(text) || timestamp.MatchString(text)
}

// isWords reports whether the text has only letters, in the case of words or names, and what joins them.
func isWords(text string) bool {
	return wordChar.all(text) && (upper.count(text)*4 <= len(text)+3 || strings.ToUpper(text) == text)
}

// looksGenerated reports whether the text is long and random, not a word, a path or a sentence.
func looksGenerated(text string) bool {
	if len(text) < minGenerated || !keyChar.all(text) || text[0] == '/' || !letter.any(text) || isWords(text) {
		return false
	}
	// Names such as orders/2026/report.csv are short words and numbers between separators.
	return alnum.anyRun(text, func(part string) bool { return len(part) > 3 && !digit.all(part) && !isWords(part) })
}

// Words that say something about a secret and are not it.
var (
	plainWords = strings.Fields(`true false null nil none undefined empty blank unset yes no ok wrong error valid
		present set string str text object number integer boolean optional omitted hidden masked accepted
		include omit same-origin too_short too_long too_weak n/a varchar redacted filtered`)
	// A complaint gives away a message or an error code wherever it stands, and an opener at its start.
	complaints = strings.Fields(`required missing invalid incorrect expired revoked rejected refused denied
		ignored malformed mismatch unknown failed unauthorized forbidden must should cannot`)
	openers = strings.Fields(`is was can't does not too field header ensure please this expected`)
)

// isRemark reports whether the text is a state, a type, a validation message or an error code.
func isRemark(text string) bool {
	text = strings.ToLower(strings.TrimRight(text, ".!"))
	first, _, _ := strings.Cut(text, " ")
	if slices.Contains(plainWords, text) || slices.Contains(openers, first) {
		return true
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '_' })
	return (space.any(text) || wordChar.all(text)) &&
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(complaints, word) })
}
