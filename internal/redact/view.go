package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// redacted stands in a view for a whole placeholder, so that no rule can match a part of one.
const redacted = '\x1a'

var escapeStart = newClass(`\%[`)

// view is a text with its JSON and URL escapes undone, however many times they were applied.
type view struct {
	raw, text string
	// offsets holds where each byte of text starts in raw, then raw's length. It is nil when the two are the same.
	offsets []int32
}

func newView(raw string) view {
	if strings.IndexByte(raw, '\\') < 0 && strings.IndexByte(raw, '%') < 0 && !strings.Contains(raw, placeholderStart) {
		return view{raw: raw, text: raw}
	}
	text, offsets := make([]byte, 0, len(raw)), make([]int32, 0, len(raw)+1)
	for i := 0; i < len(raw); {
		width := 1
		if escapeStart[raw[i]] {
			text, width = appendUnescaped(text, raw[i:])
		} else {
			text = append(text, raw[i])
		}
		for len(offsets) < len(text) {
			offsets = append(offsets, int32(i))
		}
		i += width
	}
	return view{raw: raw, text: string(text), offsets: append(offsets, int32(len(raw)))}
}

// appendUnescaped decodes the escape or placeholder at the start of rest, and returns its width there.
func appendUnescaped(text []byte, rest string) ([]byte, int) {
	switch rest[0] {
	case '\\':
		n := backslash.skip(rest, 0)
		if i := strings.IndexByte(`"'/nrtbf`, byteAt(rest, n)); i >= 0 {
			return append(text, "\"'/\n\r\t\b\f"[i]), n + 1
		}
		if code, ok := hexAt(rest, n+1, 4); ok && rest[n] == 'u' {
			return utf8.AppendRune(text, rune(code)), n + 5
		}
		// The whole run is one character, so that a cut never leaves half of an escape.
		return append(text, '\\'), n
	case '%':
		n := 1
		for strings.HasPrefix(rest[n:], "25") && hexDigit.at(rest, n+2) && hexDigit.at(rest, n+3) {
			n += 2
		}
		if code, ok := hexAt(rest, n, 2); ok && !alnum[byte(code)] {
			return append(text, byte(code)), n + 2
		}
	default:
		if name, ok := strings.CutPrefix(rest, placeholderStart); ok {
			for _, k := range kinds {
				if strings.HasPrefix(name, string(k)) && byteAt(name, len(k)) == ']' {
					return append(text, redacted), len(placeholderStart) + len(k) + 1
				}
			}
		}
	}
	return append(text, rest[0]), 1
}

func hexAt(text string, i, digits int) (uint16, bool) {
	if i+digits > len(text) || !hexDigit.all(text[i:i+digits]) {
		return 0, false
	}
	code, err := strconv.ParseUint(text[i:i+digits], 16, 16)
	return uint16(code), err == nil
}

// offset returns where byte i of the view starts in the raw text.
func (v *view) offset(i int) int {
	if v.offsets == nil {
		return i
	}
	return int(v.offsets[i])
}

// index returns the last byte of the view that a raw offset belongs to.
func (v *view) index(offset int) int {
	next, _ := slices.BinarySearch(v.offsets, int32(offset+1))
	return next - 1
}

// spelling returns how byte i of the view is written in the raw text.
func (v *view) spelling(i int) string { return v.raw[v.offset(i):v.offset(i+1)] }

// urlDepth returns how many times byte i was URL-encoded.
func (v *view) urlDepth(i int) int {
	if spelling := v.spelling(i); strings.HasPrefix(spelling, "%") {
		return len(spelling) / 2
	}
	return 0
}

// closes reports whether the quote at i ends the string that the one at open began, and is not escaped within it.
func (v *view) closes(i, open int) bool {
	if v.urlDepth(i) != v.urlDepth(open) {
		return v.urlDepth(i) < v.urlDepth(open)
	}
	// Each round of escaping doubles a quote's width: 1, 2, 4. Escaped backslashes before it add twice that.
	return v.urlDepth(i) > 0 || v.spelling(i) == v.spelling(open) || len(v.spelling(i))%(2*len(v.spelling(open))) != 0
}
