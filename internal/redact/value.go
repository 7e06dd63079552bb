package redact

import (
	"regexp"
	"strings"

	"earshot/internal/english"
)

// value is what stands after a telling name, or near one.
type value struct {
	text     string
	strength linkStrength
	quoted   bool
	// endsLine is false when more words follow, as in a sentence.
	endsLine bool
	// announced means that a sentence gives it, and it alone, as the name's value.
	announced bool
	// inSetting means that the name is in capitals, as in a file of settings, where there are no variables.
	inSetting bool
	// givesAccess means that it has the form of a hash or an id, but the words around it are about access.
	givesAccess bool
}

// isSecret weighs a leak against a report that nobody can read: the stronger the link, the less the value must look the
// part.
func (v value) isSecret(r role) bool {
	if v.text == "" || v.strength <= mentioned && !v.announced && len(v.text) < 2*minSecret && lower.all(v.text) {
		return false // This dismisses most of prose at little cost.
	}
	// An armoured private key is found by its form.
	return v.fits(r) && !isStandIn(v.text) && !v.isCode() && !strings.HasPrefix(v.text, armour+"BEGIN")
}

func (v value) fits(r role) bool {
	if v.strength < mentioned {
		return v.text[0] != '-' && v.fitsFromAfar(r)
	}
	if name, rest, _ := strings.Cut(v.text, "="); v.strength == mentioned && isWords(name) && alnum.at(rest, 0) {
		return false // The next field of a log line.
	}
	if v.announced && v.strength == mentioned && r >= secretName && r <= passwordName && uuid.MatchString(v.text) {
		return true
	}
	switch r {
	case basicScheme:
		return isBasicLogin(v.text)
	case bearerScheme:
		return len(v.text) > minGenerated && keyChar.all(v.text) && v.text[0] != '/' || looksGenerated(v.text) ||
			passwordSigns(v.text) > 0
	case authorizationName:
		long := len(v.text) >= 2*minSecret && !isKnown(v.text) // "Bearer authentication fails".
		return !isRemark(v.text) && (v.strength == assigned || v.endsLine || !isWords(v.text) || long)
	case loginName:
		return isBasicLogin(v.text) && len(v.text) > minSecret || v.fits(maybeKey)
	case maybeKey, sessionName:
		isPath := strings.Contains(v.text, ".") && (!isScrambled(v.text) || isTechnical(v.text))
		isHash := hexDigit.all(v.text) && (v.strength == mentioned && !v.announced || v.strength != mentioned && r == maybeKey)
		return looksGenerated(strings.TrimPrefix(v.text, "s:")) && !isPath && !isIdentifier(v.text) && !isHash ||
			v.givesAccess && r != sessionName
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

// fitsFromAfar judges a value that is only near the name. Error codes, times and ids stand there too.
func (v value) fitsFromAfar(r role) bool {
	isMixed := letter.any(v.text) && !wordChar.all(v.text) || len(v.text) >= minGenerated
	folder, _, isPath := strings.Cut(v.text, "/")
	if !isMixed && !v.announced || wordChar.all(v.text) && roleOf(v.text) != harmless || isProgramName(v.text) ||
		isPath && len(folder) > minCode && isAllKnown(folder) || qualified.MatchString(v.text) {
		return false
	}
	signs, chosen := passwordSigns(v.text), r == passwordName || r == chosenName
	switch {
	case r == loginHint && !symbol.any(v.text) && !digit.any(v.text[max(len(v.text)-2, 0):]) && !isRandom(v.text):
		return false
	case v.strength == nearby:
		return signs >= nearbySigns && (chosen || r == loginHint) &&
			(!isRandom(v.text) || len(v.text) < minGenerated && (chosen || alnum.all(v.text)))
	case v.givesAccess && r == keyHint:
		return true
	case signs < citedSigns && !v.announced && !isRandom(v.text):
		return false
	case errorCode.MatchString(v.text) || v.isFact() || strings.HasPrefix(v.text, "req_"):
		return false
	case chosen && v.isChosen(), r == passwordName && signs >= citedSigns,
		signs >= nearbySigns && !isRandom(v.text) && r != keyHint:
		return true
	case r == credentialName || r == chosenName:
		return isRandom(v.text)
	case r == secretName || r == authorizationName:
		return isRandom(v.text) && !isResourceID(v.text)
	}
	return isRandom(v.text) && len(v.text) >= minLone && !isIdentifier(v.text) && !hexDigit.all(v.text) &&
		!strings.Contains(v.text, "/") && !isTechnical(v.text)
}

var (
	punctuation = newClass(",}]):")
	// expression is a call, an index or a type, and its group is the name: os.environ["KEY"], Option<String>.
	expression = regexp.MustCompile(`^[$@&*]?([A-Za-z_]+(?:(?:\??\.|->|::)[A-Za-z_]+)*)(?:(?:64|!)?[(\[<]|->|-$)`)
	// typed has brackets as no code does: Blue(Sky)42, Winter[2024].
	typed = regexp.MustCompile(`\w[)\]>]\w|^[A-Z][a-z]+\W\d{4}`)
	// variable is a name, or a path of names: hashedPassword, req.body.password, $token.
	variable = regexp.MustCompile(`^(?:!!|[$@:!&*])?[A-Za-z_]+(?:(?:\??\.|::?)[A-Za-z_]+)*!?$`)
	// qualified is a name in a module: imaplib.IMAP4.error.
	qualified = regexp.MustCompile(`^[a-z]{3,}\d?(?:\.[A-Za-z]+\d*)+\.[A-Za-z][a-z]{3}[A-Za-z]*$`)
	// codeWords start an expression, or repeat the name: login(password=password).
	codeWords = english.Set("await new password pass pw pwd token tok sec")
	typeWords = strings.Fields("str string value input field var")
	// joined is a variable that code adds to a string: 'Basic '+login.
	joined = regexp.MustCompile(`^\+[A-Za-z_.]+(?:\);|\+$)`)
)

// isCode reports whether the value is an object, a list, code or a path that leads to the secret, or lies between two
// strings rather than in one.
func (v value) isCode() bool {
	text := v.text
	if strings.Contains(text, "/") && !upper.at(text, 0) && !isRandom(text) && isMostlyKnown(text) {
		return true
	}
	if v.quoted {
		return strings.HasPrefix(text, `{"`) || blank.at(text, 0) || punctuation.at(text, 0) && !alnum.at(text, 1) ||
			joined.MatchString(text)
	}
	if strings.ContainsAny(text[:1], "{[(") {
		return len(text) < minSecret || !digit.any(text) || strings.Contains(text, ":") || v.strength != assigned
	}
	if match := expression.FindStringSubmatch(text); match != nil {
		return strings.Contains(match[1], ".") || isMostlyKnown(match[1]) && !typed.MatchString(text)
	}
	if strings.Count(text, ".") > 1 && (variable.MatchString(text) || isProgramName(text)) {
		return true
	}
	if !variable.MatchString(text) || !isMostlyKnown(text) {
		return false
	}
	isCompound := (strings.Contains(text, "_") || upper.any(text[1:])) && !strings.Contains(strings.ToLower(text), "super")
	return !letter.at(text, 0) || strings.Contains(text, ".") ||
		!v.inSetting && (isCompound && (roleOf(text) != harmless || endsInAny(text, typeWords)) || codeWords[text])
}

func (v value) isPassword() bool {
	switch {
	case isRemark(v.text) || v.text[0] == '/' && wordChar.all(v.text):
		return false
	case v.isChosen():
		return true
	case v.strength == mentioned:
		return passwordSigns(v.text) > 0
	case v.strength == labelled && !v.quoted:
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
	isRare := v.quoted && lower.all(v.text) && !isKnown(v.text) && !isRemark(v.text) // Whatever its ending.
	return v.announced && len(v.text) >= minCode && (isRare || isChosenWord(strings.TrimRight(v.text, "!?")))
}

// isCredential is as strict as for a password, but in prose a key must look like one.
func (v value) isCredential() bool {
	if v.strength == mentioned {
		return isRandom(v.text) && !isResourceID(v.text) && !timestamp.MatchString(v.text) ||
			v.isChosen() && digit.any(v.text)
	}
	isStatus := v.strength != assigned && statusCode.MatchString(v.text) || len(v.text) <= 2 && digit.all(v.text)
	return v.isToken() || v.isPassword() && !isStatus && !v.isFact()
}

// isFact reports whether the value is a time, a link, a version or the like, and so about the secret.
func (v value) isFact() bool {
	return timestamp.MatchString(v.text) || strings.Contains(v.text, "://") ||
		isTechnical(v.text) && (!isRandom(v.text) || digit.at(v.text, 0))
}

func (v value) isToken() bool {
	switch {
	case v.strength == mentioned:
		return (looksGenerated(v.text) || v.quoted && isScrambled(v.text)) && !isIdentifier(v.text)
	case len(v.text) < minSecret:
		// A count, a currency's ticker, or a word of the language or of a parser.
		return keyChar.all(v.text) && !upper.all(v.text) && !isKnown(v.text) && isChosenWord(v.text) &&
			(v.strength == assigned || !isWords(v.text) && !digit.at(v.text, 0))
	case isRemark(v.text) || shortID.MatchString(v.text) || v.isFact():
		return false
	case space.any(v.text) && !looksGenerated(v.text[:space.find(v.text, 0)]):
		return !upper.at(v.text, 0) && isPhrase(v.text) && !isMostlyKnown(v.text)
	case isWords(v.text) && isAllKnown(v.text):
		return strings.Contains(strings.ToLower(v.text), "secret") && v.text != "secrets"
	case v.strength == labelled && !v.quoted && isWords(v.text):
		return v.endsLine && len(v.text) >= 2*minSecret || len(v.text) > minGenerated && letter.all(v.text)
	}
	return true
}
