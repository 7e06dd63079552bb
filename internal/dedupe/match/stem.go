package match

import "strings"

// endings make one word from another, and are spelled without a final e. They are tried in order, and each may be
// cut only if it leaves that many letters.
var endings = []struct {
	text string
	keep int
}{
	{"ization", 4}, {"isation", 4}, {"iz", 4}, {"is", 5}, {"ation", 5}, {"at", 5}, {"ion", 5}, {"ment", 5}, {"abl", 4},
	{"ally", 6}, {"ly", 4}, {"al", 5}, {"y", 2}, {"nes", 4}, {"ur", 4}, {"anc", 5},
}

// stem cuts a lower-case word down to what its forms share.
func stem(word string) string {
	if len(word) <= 2 {
		return word
	}
	word = trimSilent(uninflect(word))
	final := word[len(word)-1]
	for _, ending := range endings {
		cut := len(word) - len(ending.text)
		if cut >= ending.keep && final == ending.text[len(ending.text)-1] && word[cut:] == ending.text {
			return trimSilent(word[:cut])
		}
	}
	return word
}

func uninflect(word string) string {
	n := len(word)
	switch {
	case n > 4 && (strings.HasSuffix(word, "ies") || strings.HasSuffix(word, "ied")):
		return word[:n-3] + "y"
	case word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u':
		word, n = word[:n-1], n-1
	}
	switch {
	case n > 5 && strings.HasSuffix(word, "ing"):
		return word[:n-3]
	case n > 4 && strings.HasSuffix(word, "ed") && word[n-3] != 'e':
		return word[:n-2]
	}
	return word
}

// trimSilent drops a final e and then a doubled letter, which come and go with an ending.
func trimSilent(word string) string {
	if last := len(word) - 1; last > 2 && word[last] == 'e' {
		word = word[:last]
	}
	if last := len(word) - 1; last > 2 && word[last] == word[last-1] {
		word = word[:last]
	}
	return word
}
