package github

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

const (
	maxTitle = 256
	// maxInline and maxSentence are in bytes, which bound a text however GitHub counts characters.
	maxInline   = 200
	maxSentence = 2000
	// joiner is invisible, and stops GitHub from recognising the token that it is put into.
	joiner = "\u2060"
)

var (
	// GitHub's parser mishandles code spans of over 80 backticks and fences of over 255, so no longer run is kept.
	longBackticks = regexp.MustCompile("(`{20})`+")
	backticks     = regexp.MustCompile("`+")
	markerLike    = regexp.MustCompile(`(?i)<!--(\s*/?\s*earshot)`)
	// active matches the start of a mention, reference, address, link or tag.
	active = regexp.MustCompile(`(?i)[@#<\]]|\bgh-|:/|www`)
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|$]")
)

// clean makes untrusted text safe to put inside code. Characters that hide or reorder text become visible.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\n' || r == '\t':
			return r
		case domain.IsHidden(r):
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	text = longBackticks.ReplaceAllString(text, "${1}"+domain.Ellipsis)
	return markerLike.ReplaceAllString(text, "<!- -${1}")
}

func oneLine(text string) string { return clean(strings.Join(strings.Fields(text), " ")) }

func cut(text string, bytes int) string { return domain.ShortenBy(text, bytes, utf8.RuneLen) }

// defuse is for places where code is not possible. The text reads the same but notifies and links nothing.
func defuse(text string) string { return active.ReplaceAllString(text, "${0}"+joiner) }

// titleText counts as UTF-16 does, the strictest reading of GitHub's limit.
func titleText(text string) string {
	return strings.TrimSpace(domain.ShortenBy(defuse(oneLine(text)), maxTitle, utf16.RuneLen))
}

// PlainTitle takes out of an issue's title what Earshot put in to defuse it.
func PlainTitle(title string) string { return strings.ReplaceAll(title, joiner, "") }

// words shows an operator's or Earshot's own text as prose. It must not start a line.
func words(text string, bytes int) string {
	return cut(markup.ReplaceAllString(defuse(oneLine(text)), `\${0}`), bytes)
}

// code shows a short untrusted value.
func code(text string) string {
	text = cut(oneLine(text), maxInline)
	if text == "" {
		return ""
	}
	ticks := ticksFor(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// fence shows cleaned text as a block that nothing in it can close.
func fence(text string) string {
	ticks := ticksFor(text, 3)
	return ticks + "text\n" + text + "\n" + ticks
}

func ticksFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

var linkable = regexp.MustCompile(`^https?://[^\s<>()\\` + "`" + `]{1,300}$`)

// link returns the label alone when there is no usable address.
func link(label, address string) string {
	if !linkable.MatchString(address) {
		return label
	}
	return "[" + label + "](" + address + ")"
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

// fact is a list item, or "" for an empty value.
func fact(name, value string) string { return prose.Labelled("- **"+name+":** ", value) }

// joinFirst renders the first few items, and says so if there are more.
func joinFirst(items []string, render func(string) string) string {
	var shown []string
	for _, item := range items[:min(len(items), maxListed)] {
		shown = append(shown, render(item))
	}
	if len(items) > maxListed {
		shown = append(shown, domain.Ellipsis)
	}
	return prose.Join(", ", shown...)
}
