package redact

import (
	"regexp"
	"slices"
	"strings"
)

// linkStrength is how firmly a text ties a value to the name before it.
type linkStrength int

const (
	// nearby is anywhere around the name: "the password that I chose abc".
	nearby linkStrength = iota
	// cited is a message that gives the value a few words away: "invalid token provided: abc".
	cited
	// mentioned is prose: "the token abc".
	mentioned
	// labelled is a header, YAML or prose: "token: abc".
	labelled
	// assigned is code or data: token=abc, "token": "abc", --token abc.
	assigned
)

// link leads from a name to its value.
type link struct {
	strength linkStrength
	// separator is the byte whose URL encoding the value shares, and value is where it or its quote starts.
	separator, value int
	// end is where the value ends, if its format says so, as a table's does. Otherwise it is 0.
	end int
	// name is where the name starts.
	name int
	// announced means that prose says that the value comes next: "the password is hunter".
	announced bool
}

var (
	nameCloser = newClass(quoteChars + "]*")
	// aside is what may stand between a label and its colon or number: "Phone (home):", "Tel. 0", "no. YB4".
	aside      = regexp.MustCompile(`^(?:( ?\([\w /-]{2,24}\)|[.#]):|([.#]) (?:[A-Z]{0,4}\d|[+(]))`)
	asideStart = newClass("(.#")
	copulas    = []string{"is ", "was ", "are ", "were ", "is: ", "was: ", "of ", "to ", "on ", "eq "}
)

// linkAfter finds the value of the name that stands from start to end.
func linkAfter(text string, start, end int) (link, bool) {
	closed := nameCloser.skip(text, end)
	if asideStart.at(text, blank.skip(text, closed)) {
		if found := aside.FindStringSubmatch(text[closed:min(closed+glance/2, len(text))]); found != nil {
			closed += len(found[1]) + len(found[2])
		}
	}
	i := blank.skip(text, closed)
	switch c := byteAt(text, i); {
	case c == '=' || c == ':':
		return assignmentAt(text, i, closed > end && quote[text[end]])
	case strings.HasPrefix(text[i:], "→") || strings.HasPrefix(text[end:], " -> "),
		strings.HasPrefix(text[i:], "...."):
		return link{strength: labelled, separator: i, value: len(text) - len(strings.TrimLeft(text[i:], "→->.: \t"))}, true
	case c == '>' && i == end && byteAt(text, start-1) != '/':
		// In a property list, <key> holds a name.
		return contentAt(text, i), text[start:end] != "key"
	case i > end && closed == end && isTag(text, start) && contentAfterTag(text, i).end > 0:
		return contentAfterTag(text, i), true
	case strings.HasPrefix(text[end:], ` value="`) && isTag(text, start):
		return assignmentAt(text, end+len(" value"), false)
	case c == '|' && i == end && byteAt(text, start-1) == '/':
		return link{strength: mentioned, separator: i, value: i + 1}, true // FHIR's system|value.
	case c == ',' && closed > end:
		return pairAt(text, start, space.skip(text, i+1))
	case lineEnd[c] && strings.HasPrefix(text[start:], "--"):
		item := space.skip(text, i) // A container's arguments stand one to a line.
		isValue := strings.HasPrefix(text[item:], "- ") && byteAt(text, quote.skip(text, item+2)) != '-'
		return link{strength: assigned, separator: i, value: item + 2}, isValue
	case closed > end && strings.HasPrefix(text[i:], ";s:"):
		return link{strength: assigned, separator: i, value: i + 1}, true // PHP's serialize.
	case c == '(':
		return link{strength: mentioned, separator: i, value: i + 1, announced: strings.HasPrefix(text[start:], "set")}, true
	case i == closed && (!nonASCII[text[end-1]] || !alnum[c]): // Chinese and Japanese write no spaces.
		return link{}, false
	case text[start] == '-' || isSetting(text, start, end):
		return link{strength: assigned, separator: end, value: i}, byteAt(text, i) != '-'
	}
	for _, copula := range copulas {
		if strings.EqualFold(text[i:min(i+len(copula), len(text))], copula) {
			announced := introduces(text, start, copula) || quote.at(text, i+len(copula))
			return link{strength: mentioned, separator: end, value: i + len(copula), announced: announced}, true
		}
	}
	announced := closed == end && introduces(text, start, "")
	return link{strength: mentioned, separator: i - 1, value: i, announced: announced}, true
}

var settingCommands = strings.Fields("ENV SET set setx setenv SetEnv")

// isSetting reports whether the name is a variable that a command sets: ENV DB_PASSWORD abc.
func isSetting(text string, start, end int) bool {
	isVariable := strings.ContainsAny(text[start:end], "_-") || text[start:end] == "requirepass"
	return isVariable && byteAt(text, start-1) == ' ' &&
		slices.Contains(settingCommands, text[letter.skipBack(text, start-1):start-1])
}

var (
	operator = newClass(":=>*")
	// yamlContinuation leads to a lone value on the next, indented line.
	yamlContinuation = regexp.MustCompile(`^((?:[|>][+-]?)?\r?\n[ \t]+)[^\s:#-][^\s:]*(?:\r?\n|$)`)
)

func assignmentAt(text string, i int, quotedName bool) (link, bool) {
	after := i + 1
	if operator.at(text, after) && gap.at(text, operator.skip(text, after)) {
		after = operator.skip(text, after)
	}
	value := blank.skip(text, after)
	if quotedName {
		value = space.skip(text, after)
	}
	// In "token= next=1" the value is empty.
	empty := text[i] == '=' && after == i+1 && value > after && !blank.at(text, i-1) && !quote.at(text, value)
	if text[i] == ':' && !quotedName {
		if indent := yamlContinuation.FindStringSubmatch(text[value:min(value+2*glance, len(text))]); indent != nil {
			value += len(indent[1])
		}
		return link{strength: labelled, separator: i, value: value, announced: true}, true
	}
	return link{strength: assigned, separator: i, value: value}, !empty
}

var selectorChar = newClass(alnumChars + "_-#.")

// pairAt finds the value when the name is itself a string: ("x-api-key", "abc"), or a flag in a list of arguments.
func pairAt(text string, start, i int) (link, bool) {
	l := link{strength: mentioned, separator: i - 1, value: i}
	if strings.HasPrefix(text[start:], "--") {
		l.strength = assigned
		return l, quote.at(text, i) && byteAt(text, i+1) != '-'
	}
	from := max(start-glance, 0)
	opening := from + selectorChar.skipBack(text[from:], start-from) - 1
	open := space.skipBack(text, letter.skipBack(text, max(opening, 0))) - 1
	// The arguments of a call, or one pair in a list of them, are no mere list of names.
	before := text[:space.skipBack(text, max(open, 0))]
	inList := byteAt(text, open) == '[' && (strings.HasSuffix(before, "[") || strings.HasSuffix(before, "],"))
	l.announced = inList || byteAt(text, open) == '('
	return l, opener.at(text, open) && (quote.at(text, i) || quote.at(text, i+1))
}

var (
	// A delimiter ends a value unless more of the value plainly follows: passwords hold such characters too.
	delimiter = newClass("&;,)]}<>\\")
	valueStop = newClass(spaceChars + quoteChars + "&;,)]}<>\\")
	quoteStop = newClass(quoteChars + "\n")
)

// bareEnd returns the end of an unquoted value, looking no further than limit.
func (v *view) bareEnd(l link, limit int) int {
	text := v.text[:min(limit, len(v.text))]
	for i := valueStop.find(text, l.value); i < len(text); i = valueStop.find(text, i+1) {
		if v.urlDepth(i) > v.urlDepth(l.separator) {
			continue
		}
		word := nameChar.skip(text, i+1)
		inside := delimiter[text[i]] || text[i] == '\''
		if !inside || word == i+1 || byteAt(text, word) == '=' || byteAt(text, word) == '[' {
			return l.value + len(strings.TrimRight(text[l.value:i], ".:"))
		}
	}
	return max(len(strings.TrimRight(text, ".:")), l.value)
}

// quotedEnd returns the index of the quote that closes the one at open, or where the line or the limit cuts it short.
func (v *view) quotedEnd(open, limit int) int {
	text := v.text[:min(limit, len(v.text))]
	for i := quoteStop.find(text, open+1); i < len(text); i = quoteStop.find(text, i+1) {
		if i > open+1 && strings.HasPrefix(text[i:], "''") && alnum.at(text, i+2) {
			i++ // SQL escapes a quote by doubling it.
		} else if text[i] == text[open] && v.closes(i, open) || v.spelling(i) == "\n" {
			return i
		}
	}
	return len(text)
}
