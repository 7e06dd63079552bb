package redact

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// redacted stands in a view for a whole placeholder, so that no rule can match a part of one.
const redacted = '\x1a'

// escapeStart is the first byte of every escape, placeholder and colour code.
var escapeStart = newClass("\\%[&^#\x1b\xe2\xe3\xef")

// wideSigns are those of Chinese and Japanese. A view has the plain ones, in as many bytes.
var wideSigns = map[string]string{
	"，": " , ", "、": " , ", "。": " . ", "：": " : ", "；": " ; ", "（": " ( ", "）": " ) ", "「": " ( ", "」": " ) ",
}

// view is a text with its JSON, URL and HTML escapes undone, however many times they were applied, and without its
// terminal colour codes.
type view struct {
	raw, text string
	// offsets holds where each byte of text starts in raw, then raw's length. It is nil when the two are the same.
	offsets []int32
	// colours holds where in raw the colour codes start that were dropped before a byte of text.
	colours map[int]int
}

func newView(raw string) view {
	v := view{raw: raw, text: raw}
	if !hasEscapes(raw) {
		return v
	}
	text, offsets := make([]byte, 0, len(raw)), make([]int32, 0, len(raw)+1)
	for i := 0; i < len(raw); {
		if plain := escapeStart.find(raw, i); plain > i {
			for text = append(text, raw[i:plain]...); i < plain; i++ {
				offsets = append(offsets, int32(i))
			}
			continue
		}
		width := coloursWidth(raw[i:])
		if width > 0 {
			if v.colours == nil {
				v.colours = map[int]int{}
			}
			v.colours[len(text)] = i
		} else {
			text, width = appendUnescaped(text, raw[i:])
			if last := text[max(len(text)-len("。"), 0):]; nonASCII[last[0]] {
				copy(last, wideSigns[string(last)])
			}
		}
		for len(offsets) < len(text) {
			offsets = append(offsets, int32(i))
		}
		i += width
	}
	offsets = append(offsets, int32(len(raw)))
	v.text, v.offsets = string(text), offsets
	return v
}

func hasEscapes(raw string) bool {
	var scratch [utf8.UTFMax]byte
	for i := escapeStart.find(raw, 0); i < len(raw); i = escapeStart.find(raw, i+1) {
		if _, width := appendUnescaped(scratch[:0], raw[i:]); width > 1 || coloursWidth(raw[i:]) > 0 {
			return true
		}
	}
	return false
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
			if code == '&' {
				return appendEntity(text, rest, n+5)
			}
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
	case '&':
		return appendEntity(text, rest, 1)
	case "。"[0], "："[0]:
		if sign := rest[:min(len("。"), len(rest))]; wideSigns[sign] != "" {
			return append(text, sign...), len(sign)
		}
	case '[':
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

// appendEntity decodes the HTML entity, if any, whose ampersand ends at i in rest.
func appendEntity(text []byte, rest string, i int) ([]byte, int) {
	const longest = len("quot;")
	if n := strings.IndexByte(rest[i:min(i+longest, len(rest))], ';') + 1; n > 0 {
		if char := html.UnescapeString("&" + rest[i:i+n]); len(char) == 1 && char[0] != redacted {
			return append(text, char...), i + n
		}
	}
	return append(text, '&'), i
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

// endOffset returns where the bytes before i end in the raw text, short of any colour codes after them.
func (v *view) endOffset(i int) int {
	if offset, ok := v.colours[i]; ok {
		return offset
	}
	return v.offset(i)
}

// index returns the last byte of the view that a raw offset belongs to.
func (v *view) index(offset int) int {
	next, _ := slices.BinarySearch(v.offsets, int32(offset+1))
	return next - 1
}

// spelling returns how byte i of the view is written in the raw text.
func (v *view) spelling(i int) string { return v.raw[v.offset(i):v.endOffset(i+1)] }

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
