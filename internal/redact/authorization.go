package redact

import (
	"slices"
	"strings"
)

var (
	simpleSchemes = strings.Fields("bearer basic token bot apikey api-key key jwt dpop negotiate ntlm ssws")
	// The credentials of these are a list of parameters, which runs to the end of the line.
	listSchemes = strings.Fields("digest hawk signature aws4-hmac-sha256")
	schemeGap   = newClass(" +=")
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
	case slices.Contains(simpleSchemes, scheme) || l.strength > mentioned && endsInAny(text[:end], simpleSchemes):
		l.value, l.announced = credentials, false
		return s.markIfSecret(authorizationName, l)
	case l.strength > mentioned:
		// Either an unknown scheme or a sentence.
		word := link{strength: mentioned, separator: l.separator, value: credentials, announced: upper.at(text, start)}
		if end := s.markIfSecret(secretName, word); end > 0 {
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
	case !ok || l.strength != assigned || digit.all(name) || strings.HasPrefix(password, "//"):
		return 0
	case looksGenerated(name):
		s.mark(start, end, kindPassword)
	case !isStandIn(password):
		s.mark(end-len(password), end, kindPassword)
	}
	return end
}
