package redact

import (
	"regexp"
	"slices"
	"strings"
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
	for start := nameChar.find(text, 0); start < len(text); {
		end := nameChar.skip(text, start)
		r := roleOf(text[:end])
		if r != harmless && letter.any(text[start:end]) && (s.encodings == 0 || r.isSure()) {
			end = max(end, s.markField(field{strengthen(r, text, start, end), start, end}))
		}
		start = nameChar.find(text, end)
	}
}

// markField seeks a name's value in each place where formats put it. It returns how far the text is dealt with.
func (s *scan) markField(f field) (done int) {
	if f.role == harmless {
		return 0
	}
	if l, ok := linkAfter(s.text, f.start, f.end); ok {
		l.name = f.start
		if done = s.markValues(f.role, l); done > 0 {
			return done
		}
	}
	if slices.Contains([]role{queryKey, bearerScheme, basicScheme, userFlag}, f.role) {
		return 0
	}
	s.markTable(f)
	s.markTuples(f)
	s.markNextCell(f)
	// Words such as "key" and "name" are too common to be followed further.
	if !slices.Contains([]role{maybeKey, loginName, sessionName, maybePerson}, f.role) {
		s.markInRecord(f)
		s.markInMessage(f)
	} else if strings.EqualFold(s.text[f.start:f.end], "key") {
		s.markNearby(f)
	}
	return 0
}

var (
	parameterChar  = newClass(alnumChars + "/")
	parameterStart = newClass("?&#~")
)

// strengthen takes STRIPE_KEY=…, X-Acme-Key: … and ?key=… for secrets, where "key" elsewhere is more often a map's.
func strengthen(r role, text string, start, end int) role {
	name := text[start:end]
	parameter := func(chars *class) string {
		if !parameterStart.at(text, start-1) || byteAt(text, end) != '=' {
			return ""
		}
		return text[end+1 : chars.skip(text[:min(end+glance, len(text))], end+1)]
	}
	switch r {
	case maybeKey, loginName, sessionName:
		header := len(name) > 2 && strings.EqualFold(name[:2], "x-")
		setting := strings.HasSuffix(name, "_KEY") && !constant.MatchString(text[end:min(end+glance, len(text))])
		if header || setting || looksGenerated(parameter(parameterChar)) {
			return secretName
		}
	case queryKey:
		if looksGenerated(parameter(keyChar)) {
			return secretName
		}
		if isAboutSigningIn(text, start, end) {
			return codeName
		}
	case passwordName:
		if strings.EqualFold(name, "passcode") && sixDigits.MatchString(text[end:min(end+glance, len(text))]) {
			return codeName
		}
	case signatureName:
		if value := parameter(keyChar); looksGenerated(value) || isScrambled(value) {
			return secretName
		}
		if name == "sig" {
			return maybeKey
		}
		return harmless
	default:
	}
	return r
}

// constant gives a constant such as TIMEOUT_KEY the name of a setting: words with dots or underscores between them.
var constant = regexp.MustCompile(
	`^\s+=\s+['"](?:(?:[a-z-]+\d?[a-z]?\.)+[a-z-]+|[a-z_]+(?:_token|_id|_name|Token|Id|Name))['"]`)

var (
	// wrapper is what a language prints before a string or a list of them: b'…', Some("…"), []string{"…"}.
	wrapper = regexp.MustCompile(`^(?:[buN@]|(?:Some|Optional|Secret\w*|String|md5|sha\d+|crypt)\(|` +
		`\[\]\w+[{(]|string\(\d+\) |s:\d+:|\[\s*b?)['"]`)
	wrapperStart = newClass("buN@SOmcs[")
	// nextString leads to the next string of a list, and newString from an old value to the new one.
	nextString = regexp.MustCompile(`^,\s*['"]`)
	newString  = regexp.MustCompile(`^ (?:->|=>|to) ['"]`)
)

// markValues marks a name's value, or each of a list of strings. It returns how far the text is dealt with.
func (s *scan) markValues(r role, l link) (done int) {
	text, next := s.text, newString
	if wrapperStart.at(text, l.value) && l.end == 0 {
		lead := wrapper.FindString(s.ahead(l.value))
		l.value += max(len(lead)-1, 0)
		if strings.HasPrefix(lead, "[") {
			next = nextString
		}
	}
	if byteAt(text, l.value) == '{' && (r == secretName || r == credentialName || r == chosenName) &&
		s.markMembers(l.value, kindSecret, couldBeSecret) > 0 {
		return 0
	}
	if byteAt(text, l.value) == '[' && letter.at(text, l.value+1) && l.bond == labelled && !blank.at(text, l.value-1) {
		l.value++ // Go prints headers as map[Name:[value]].
	}
	for end := s.markValue(r, l); end > done; end = s.markValue(r, l) {
		done = end
		lead := next.FindString(s.ahead(end + 1))
		if lead == "" {
			break
		}
		l.value = end + len(lead)
	}
	return done
}

var member = regexp.MustCompile(`^[{,]\s*['"]([^'"]+)['"]\s*:\s*['"]`)

// markMembers marks the strings that pass a test in the object at i, and returns the end of the last that it read.
func (s *scan) markMembers(i int, k kind, isSecret func(name, text string) bool) (end int) {
	for m := member.FindStringSubmatch(s.ahead(i)); m != nil; m = member.FindStringSubmatch(s.ahead(i)) {
		start := i + len(m[0])
		if end = s.quotedEnd(start-1, len(s.text)); isSecret(m[1], s.text[start:min(end, start+glance)]) {
			s.mark(start, end, k)
		}
		i = space.skip(s.text, end+1)
	}
	return end
}

// couldBeSecret judges a member of an object such as "secrets", whatever its own name.
func couldBeSecret(_, text string) bool {
	v := value{text: text, bond: mentioned, quoted: true}
	return v.isSecret(passwordName) || v.isSecret(secretName)
}

// markValue returns the end of the value if it was a secret, or else 0.
func (s *scan) markValue(r role, l link) int {
	if l.value >= len(s.text) {
		return 0
	}
	if r.isPersonal() {
		return s.markPersonal(r, l)
	}
	switch r {
	case queryKey:
		return 0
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

func (s *scan) markIfSecret(r role, l link) int {
	start, quoted := l.value, quote.at(s.text, l.value)
	end := func(limit int) int { return s.bareEnd(l, limit) }
	if quoted {
		start, end = start+1, func(limit int) int { return s.quotedEnd(l.value, limit) }
	}
	if l.end > 0 {
		start, quoted, end = l.value, true, func(limit int) int { return max(min(l.end, limit), l.value) }
	}
	seen := end(start + glance)
	v := value{text: s.text[start:seen], bond: l.bond, quoted: quoted, endsLine: !blank.at(s.text, seen)}
	v.announced = l.announced && (quoted || endsPhrase(s.text, seen))
	secret := v.isSecret(r)
	if secret {
		seen = end(len(s.text))
	}
	if s.mayHaveTail(r, l, v) {
		tail, wholeField := s.tailEnd(l, seen)
		seen, secret = tail, secret || wholeField && isPhrase(s.text[start:tail])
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
	return chosen && !v.quoted && !v.endsLine && l.bond != mentioned && !blank[s.text[l.separator]] &&
		!isStandIn(v.text) && !v.isStructure() && strings.IndexByte(v.text, redacted) < 0
}

func kindOf(r role) kind {
	switch r {
	case passwordName:
		return kindPassword
	case authorizationName, bearerScheme, basicScheme:
		return kindAuthorization
	default:
		return kindSecret
	}
}
