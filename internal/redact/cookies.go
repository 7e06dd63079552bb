package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// The last three are parts of a directory's name, which follows -b too.
	cookieAttributes = strings.Fields("path domain expires max-age samesite priority dc ou cn")
	cookieNameChar   = newClass(alnumChars + "_-.$[]")
	cookieEnd        = newClass(spaceChars + quoteChars + ";")
	attributeEnd     = newClass("\r\n;" + quoteChars)
)

// markCookies keeps the cookies' names and attributes.
func (s *scan) markCookies(l link) (done int) {
	text, i := s.text, l.value
	if text[i] == '{' {
		return s.markCookieMembers(i)
	}
	if text[i] == '[' && byteAt(text, space.skip(text, i+1)) == '{' {
		return s.markCookieList(i)
	}
	if quote[text[i]] {
		i++
	}
	if byteAt(text, cookieNameChar.skip(text[:min(i+glance, len(text))], i)) != '=' {
		return s.markIfSecret(sessionName, l)
	}
	for {
		end := cookieNameChar.skip(text, i)
		if byteAt(text, end) == '=' {
			end = s.markCookie(text[i:end], end)
		}
		// Fetch joins several cookies with a comma.
		if byteAt(text, end) != ';' && (text[end-1] != ',' || byteAt(text, end) != ' ') {
			return end
		}
		i = blank.skip(text, end+1)
	}
}

var member = regexp.MustCompile(`^[{,]\s*['"]([^'"]+)['"]\s*:\s*['"]`)

// markCookieMembers handles an object with a member for each cookie.
func (s *scan) markCookieMembers(i int) (end int) {
	for m := member.FindStringSubmatch(s.ahead(i)); m != nil; m = member.FindStringSubmatch(s.ahead(i)) {
		start := i + len(m[0])
		if end = s.quotedEnd(start-1, len(s.text)); !isCookieAttribute(m[1]) && !isRemark(s.text[start:end]) {
			s.mark(start, end, kindCookie)
		}
		i = space.skip(s.text, end+1)
	}
	return end
}

// markCookieList handles a list of objects with a name and a value, as in HAR.
func (s *scan) markCookieList(i int) (done int) {
	for open := space.skip(s.text, i+1); byteAt(s.text, open) == '{'; open = space.skip(s.text, i+1) {
		_, done = recordAround(s.text, open+1)
		s.markValueMember(field{role: credentialName}, open+1, done, "")
		if i = space.skip(s.text, done+1); byteAt(s.text, i) != ',' {
			break
		}
	}
	return done
}

func isCookieAttribute(name string) bool {
	return slices.Contains(cookieAttributes, strings.ToLower(name))
}

func (s *scan) markCookie(name string, equals int) int {
	text, start := s.text, equals+1
	if isCookieAttribute(name) {
		return attributeEnd.find(text[:min(start+glance, len(text))], start)
	}
	if quote.at(text, start) && alnum.at(text, start+1) {
		end := s.quotedEnd(start, len(text))
		s.mark(start+1, end, kindCookie)
		return min(end+1, len(text))
	}
	end := cookieEnd.find(text, start)
	for end < len(text) && s.urlDepth(end) > s.urlDepth(equals) {
		end = cookieEnd.find(text, end+1)
	}
	if value := text[start:end]; !isStandIn(value) && value != "deleted" && !preference.MatchString(value) {
		s.mark(start, end, kindCookie)
	}
	return end
}

// preference is a theme, a language or a time zone.
var preference = regexp.MustCompile(`^(?:dark|light|[a-z]{2}(?:[_-][A-Z]{2})?|[A-Z][a-z]+/[A-Z][A-Za-z_]+)$`)
