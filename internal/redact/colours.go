package redact

import "strings"

var (
	// escapeSpellings are the ways in which logs write the escape character, after any backslashes.
	escapeSpellings = []string{"\x1b", "u001b", "u001B", "x1b", "x1B", "033", "e", "u{1b}", "%1B", "%1b", "^[",
		"#033", "␛"}
	colourParameter = newClass(digitChars + ";:?")
)

// coloursWidth returns the length of the terminal codes at the start of the text, such as ESC[1;31m.
func coloursWidth(text string) int {
	width := 0
	for next := colourWidth(text); next > 0; next = colourWidth(text[width:]) {
		width += next
	}
	return width
}

func colourWidth(text string) int {
	const longest = 48
	text = text[:min(longest, len(text))]
	if byteAt(text, 0) == '[' {
		// Copying from a terminal may lose the escape character. In "[5m]" the m is minutes.
		end := colourParameter.skip(text, 1)
		if end > 1 && byteAt(text, end) == 'm' && byteAt(text, end+1) != ']' {
			return end + 1
		}
		return 0
	}
	start := backslash.skip(text, 0)
	for _, escape := range escapeSpellings {
		if byteAt(text, start) == escape[0] && strings.HasPrefix(text[start:], escape) &&
			alnum[escape[0]] == (start > 0) {
			return sequenceEnd(text, start+len(escape))
		}
	}
	return 0
}

// sequenceEnd returns the end of the code whose escape character ends at i, or 0.
func sequenceEnd(text string, i int) int {
	switch {
	case strings.HasPrefix(text[i:], "(B"):
		return i + len("(B")
	case strings.HasPrefix(text[i:], "%5B"):
		i += len("%5B")
	case byteAt(text, i) == '[':
		i++
	default:
		return 0
	}
	for i = colourParameter.skip(text, i); strings.HasPrefix(text[i:], "%3B"); {
		i = colourParameter.skip(text, i+len("%3B"))
	}
	if !letter.at(text, i) {
		return 0
	}
	return i + 1
}

// startsWord reports whether no letter or digit runs into byte i. A change of colour parts two words.
func (v *view) startsWord(i int) bool {
	return !alnum.at(v.text, i-1) || v.endOffset(i) != v.offset(i)
}
