package slack

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"earshot/internal/domain"
)

var (
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Slack's markup has no escape for its marks, so they become characters that look alike.
	marks = strings.NewReplacer("*", "∗", "`", "ˋ", "~", "∼")
	// An underscore inside a word opens no italics, and names such as customer_id should stay searchable.
	openingUnderscore = regexp.MustCompile(`(^|[^A-Za-z0-9_])_+`)
	// An emoji's name would let text wear Earshot's own symbols. A time of day is not one.
	emojiName = regexp.MustCompile(`:([0-9_+'-]*[A-Za-z][A-Za-z0-9_+'-]*):`)
	memberID  = regexp.MustCompile(`^[UWS][A-Z0-9]{2,30}$`)
	everyone  = regexp.MustCompile(`(?i)@(here|channel|everyone|group)`)
)

// escapePlain makes untrusted text one escaped line of at most limit units, for a plain text object.
func escapePlain(text string, limit int) string {
	// A zero-width space keeps these harmless even when a person copies them into a message.
	text = everyone.ReplaceAllString(oneLine(text, limit), "@\u200b$1")
	return entities.Replace(domain.ShortenBy(text, limit, escapedSize))
}

// escapeMarkup is escapePlain for places where Slack reads markup.
func escapeMarkup(text string, limit int) string {
	text = emojiName.ReplaceAllString(marks.Replace(escapePlain(text, limit)), "꞉${1}꞉")
	return openingUnderscore.ReplaceAllStringFunc(text, func(run string) string {
		return strings.ReplaceAll(run, "_", "ˍ")
	})
}

// oneLine drops line breaks and the characters that hide or reorder text, so text cannot pose as another part of a message.
// It reads only enough to show that the line is longer than limit.
func oneLine(text string, limit int) string {
	var line []rune
	gap := false
	for _, r := range text {
		switch {
		case len(line) > limit:
			return string(line)
		case unicode.IsControl(r) || unicode.IsSpace(r):
			gap = len(line) > 0
		case domain.IsHidden(r):
		case gap:
			line, gap = append(line, ' ', r), false
		default:
			line = append(line, r)
		}
	}
	return string(line)
}

// escapedSize counts in UTF-16 units: Slack does not say how it counts, and this is never less than characters.
func escapedSize(r rune) int {
	switch r {
	case '&':
		return len("&amp;")
	case '<', '>':
		return len("&lt;")
	}
	return utf16.RuneLen(r)
}

// size measures text that is already escaped.
func size(text string) int { return len(utf16.Encode([]rune(text))) }

// link returns a link with one of Earshot's own labels, or "" if the address is no web address.
func link(address, label string) string {
	parsed, ok := domain.WebURL(address)
	if !ok {
		return ""
	}
	address = entities.Replace(strings.NewReplacer("|", "%7C", " ", "%20").Replace(strings.ToValidUTF8(parsed.String(), "")))
	if size(address) > maxURL {
		return ""
	}
	return "<" + address + "|" + label + ">"
}

// mention returns the markup for a route's mention, the only kind that a message can hold.
func mention(who string) string {
	switch {
	case who == "here" || who == "channel":
		return "<!" + who + ">"
	case !memberID.MatchString(who):
		return ""
	case who[0] == 'S':
		return "<!subteam^" + who + ">"
	}
	return "<@" + who + ">"
}

// localTime shows a time in each reader's own zone.
func localTime(at time.Time) string {
	return fmt.Sprintf("<!date^%d^{date_short_pretty} {time}|%s>", at.Unix(), at.UTC().Format("2006-01-02 15:04 UTC"))
}

// fitting returns how many of the lines fit in limit units, with a line break after each.
func fitting(lines []string, limit int) int {
	for i, line := range lines {
		if limit -= size(line) + 1; limit < 0 {
			return i
		}
	}
	return len(lines)
}
