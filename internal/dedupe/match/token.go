package match

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTokenBytes is longer than any name. What exceeds it is data.
const maxTokenBytes = 96

// token is a word, name, number or id, with the punctuation before it.
type token struct {
	text, gap string
}

// tokens splits text. Dots, hyphens and the like stay inside a token, so a name, date or address is one.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for from := 0; ; {
			skip := strings.IndexFunc(text[from:], isWordRune)
			if skip < 0 {
				return
			}
			start := from + skip
			end := tokenEnd(text, start)
			if !yield(token{text: text[start:end], gap: text[from:start]}) {
				return
			}
			from = end
		}
	}
}

func tokenEnd(text string, start int) int {
	first, size := utf8.DecodeRuneInString(text[start:])
	script := unspacedScript(first)
	if script == unicode.Han {
		return start + size
	}
	for at, r := range text[start:] {
		at += start
		if unspacedScript(r) != script || !isWordRune(r) && !joins(text, at) {
			return at
		}
	}
	return len(text)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// unspacedScript returns nil unless a letter's script puts no spaces between words. There a Han character is a token,
// and so is a run of kana.
func unspacedScript(r rune) *unicode.RangeTable {
	const firstUnspaced, longVowel = 0x2E80, 'ー'
	if r < firstUnspaced {
		return nil
	}
	if r == longVowel {
		return unicode.Katakana
	}
	for _, script := range [...]*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana} {
		if unicode.Is(script, r) {
			return script
		}
	}
	return nil
}

// isGrammar guesses, for a language that has no word list here, whether a word is one that carries no meaning.
func isGrammar(word string) bool {
	const short = 3
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(unicode.Hiragana, first) ||
		utf8.RuneCountInString(word) <= short && unicode.In(first, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

// joins reports whether the punctuation at a position is inside a token.
func joins(text string, at int) bool {
	if at+1 >= len(text) {
		return false
	}
	switch text[at] {
	case '.', '-', '@', '+':
		return isWordRune(rune(text[at+1]))
	case ':', ',':
		return isDigit(text[at-1]) && isDigit(text[at+1])
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// parts splits a name written in snake_case, camelCase, kebab-case or with dots, and lowers its case.
func parts(name string) []string {
	var found []string
	start, previous := 0, '_'
	for at, r := range name + "_" {
		separator := r == '_' || r == '-' || r == '.' || r == '+'
		hump := unicode.IsUpper(r) && (unicode.IsLower(previous) ||
			unicode.IsUpper(previous) && at+2 < len(name) && unicode.IsLower(rune(name[at+1])))
		if separator || hump {
			if at > start {
				found = append(found, strings.ToLower(name[start:at]))
			}
			start = at
		}
		if separator {
			start++
		}
		previous = r
	}
	return found
}

// hash is 32-bit FNV-1a. Stored profiles depend on it, so it never changes.
func hash(text string) uint32 {
	sum := uint32(2166136261)
	for i := range len(text) {
		sum = (sum ^ uint32(text[i])) * 16777619
	}
	return sum
}

// combine hashes an ordered pair.
func combine(first, second uint32) uint32 {
	sum := (first*0x9E3779B1 ^ second) * 0x85EBCA6B
	return sum ^ sum>>15
}

// amount gives one spelling for 1,200 and 1200, or for 30, 30s and 30.0s. Any other value is left as it is.
func amount(value string) string {
	number := strings.TrimRightFunc(value, unicode.IsLetter)
	if strings.Trim(number, "0123456789.,") != "" || strings.Count(number, ".") > 1 {
		return value
	}
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return strings.ReplaceAll(number, ",", "")
}
