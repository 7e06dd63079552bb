package redact

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"earshot/internal/english"
)

// glance is how much of a value is read to judge it. Only a secret is followed to its end, which keeps the scan linear.
const glance = 128

// ahead returns a glance at the text from i, which may be past its end.
func (v *view) ahead(i int) string { return v.text[min(i, len(v.text)):min(i+glance, len(v.text))] }

// field is a name that tells what its value holds.
type field struct {
	role       role
	start, end int
}

// findNamedValues finds what is a secret or personal data because of its name.
func (s *scan) findNamedValues() {
	text := s.text
	for start := 0; start < len(text); {
		end := nameChar.skip(text, start)
		isForeign := byteAt(text, end) >= utf8.RuneSelf && (end == start || alphabetic[text[end]])
		if isForeign {
			end = max(alphabetic.skip(text, end), nonASCII.skip(text, start))
		} else if end == start {
			start++
			continue
		}
		r := harmless
		if nameSuffix[text[end-1]] || endings.slots[lastTrigram(text[:end])] != 0 { // Most words end otherwise.
			r = roleOf(text[:end])
		} else if !isForeign && byteAt(text, end) == ' ' && letter[byteAt(text, end+1)] {
			start = end + 1 // Most words are those of a sentence.
			continue
		}
		if byteAt(text, end) == '(' && (endsInAny(text[start:end], makers) ||
			strings.HasSuffix(text[:start], "new ") && !isMostlyKnown(text[start:end])) {
			s.looseNames = append(s.looseNames, field{secretName, start, end})
		}
		if r != harmless && !nameSuffix.all(text[start:end]) && (s.encodings == 0 || r.isSure()) {
			end = max(end, s.markField(field{strengthen(r, text, start, end), start, end}))
		} else if s.encodings == 0 && (isForeign || letter[text[end-1]] && isLabelAt(text, start, end)) {
			end = max(end, s.markByStem(start, end))
		}
		start = end
	}
}

// makers end the names of calls that take a credential by position, as the constructor of a vendor's class does.
var makers = strings.Fields("client api sdk auth authenticator init initialize new connect configure hmac")

// markField seeks a name's value in each place where formats put it. It returns how far the text is dealt with.
func (s *scan) markField(f field) (done int) {
	if f.role == harmless {
		return 0
	}
	if f.role == nationalIDName || f.role == bankAccountName {
		s.idNames = append(s.idNames, f.start)
	}
	if l, ok := linkAfter(s.text, f.start, f.end); ok {
		l.name = f.start
		done = s.markValues(f.role, l)
	}
	if done == 0 && f.role.hasValue() {
		s.markTable(f)
		s.markTuples(f)
		s.markNextCell(f)
	}
	switch {
	case f.role == userFlag || f.role == loginHint || f.role == loginName:
		f.role = loginHint
	case f.role == keyHint || f.role == bearerScheme || f.role == maybeKey && f.end-f.start == len("key"):
		f.role = keyHint
	case f.role >= maybeKey && f.role <= sessionName && done == 0:
		s.markInRecord(f)
		return 0
	case f.role < secretName || f.role == basicScheme || f.role == maybePerson:
		return done // These words are too common to be followed further.
	case done == 0:
		s.markInRecord(f)
	case f.role >= streetName || f.role > passwordName && !f.role.isPersonal():
		return done // Near a secret or a number there may be an old value or a second try too.
	}
	if next := s.ahead(f.end); !strings.HasPrefix(next, " id ") && !strings.HasPrefix(next, " ID ") {
		s.looseNames = append(s.looseNames, f)
	}
	return done
}

var (
	accountWords = strings.Fields("account acct")
	// bankDetails are what stands beside the number of an account at a bank.
	bankDetails    = regexp.MustCompile(`(?i)\bbank\b|(?:routing|rtn|\baba|bsb|sort.?code|bank.?code)\D{0,12}\d{2}`)
	parameterChar  = newClass(alnumChars + "/")
	parameterStart = newClass("?&#~")
)

// strengthen takes STRIPE_KEY=…, ?key=… and Api(key=…) for secrets, where "key" elsewhere is more often a map's.
func strengthen(r role, text string, start, end int) role {
	name, rest := text[start:end], text[end:min(end+glance, len(text))]
	parameter := func(chars *class) string {
		if !parameterStart.at(text, start-1) || byteAt(text, end) != '=' {
			return ""
		}
		return rest[1:chars.skip(rest, 1)]
	}
	inARN := r == chosenName && byteAt(text, start-1) == ':' && digit.at(text, start-2)
	inTag := strings.HasSuffix(text[:start], `:"`) && byteAt(text, lower.skipBack(text, start-2)-1) == '`'
	if inARN || inTag || strings.HasSuffix(text[:start], "://") && byteAt(text, end) == ':' {
		return harmless // An ARN goes on to a name, a struct's tag to options. A URL's password is found by its place.
	}
	switch r {
	case maybeKey, loginName, sessionName:
		setting := strings.HasSuffix(name, "_KEY") && !constant.MatchString(rest)
		argument := byteAt(text, start-1) == '(' && byteAt(text, end) == '=' && endsInAny(text[:start-1], makers)
		if setting || argument || looksGenerated(parameter(parameterChar)) {
			return secretName
		}
	case queryKey:
		if looksGenerated(parameter(keyChar)) {
			return secretName
		}
		if isAboutSigningIn(text, start, end) || voucher.MatchString(rest) {
			return codeName
		}
	case secretName:
		if strings.EqualFold(name, "pass") && isNear(text, start, userWords) {
			return passwordName
		}
	case bankAccountName:
		// An account is more often a customer's or a cloud's.
		hasNumber := digit.any(text[end:min(end+minGenerated, len(text))])
		around := text[max(start-glance/2, 0):min(end+glance/2, len(text))]
		if endsInAny(name, accountWords) && (!hasNumber || !bankDetails.MatchString(around)) ||
			strings.HasSuffix(text[:start], "AWS account ") {
			return harmless
		}
	case codeName:
		if strings.Contains(strings.ToLower(name), "security") {
			return passwordName // A card's has only three digits.
		}
	case passwordName:
		if strings.EqualFold(name, "passcode") && sixDigits.MatchString(rest) {
			return codeName
		}
	case signatureName, keyHint:
		if isRandom(parameter(keyChar)) && (name != "appid" || !strings.Contains(parameter(keyChar), "-")) {
			return secretName
		}
		if r == signatureName {
			return harmless
		}
	default:
	}
	return r
}

// constant gives a constant such as TIMEOUT_KEY the name of a setting: words with dots or underscores between them.
var constant = regexp.MustCompile(
	`^\s+=\s+['"](?:(?:[a-z-]+\d?[a-z]?\.)+[a-z-]+|[a-z_]+(?:_token|_id|_name|Token|Id|Name))['"]`)

var (
	// wrapper is what stands before a string or a list of them: b'…', Some("…"), bytes.fromhex("…"), []string{"…"}.
	wrapper = regexp.MustCompile(`^(?:[buN@]|(?:Some|Optional|Secret\w*|String|md5|sha\d+|crypt|bytes\.fromhex|` +
		`base64\.\w+|Buffer\.from)\(|\[\]\w+[{(]|string\(\d+\) |s:\d+:|\[\s*b?)['"]`)
	wrapperStart = newClass("buN@SOBmcs[")
	nextString   = regexp.MustCompile(`^,\s*['"]`)
)

// markValues marks a name's value, or each of a list of strings. It returns how far the text is dealt with.
func (s *scan) markValues(r role, l link) (done int) {
	text, isList := s.text, false
	if wrapperStart.at(text, l.value) && l.end == 0 {
		lead := wrapper.FindString(s.ahead(l.value))
		l.value, isList = l.value+max(len(lead)-1, 0), strings.HasPrefix(lead, "[")
	}
	for end := s.markValue(r, l); end > done; end = s.markValue(r, l) {
		done = end
		if !isList || !nextString.MatchString(s.ahead(end+1)) {
			break
		}
		l.value = quote.find(text, end+1)
	}
	return done
}

// markValue returns the end of the value if it was a secret, or else 0.
func (s *scan) markValue(r role, l link) int {
	if l.value >= len(s.text) || r == queryKey || (r == loginHint || r == keyHint) && l.strength > cited {
		return 0
	}
	if r.isPersonal() {
		return s.markPersonal(r, l)
	}
	switch r {
	case codeName:
		return s.markCodes(l)
	case authorizationName:
		return s.markAuthorization(l)
	case cookieName:
		return s.markCookies(l)
	case userFlag:
		return s.markLogin(l)
	default:
		return s.markIfSecret(r, l)
	}
}

// A key may give access or find a thing. The words around it tell which.
var (
	accessWords = english.Set(`401 403 auth authentication unauthorized forbidden secret username credentials revoked
		rotated rotation rotating encrypt decrypt aes leaked scope scopes`)
	storageWords = english.Set(`cache bucket object idempotency idempotent duplicate partition redis row id ids
		fingerprint public hash kms flag`)
)

func isAboutAccess(text string, i int) bool {
	return isNear(text, i, accessWords) && !isNear(text, i, storageWords)
}

func (s *scan) markIfSecret(r role, l link) int {
	start, quoted := l.value, quote.at(s.text, l.value)
	end := func(limit int) int { return s.bareEnd(l, limit) }
	if quoted {
		start, end = start+1, func(limit int) int { return s.quotedEnd(l.value, limit) }
	}
	if l.end > 0 {
		start, quoted, end = l.value, l.strength > cited, func(limit int) int { return max(min(l.end, limit), l.value) }
	}
	seen := end(start + glance)
	v := value{text: s.text[start:seen], strength: l.strength, quoted: quoted, endsLine: !blank.at(s.text, seen)}
	v.inSetting = upper.at(s.text, l.separator-1) && upper.at(s.text, l.separator-2)
	v.announced = l.announced && (quoted || endsPhrase(s.text, seen))
	v.givesAccess = (r <= loginName || r == keyHint) && isHexOrUUID(v.text) && isAboutAccess(s.text, l.name)
	secret := v.isSecret(r)
	if secret {
		seen = end(len(s.text))
	}
	if s.mayHaveTail(r, l, v) {
		tail, wholeField := s.tailEnd(l, seen)
		words := s.text[start:tail]
		isAnnounced := l.strength == mentioned && strings.Count(words, " ") > 1 && !isRemark(words) && !sentenceWords[v.text]
		seen, secret = tail, secret || isAnnounced || wholeField && isPhrase(words)
	}
	if indent.at(s.text, start+minCode) && l.strength >= mentioned {
		key := grouped.FindString(s.ahead(start))
		if known, _ := knownLetters(key); known == 0 && letter.any(key) && (secret || len(key) > minGenerated) {
			seen, secret = max(seen, start+len(key)), true
		}
	}
	if !secret {
		return 0
	}
	s.mark(start, seen, kindOf(r))
	return seen
}

// mayHaveTail reports whether more of a value may follow a space. People choose such values; a flag's would be quoted.
func (s *scan) mayHaveTail(r role, l link, v value) bool {
	chosen := r == passwordName && !digit.all(v.text) || r == chosenName && isWords(v.text)
	isFirm := l.strength > mentioned && !blank[s.text[l.separator]] ||
		l.announced && strings.HasSuffix(s.text[:l.separator], "phrase")
	return chosen && isFirm && !v.quoted && v.text != "" && !v.endsLine &&
		!isStandIn(v.text) && !v.isCode() && strings.IndexByte(v.text, redacted) < 0
}

func kindOf(r role) kind {
	switch r {
	case passwordName, loginHint:
		return kindPassword
	case authorizationName, bearerScheme, basicScheme:
		return kindAuthorization
	default:
		return kindSecret
	}
}
