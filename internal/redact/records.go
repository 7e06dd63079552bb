package redact

import (
	"regexp"
	"strings"
)

// recordReach is how far a record is read on either side of a name.
const recordReach = 400

var (
	// namingWords end the keys whose value says what a record is about: {"name": "password"}, "loc": ["password"].
	namingWords = strings.Fields(`name key field loc location path param parameter property pointer header label
		attribute variable column system selector title question setting option k`)
	// valueWords end the keys that hold the value of such a record, or the input that a validator echoes.
	valueWords = strings.Fields(`value values val input received given provided actual got default answer entered
		rejected v old new content`)

	pathChar  = newClass(alnumChars + quoteChars + spaceChars + "_-./[(,#$")
	assigner  = newClass(":=>")
	keyCloser = newClass(quoteChars + " ")
	pathEnd   = newClass(quoteChars + "\r\n<,;}])?")
)

// markInRecord handles a name that is one member of a record, whose value is another member: the pairs of
// Kubernetes and HAR, validation errors that echo their input, the parts of a form, XML properties.
func (s *scan) markInRecord(f field) {
	text := s.text
	closed := nameCloser.skip(text, f.end)
	child := space.skip(text, f.end+1)
	if byteAt(text, f.end) == '>' && byteAt(text, child) == '<' && isTag(text, f.start) {
		s.markValueMember(f, child, tagNameChar.skip(text, child+1), "")
		return
	}
	key, keyStart := namingKey(text, f)
	switch {
	case key == "", s.markFormPart(f, keyStart), s.markElement(f, keyStart):
	default:
		start, end := recordAround(text, keyStart)
		// An object with nothing else in it belongs to the one around it: {"source": {"pointer": "/password"}, …}.
		if start > 0 && text[start-1] == '{' && keyStart-start <= 2 && space.skip(text, closed) == end {
			start, end = recordAround(text, start-1)
			keyStart, closed = start, start
		}
		// Only a record with a plain start can have its value before its name.
		if !s.markValueMember(f, closed, end, key) && (byteAt(text, start-1) == '{' || byteAt(text, start) == '-') {
			s.markValueMember(f, start, keyStart, key)
		}
	}
}

// namingKey returns the key whose value ends in the name, if that key says what its record is about.
func namingKey(text string, f field) (key string, start int) {
	next := blank.skip(text, f.end)
	isKey := assigner.at(text, blank.skip(text, quote.skip(text, f.end))) && byteAt(text, f.end+1) != '>'
	if isKey || next < len(text) && !pathEnd[text[next]] && !assigner.at(text, nameChar.skip(text, next)) {
		return "", 0
	}
	from := max(f.start-glance, 0)
	sign := from + pathChar.skipBack(text[from:], f.start-from) - 1
	if strings.HasPrefix(text[max(sign, 0):], "://") {
		sign = from + pathChar.skipBack(text[from:], sign-from) - 1
	}
	if !assigner.at(text, sign) ||
		strings.Contains(text[sign:f.start], "\n") && !strings.Contains(text[sign:f.start], "[") {
		return "", 0
	}
	end := keyCloser.skipBack(text, sign)
	start = nameChar.skipBack(text, end)
	if !endsInAny(text[:end], namingWords) && text[start:end] != "type" && text[start:end] != "id" {
		return "", 0
	}
	return text[start:end], start
}

// recordAround returns the inside of the object, the YAML list item or the paragraph that i is in.
func recordAround(text string, i int) (start, end int) {
	depth := 0
	for start = i; start > max(i-recordReach, 0); start-- {
		if depth += nesting[text[start-1]]; depth > 0 {
			break
		}
		if depth == 0 && startsRecord(text, start-1) {
			start = min(blank.skip(text, start), i)
			break
		}
	}
	depth = 0
	for end = i; end < min(i+recordReach, len(text)); end++ {
		if depth += nesting[text[end]]; depth < 0 || depth == 0 && startsRecord(text, end) {
			break
		}
	}
	return start, end
}

var nesting = [256]int{'{': 1, '}': -1}

// startsRecord reports whether a line ends at i and the next one is empty or a list item.
func startsRecord(text string, i int) bool {
	if text[i] != '\n' {
		return false
	}
	next := blank.skip(text, i+1)
	return lineEnd.at(text, next) || strings.HasPrefix(text[next:], "- ")
}

// markValueMember marks the first value between i and end, and reports whether there was one. It gives up where the
// naming key comes again, since the next record starts there.
func (s *scan) markValueMember(f field, i, end int, key string) bool {
	text := s.text
	for depth := 0; i < end; i++ {
		if depth += nesting[text[i]]; depth > 0 || !letter[text[i]] {
			continue
		}
		start := i
		i = nameChar.skip(text[:end], i)
		word := text[start:i]
		if word == key && byteAt(text, start-1) != '/' && assigner.at(text, keyCloser.skip(text, i)) {
			return false
		}
		if holdsValue(word, key, f.role) || word == "string" && byteAt(text, start-1) == '<' {
			l, ok := linkAfter(text, start, i)
			if ok && byteAt(text, l.value) == '{' {
				i = l.value // The value is wrapped: {"value": {"stringValue": …}}.
				continue
			}
			if l.name = start; ok && l.strength >= labelled {
				if !isCount(text, l.value) {
					s.markValues(f.role, l)
				}
				return true
			}
		}
		i--
	}
	return false
}

// holdsValue reports whether a member of this name holds the value. Ajv calls it "data", beside an "instancePath".
func holdsValue(name, namingKey string, r role) bool {
	return endsInAny(name, valueWords) || name == "data" && strings.HasSuffix(namingKey, "Path") ||
		strings.EqualFold(name, "number") && r.isPersonal()
}

// isCount reports whether a small number stands at i, such as the length that a validator found.
func isCount(text string, i int) bool {
	end := digit.skip(text, i)
	return end > i && end-i < minCode && (end == len(text) || pathEnd[text[end]])
}

var partHeaders = regexp.MustCompile(`^[^\n]*\n(?:[\w-]+: [^\n]*\n)*\r?\n`)

// markFormPart handles a part of a multipart form, and reports whether the name was one's.
func (s *scan) markFormPart(f field, keyStart int) bool {
	text := s.text
	if !strings.HasSuffix(text[:blank.skipBack(text, keyStart)], "form-data;") {
		return false
	}
	if headers := partHeaders.FindString(text[f.end:min(f.end+recordReach, len(text))]); headers != "" {
		start := f.end + len(headers)
		s.markValue(f.role, link{strength: assigned, separator: start - 1, value: start, end: s.lineEnd(start, start-1)})
	}
	return true
}
