package redact

import (
	"slices"
	"strings"
)

// glance is how much of a value is read to judge it. Only a secret is followed to its end, which keeps the scan linear.
const glance = 128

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
		if header || strings.HasSuffix(name, "_KEY") || looksGenerated(parameter(parameterChar)) {
			return secretName
		}
	case queryKey:
		if looksGenerated(parameter(keyChar)) {
			return secretName
		}
		if isAboutSigningIn(text, start, end) {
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

// markValues marks a name's value, or each of a list of strings. It returns how far the text is dealt with.
func (s *scan) markValues(r role, l link) (done int) {
	text := s.text
	if first := space.skip(text, l.value+1); byteAt(text, l.value) == '[' && quote.at(text, first) {
		for l.value = first; quote.at(text, l.value); {
			end := s.markValue(r, l)
			if done = max(done, end); end == 0 || byteAt(text, end+1) != ',' {
				break
			}
			l.value = space.skip(text, end+2)
		}
		return done
	}
	if byteAt(text, l.value) == '{' && (r == secretName || r == credentialName || r == chosenName) &&
		jarEntry.MatchString(text[l.value:min(l.value+glance, len(text))]) {
		s.markMembers(l.value)
		return 0
	}
	if byteAt(text, l.value) == '[' && letter.at(text, l.value+1) && l.bond == labelled && !blank.at(text, l.value-1) {
		l.value++ // Go prints headers as map[Name:[value]].
	}
	return s.markValue(r, l)
}

// markMembers marks the strings of an object such as "secrets" that could be a password or a key, whatever their own
// names.
func (s *scan) markMembers(i int) {
	for i < len(s.text) {
		entry := jarEntry.FindString(s.text[i:min(i+glance, len(s.text))])
		if entry == "" {
			return
		}
		open := i + len(entry) - 1
		end := s.quotedEnd(open, min(open+glance, len(s.text)))
		member := value{text: s.text[open+1 : end], bond: mentioned, quoted: true}
		if member.isSecret(passwordName) || member.isSecret(secretName) {
			end = s.quotedEnd(open, len(s.text))
			s.mark(open+1, end, kindSecret)
		}
		i = space.skip(s.text, end+1)
	}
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
