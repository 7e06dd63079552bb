package redact

import (
	"encoding/json"
	"strings"
)

var (
	jsonStart   = newClass(`{["`)
	scalarStart = newClass(`"-` + digitChars)
	numberChar  = newClass(digitChars + "+-.eE")
	memberEnd   = newClass(",}")
)

// memberQuote returns the quote of the member's name if the view's bytes from start to end are a whole,
// unquoted JSON value. This serves JSON that is quoted in a log line or nested in a string.
func (v *view) memberQuote(start, end int) string {
	colon := blank.skipBack(v.text, start) - 1
	if byteAt(v.text, colon) != ':' || byteAt(v.text, colon-1) != '"' ||
		!memberEnd.at(v.text, space.skip(v.text, end)) {
		return ""
	}
	return v.spelling(colon - 1)
}

// fitToJSON keeps a JSON document valid whatever the rules matched: it narrows ordered spans to the insides
// of strings, and widens them to whole numbers, which become strings.
func fitToJSON(raw string, spans []span) []span {
	if !jsonStart.at(raw, space.skip(raw, 0)) || !json.Valid([]byte(raw)) {
		return spans
	}
	var fitted []span
	for start := scalarStart.find(raw, 0); start < len(raw) && len(spans) > 0; {
		end := scalarEnd(raw, start)
		for len(spans) > 0 && spans[0].end <= start {
			spans = spans[1:]
		}
		for _, cut := range spans {
			if cut.start >= end {
				break
			}
			if cut = fitToScalar(raw, start, end, cut); cut.start < cut.end {
				fitted = append(fitted, cut)
			}
		}
		start = scalarStart.find(raw, end)
	}
	return fitted
}

func scalarEnd(raw string, start int) int {
	if raw[start] != '"' {
		return numberChar.skip(raw, start)
	}
	i := start + 1
	for ; raw[i] != '"'; i++ {
		if raw[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func fitToScalar(raw string, start, end int, cut span) span {
	if raw[start] != '"' {
		return span{start: start, end: end, kind: cut.kind, quote: `"`}
	}
	cut.start, cut.end = max(cut.start, start+1), min(cut.end, end-1)
	if strings.HasSuffix(cut.quote, `"`) && len(cut.quote)%2 == 1 {
		cut.quote = "" // That quote was this string's own.
	}
	return cut
}
