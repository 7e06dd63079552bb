package score

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Of a long text only the two ends are read. That is where errors stand, and it bounds the work.
	headBytes = 4096
	tailBytes = 512
	// longestPhrase is the most characters in a listed word of a script that has no spaces.
	longestPhrase = 8
)

// token is a word, a number, or a name such as page_size or /v1/orders.
type token struct {
	text, lower string
	roles       role
	// before and after are the spaces and punctuation on either side.
	before, after string
	// start is the offset in the text.
	start int
}

func (t token) is(roles role) bool { return t.roles&roles != 0 }

// sentence is a sentence of prose or a line of a log.
type sentence []token

func (s sentence) has(roles role) bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.is(roles) })
}

// in returns the sentence as the text has it, with its quotes and brackets but no full stop.
func (s sentence) in(text string) string {
	first, last := s[0], s[len(s)-1]
	opening := first.before[strings.LastIndexAny(first.before, " \n")+1:]
	if first.start > len(first.before) && opening == first.before {
		opening = ""
	}
	closing, _, _ := strings.Cut(last.after, "\n")
	if space := strings.LastIndexByte(closing, ' '); space >= 0 && last.start+len(last.text+last.after) < len(text) {
		closing = closing[:space]
	}
	return strings.TrimRight(opening+text[first.start:last.start+len(last.text)]+closing, " \r.。")
}

func ends(text string) string {
	if len(text) <= headBytes+tailBytes {
		return text
	}
	return text[:headBytes] + "\n" + text[len(text)-tailBytes:]
}

func tokenize(text string) []token {
	const usualBytes = 5
	tokens := split(make([]token, 0, len(text)/usualBytes+1), text)
	sentence(tokens).lookUpRoles()
	return tokens
}

func (s sentence) lookUpRoles() {
	for i := range s {
		s[i].roles = rolesOf(s[i].lower)
	}
}

// split returns the tokens of a text, as yet without roles. It overwrites the buffer.
func split(buffer []token, text string) []token {
	tokens, end := buffer[:0], 0
	for at := 0; at < len(text); {
		size, keep := nextToken(text[at:])
		if keep {
			word, gap := text[at:at+size], text[end:at]
			lower := strings.ToLower(word)
			if len(tokens) > 0 {
				tokens[len(tokens)-1].after = gap
			}
			tokens = append(tokens, token{text: word, lower: lower, before: gap, start: at})
			end = at + size
		}
		at += size
	}
	if len(tokens) > 0 {
		tokens[len(tokens)-1].after = text[end:]
	}
	return tokens
}

// nextToken measures the token that starts a text. If none does, it measures one character to skip.
func nextToken(text string) (size int, found bool) {
	first, size := utf8.DecodeRuneInString(text)
	if isUnspaced(first) {
		return nextUnspaced(text)
	}
	if !isAlphanumeric(first) && first != '/' {
		return size, false
	}
	end := len(text)
	for i, r := range text {
		if isUnspaced(r) || !isAlphanumeric(r) && !isJoiner(r) && r != '@' {
			end = i
			break
		}
	}
	if word := strings.TrimRight(text[:end], "-./"); word != "" {
		return len(word), true
	}
	return end, false
}

// nextUnspaced cuts Chinese, Japanese and Korean into words with no dictionary. A word is a listed phrase, a run of
// katakana, or else up to two characters. Hiragana that is not listed is grammar, and is skipped.
func nextUnspaced(text string) (size int, found bool) {
	if size := listedPhrase(text); size > 0 {
		return size, true
	}
	first, size := utf8.DecodeRuneInString(text)
	if unicode.Is(unicode.Hiragana, first) {
		return size, false
	}
	for count := 1; size < len(text) && listedPhrase(text[size:]) == 0; count++ {
		next, width := utf8.DecodeRuneInString(text[size:])
		sameWord := isKatakana(first) == isKatakana(next) && (isKatakana(first) || count < 2)
		if !sameWord || !isUnspaced(next) || unicode.Is(unicode.Hiragana, next) {
			break
		}
		size += width
	}
	return size, true
}

// listedPhrase measures the longest listed word that starts a text. Characters of these scripts take three bytes.
func listedPhrase(text string) int {
	for size := min(len(text)/3, longestPhrase) * 3; size > 0; size -= 3 {
		if _, listed := lexicon.words[text[:size]]; listed {
			return size
		}
	}
	return 0
}

// sentences divides tokens at full stops and line ends, and wherever startsAnew says so.
func sentences(tokens []token, startsAnew func(rest []token) bool) []sentence {
	var all []sentence
	start := 0
	for i := 1; i <= len(tokens); i++ {
		if i == len(tokens) || endsSentence(tokens[i-1]) || startsAnew(tokens[i:]) {
			all = append(all, tokens[start:i])
			start = i
		}
	}
	return all
}

func plainSentences(tokens []token) []sentence {
	return sentences(tokens, func([]token) bool { return false })
}

func endsSentence(t token) bool {
	if t.after == " " {
		return false
	}
	stop := strings.ContainsAny(t.after, ".!?") && strings.Contains(t.after, " ") && !isListNumber(t)
	return stop || strings.ContainsFunc(t.after, func(r rune) bool { return r == '\n' || r == '。' || r == '！' || r == '？' })
}

// isListNumber recognises the "1." or "2)" of a list of steps.
func isListNumber(t token) bool {
	mark, _ := utf8.DecodeRuneInString(t.after)
	opens := t.start == 0 || strings.ContainsAny(t.before, "\n.:;,。：") || mark == ')'
	return len(t.text) == 1 && isDigits(t.text) && strings.ContainsRune(".)．、）", mark) && opens
}

func isUnspaced(r rune) bool {
	return r >= 0x3040 && (isKatakana(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Hangul))
}

func isKatakana(r rune) bool { return r == 'ー' || unicode.Is(unicode.Katakana, r) }

func isAlphanumeric(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func isJoiner(r rune) bool { return r == '_' || r == '-' || r == '.' || r == '/' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// nameParts splits page_size, pageSize and utf8 into their words and numbers.
func nameParts(name string) []string { return appendNameParts(nil, name) }

func appendNameParts(parts []string, name string) []string {
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		start, previous := 0, rune(0)
		for i, r := range field {
			turns := unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous)
			if i > 0 && turns {
				parts = append(parts, field[start:i])
				start = i
			}
			previous = r
		}
		parts = append(parts, field[start:])
	}
	return parts
}
