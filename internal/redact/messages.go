package redact

import (
	"regexp"
	"slices"
	"strings"

	"earshot/internal/english"
)

// maxCitingWords is how many words a message may put between a name and its value.
const maxCitingWords = 6

var (
	// citingWords may stand there: "API key provided: abc", "token is not valid: abc". Any other word, such as
	// "account" in "token is not valid for account abc", may be what the value belongs to.
	citingWords = english.Set(`provided given supplied received sent used presented specified passed submitted
		entered typed got is was has been not no longer you we i that in the request header value string
		parameter invalid incorrect wrong bad expired revoked unknown valid found recognized recognised rejected
		refused malformed disabled mismatch does match exist could be verified validation verification
		authentication failed error format or and too short long weak already exists matching matches taken
		registered on doesn't isn't wasn't didn't`)
	// valueFlags give the value of what a command names: gh secret set TOKEN --body abc.
	valueFlags = strings.Fields("--value --body --secret-string")
	// leadingWords may stand between a value and its name: "abc is not a valid token", "used abc as my password".
	leadingWords = english.Set(`is was as for at not a an the my your our valid invalid flag key field option
		parameter too short long weak`)
	// ownerPhrase says whose the value is: "wrong password for user ann: abc".
	ownerPhrase = regexp.MustCompile(`^for (?:user |account )?\S+: `)
	citingMark  = newClass(quoteChars + ":=([<")
	citingGap   = newClass(" :=([<,-")
	opener      = newClass("([")
)

// markInMessage handles a message that quotes the value a few words after or before its name.
func (s *scan) markInMessage(f field) {
	if !s.markCitedAfter(f) {
		s.markCitedBefore(f)
		s.markRejected(f)
		s.markNearby(f)
	}
}

var rejected = regexp.MustCompile(`'[^'\n]+' (?:is too|is not|does not match) `)

// markRejected handles a schema validator, which starts with the input and ends with the name:
// 'abc' is too short … in schema['password'].
func (s *scan) markRejected(f field) {
	from := max(f.start-2*glance, 0)
	if before := s.text[from:f.start]; strings.HasSuffix(before, "]['") || strings.HasSuffix(before, "for type '") {
		if at := rejected.FindStringIndex(before); at != nil {
			s.markValue(f.role, link{bond: cited, separator: from + at[0], value: from + at[0]})
		}
	}
}

var (
	// ownerWords say that the token after them is something else's: "the key is not valid for account 8Hq2…".
	ownerWords = strings.Fields(`id ids request trace span account user client order customer tenant project
		workspace org app commit sha hash fingerprint version build cursor etag kid nonce ref reference job run
		code for named called`)
	nearbyChar   = newClass(alnumChars + "_-+/=.~!@#$%^&*")
	sentenceStop = newClass("\r\n;{}")
)

// markNearby is the last resort for a wording that no rule knows: it marks a random-looking word in the rest of the
// sentence, unless that has the form of an id or the word before says that it is one.
func (s *scan) markNearby(f field) {
	text := s.text
	if f.role.isPersonal() || !blank.at(text, quote.skip(text, f.end)) {
		return
	}
	limit := sentenceStop.find(text[:min(f.end+glance/2, len(text))], f.end)
	for start := nearbyChar.find(text[:limit], f.end); start < limit; {
		end := nearbyChar.skip(text[:min(start+glance, len(text))], start)
		word := strings.TrimRight(text[start:end], ".")
		isRandom := isScrambled(word) && len(word) >= 2*minSecret || isStrongPassword(word)
		if isRandom && !strings.ContainsAny(word, "/=") && !isIdentifier(word) && !hexDigit.all(word) &&
			gap.at(text, start-1) && !endsInAny(text[:referenceGap.skipBack(text, start)], ownerWords) {
			s.mark(start, len(strings.TrimRight(text[:nearbyChar.skip(text, start)], ".")), kindOf(f.role))
			return
		}
		if len(word) < end-start {
			return // A full stop.
		}
		start = nearbyChar.find(text[:limit], end)
	}
}

// isStrongPassword reports whether a word has all that password rules ask for.
func isStrongPassword(word string) bool {
	return len(word) > minSecret && upper.any(word) && lower.any(word) && digit.any(word) &&
		symbol.any(word[1:]) && !strings.ContainsAny(word, ".+")
}

func (s *scan) markCitedAfter(f field) bool {
	text := s.text[:min(f.end+glance, len(s.text))]
	i := quote.skip(text, f.end)
	if i > f.end && !blank.at(text, i) {
		return false
	}
	for words := range maxCitingWords + 1 {
		start := citingGap.skip(text, i)
		if start == i || start == len(text) {
			return false
		}
		end := nameChar.skip(text, start)
		if strings.HasPrefix(text[end:], "'t") {
			end += len("'t")
		}
		if text[start:end] == "for" && ownerPhrase.MatchString(text[start:]) {
			i = start + strings.Index(text[start:], ": ")
			continue
		}
		if slices.Contains(valueFlags, text[max(start-2, 0):end]) {
			return s.markValue(f.role, link{bond: assigned, separator: end, value: end + 1}) > 0
		}
		if !citingWords[strings.ToLower(text[start:end])] {
			if words == 0 && assigner.any(text[i:start]) {
				return false // That is a plain assignment, and has been judged as one.
			}
			l := link{bond: cited, separator: i, value: start}
			if !citingMark.any(text[i : start+1]) {
				l.bond = mentioned
			}
			return s.markValue(f.role, l) > 0
		}
		i = end
	}
	return false
}

func (s *scan) markCitedBefore(f field) {
	text, verb := s.text, ""
	from := max(f.start-glance, 0)
	i := from + pathStart.skipBack(text[from:], f.start-from)
	for n := 0; n < maxCitingWords && byteAt(text, i-1) == ' '; n++ {
		before := i
		if strings.HasSuffix(text[:before], " - ") {
			before -= len("- ")
		}
		word := wordBefore(text, &before)
		// The first two words may be part of the name, as in "your Acme login code".
		if word == "" || byteAt(text, before-1) != ' ' || !leadingWords[word] && (n > 1 || verb != "") {
			break
		}
		if i = before; leadingWords[word] {
			verb = word
		}
	}
	if !slices.Contains([]string{"is", "was", "as", "for", "at"}, verb) || i-2 < from {
		return
	}
	l := link{bond: cited, separator: i - 1}
	if quote[text[i-2]] {
		l.value = from + strings.LastIndexByte(text[from:i-2], text[i-2])
	} else {
		l.value = from + strings.LastIndexAny(text[from:i-1], spaceChars+quoteChars) + 1
	}
	// Only a validator says `value "abc" for password`. In "got abc for the token" it is something else.
	lead := text[:max(l.value-1, 0)]
	if l.value >= from && (verb != "for" && verb != "at" || endsInAny(lead, []string{"value", "entry"})) {
		s.markValue(f.role, l)
	}
}

// pathStart is what may come before a name in the same word: 'users.password'.
var pathStart = newClass(alnumChars + quoteChars + "_.")

// markEcho handles a validator's sentence that starts with the name and goes on to the input:
// `password: Invalid value: "abc"`. A name alone on its line is the heading of the next.
func (s *scan) markEcho(f field) {
	text := s.text[:min(f.end+recordReach/2, len(s.text))]
	from := max(f.start-glance, 0)
	start := from + tagNameChar.skipBack(text[from:], f.start-from)
	next := byteAt(text, f.end)
	isMember := next == '"' && !blank.at(text, f.end+1) || listCloser[next] || next == ','
	midSentence := blank.at(text, start-1) && !pathEnd.at(text, start-2) && !assigner.at(text, start-2)
	if isMember || midSentence && next != ':' {
		return
	}
	line := f.end
	if start == 0 || text[start-1] == '\n' {
		line = space.skip(text, f.end)
	}
	for i, end := f.end, lineEnd.find(text, line); i < end && text[i] != '}'; i++ {
		if !letter[text[i]] {
			continue
		}
		word := text[i:nameChar.skip(text, i)]
		i += len(word)
		if word != "type" && endsInAny(word, namingWords) && citingMark.at(text, blank.skip(text, i)) {
			return // The sentence has turned to another field.
		}
		if endsInAny(word, valueWords) && s.markEchoed(f, i) {
			return
		}
		i--
	}
}

var echoLead = regexp.MustCompile(`^(?:":| was)`)

// markEchoed marks the value in quotes or brackets that follows a word such as "value", which ends at i.
func (s *scan) markEchoed(f field, i int) bool {
	text := s.text[:min(i+glance, len(s.text))]
	start := citingGap.skip(text, i+len(echoLead.FindString(text[i:])))
	if start == i || !quote.at(text, start) && !opener.at(text, start-1) {
		return false
	}
	l := link{bond: assigned, separator: i, value: max(start, quote.skip(text, start)-1)}
	if !quote.at(text, start) {
		l.end = start + max(strings.IndexAny(text[start:], "])"), 0)
	}
	s.markValue(f.role, l)
	return true
}
