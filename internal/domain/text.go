package domain

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// Ellipsis ends text that was cut.
const Ellipsis = "…"

// Shorten returns valid UTF-8 of at most the given number of runes. Text that had to be cut ends in Ellipsis.
func Shorten(text string, runes int) string {
	return ShortenBy(text, runes, func(rune) int { return 1 })
}

// ShortenBy is Shorten for a limit under which characters differ in size, as they do once escaped or encoded.
// No size may be negative.
func ShortenBy(text string, limit int, size func(rune) int) string {
	room := limit - size([]rune(Ellipsis)[0])
	used, cut := 0, 0
	for i, r := range text {
		if used <= room {
			cut = i
		}
		if used += size(r); used <= limit {
			continue
		}
		if room < 0 {
			return ""
		}
		return strings.ToValidUTF8(text[:cut], "\uFFFD") + Ellipsis
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// IsWordBreak says where search splits text, both what is indexed and what is sought.
func IsWordBreak(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

// WebURL parses an address, and reports whether it is http or https and has a host.
func WebURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// IsHidden reports whether a character can hide, reorder or overwrite text. Controls count, line breaks among them.
// So do Unicode's tags, which a language model reads and a person does not see.
func IsHidden(r rune) bool {
	const firstTag, lastTag = 0xE0000, 0xE007F
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r >= firstTag && r <= lastTag
}

// SpellHidden spells out the hidden characters but for white space, so that what is shown is what was sent.
func SpellHidden(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if IsHidden(r) && !unicode.IsSpace(r) {
			fmt.Fprintf(&shown, "‹U+%04X›", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
