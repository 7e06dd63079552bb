package redact

import (
	"slices"
	"strings"
)

// glance is how much of a value is read to judge it. Only a secret is followed to its end, which keeps the scan linear.
const glance = 128

// findNamedValues finds what is a secret because of the name before it.
func (s *scan) findNamedValues() {
	text := s.text
	for start := nameChar.find(text, 0); start < len(text); {
		end := nameChar.skip(text, start)
		if r := roleOf(text[:end]); r != harmless && letter.any(text[start:end]) && (s.encodings == 0 || r.isSure()) {
			if l, ok := linkAfter(text, start, end); ok {
				l.name = start
				end = max(end, s.markValues(strengthen(r, text, start, end), l))
			}
		}
		start = nameChar.find(text, end)
	}
}

var parameterChar = newClass(alnumChars + "/")

// strengthen takes STRIPE_KEY=…, X-Acme-Key: … and ?key=… for secrets, where "key" elsewhere is more often a map's.
func strengthen(r role, text string, start, end int) role {
	name, before := text[start:end], byteAt(text, start-1)
	variable := strings.HasSuffix(name, "_KEY")
	header := len(name) > 2 && strings.EqualFold(name[:2], "x-")
	value := min(end+1, len(text))
	parameter := (before == '?' || before == '&') && looksGenerated(text[value:parameterChar.skip(text, value)])
	if (r == maybeKey || r == loginName || r == sessionName) && (variable || header || parameter) || r == queryKey && parameter {
		return secretName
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
	if byteAt(text, l.value) == '{' && (r == secretName || r == credentialName || r == chosenName) && jarEntry.MatchString(text[l.value:min(l.value+glance, len(text))]) {
		s.markMembers(l.value)
		return 0
	}
	if byteAt(text, l.value) == '[' && letter.at(text, l.value+1) && l.bond == labelled && !blank.at(text, l.value-1) {
		l.value++ // Go prints headers as map[Name:[value]].
	}
	return s.markValue(r, l)
}

// markMembers marks the strings of an object such as "secrets" that could be a password or a key, whatever their own names.
func (s *scan) markMembers(i int) {
	for i < len(s.text) {
		entry := jarEntry.FindString(s.text[i:min(i+glance, len(s.text))])
		if entry == "" {
			return
		}
		open := i + len(entry) - 1
		end := s.quotedEnd(open, min(open+glance, len(s.text)))
		if member := (value{text: s.text[open+1 : end], bond: mentioned, quoted: true}); member.isSecret(passwordName) || member.isSecret(secretName) {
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
	switch r {
	case queryKey:
		return 0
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
	case passwordName, codeName:
		return kindPassword
	case authorizationName, bearerScheme, basicScheme:
		return kindAuthorization
	default:
		return kindSecret
	}
}

var (
	simpleSchemes = strings.Fields("bearer basic token bot apikey api-key key jwt dpop negotiate ntlm ssws")
	// The credentials of these are a list of parameters, which runs to the end of the line.
	listSchemes = strings.Fields("digest oauth hawk signature aws4-hmac-sha256")
	schemeGap   = newClass(" +")
)

// markAuthorization keeps the scheme, which is often what the report is about.
func (s *scan) markAuthorization(l link) int {
	text, start := s.text, l.value
	if quote[text[start]] {
		start++
	}
	end := nameChar.skip(text, start)
	scheme, credentials := strings.ToLower(text[start:end]), schemeGap.skip(text, end)
	switch {
	case credentials == end || credentials == len(text):
	case slices.Contains(listSchemes, scheme) && byteAt(text, nameChar.skip(text, credentials)) == '=':
		end = s.parametersEnd(credentials)
		s.mark(credentials, end, kindAuthorization)
		return end
	case slices.Contains(simpleSchemes, scheme):
		return s.markIfSecret(authorizationName, link{bond: l.bond, separator: l.separator, value: credentials})
	case l.bond != mentioned:
		// Either an unknown scheme or a sentence.
		if end := s.markIfSecret(secretName, link{bond: mentioned, separator: l.separator, value: credentials}); end > 0 {
			return end
		}
	}
	if slices.Contains(simpleSchemes, scheme) || slices.Contains(listSchemes, scheme) {
		return 0
	}
	return s.markIfSecret(secretName, l)
}

var parameterGap = newClass(", ")

// parametersEnd returns the end of a list such as a="1", b=2.
func (s *scan) parametersEnd(end int) int {
	text := s.text
	for {
		equals := nameChar.skip(text, parameterGap.skip(text, end))
		if byteAt(text, equals) != '=' {
			return end
		}
		if byteAt(text, equals+1) == '"' {
			end = min(s.quotedEnd(equals+1, len(text))+1, len(text))
		} else {
			end = equals + len(strings.TrimSuffix(text[equals:gap.find(text, equals)], ","))
		}
	}
}

// markLogin handles curl's -u name:password. A key may stand in place of the name.
func (s *scan) markLogin(l link) int {
	start := l.value
	text := s.text[:min(start+glance, len(s.text))]
	end := gap.find(text, start)
	if quote[text[start]] {
		start, end = start+1, s.quotedEnd(start, len(text))
	}
	name, password, ok := strings.Cut(text[start:end], ":")
	switch {
	case !ok || l.bond != assigned || digit.all(name) || strings.HasPrefix(password, "//"):
		return 0
	case looksGenerated(name):
		s.mark(start, end, kindPassword)
	case !isStandIn(password):
		s.mark(end-len(password), end, kindPassword)
	}
	return end
}
