package redact

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

//go:embed stems.txt
var stemLists string

var stemRoles = map[string]role{
	"password": passwordName, "secret": secretName, "code": codeName, "birth_date": birthDateName, "phone": phoneName,
	"bank_account": bankAccountName, "national_id": nationalIDName, "identity": identityWord, "street": streetName,
	"address": maybeStreet, "name": personName, "thing": thingName, "person": maybePerson,
}

// longestPhrase is how far a stem of several words reaches back before its last.
const longestPhrase = 16

// stem is a part of a label, folded, with an underscore where a word must start or end.
type stem struct {
	text string
	role role
	rank int
}

// stems finds stems by their first three bytes.
var stems = sync.OnceValue(func() *index[stem] {
	var x index[stem]
	for rank, paragraph := range strings.Split(stemLists, "\n\n")[1:] {
		heading, words, _ := strings.Cut(paragraph, ":")
		for word := range strings.FieldsSeq(words) {
			text := withEdges(word)
			x.add(trigram(text[0], text[1], text[2]), stem{text, stemRoles[heading], rank})
		}
	}
	return &x
})

// withEdges ties a stem to the edges of a word as far as it is short enough to occur in others by chance.
func withEdges(word string) string {
	const longestWhole, longestStart, firstWideByte = 4, 6, 0xe0
	text := string(appendFolded(nil, strings.Trim(word, "*")))
	letters := utf8.RuneCountInString(text)
	if text[0] >= firstWideByte && letters > 1 {
		return text
	}
	if letters <= longestWhole && !strings.HasSuffix(word, "*") {
		text = strings.TrimSuffix(text, "_") + "_"
	}
	if letters <= longestStart && word[0] != '*' {
		text = "_" + strings.TrimPrefix(text, "_")
	}
	return text
}

// plainLetters are for the letters that Unicode does not take apart into a letter and an accent.
var plainLetters = map[rune]rune{'ı': 'i', 'ł': 'l', 'đ': 'd', 'ð': 'd', 'ø': 'o', 'ς': 'σ'}

// appendFolded appends the text in lower case and without accents, with an underscore between its words.
func appendFolded(folded []byte, text string) []byte {
	for i, r := range text {
		switch {
		case letter[text[i]]:
			if upper[r] && lower.at(text, i-1) {
				folded = append(folded, '_')
			}
			folded = append(folded, lowerByte(text[i]))
		case !isLetter(r):
			folded = append(folded, '_')
		default:
			if parts := norm.NFD.PropertiesString(text[i:]).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts)
			}
			r = unicode.ToLower(r)
			folded = utf8.AppendRune(folded, cmp.Or(plainLetters[r], r))
		}
	}
	return folded
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r) }

// stemRole returns the role of the stem in a label that ends last, unless the same word has one of a higher rank.
func stemRole(label string) role {
	folded, x := append(make([]byte, 0, glance), '_'), stems()
	var best stem
	for word := range strings.SplitSeq(label[max(len(label)-labelReach, 0):], " ") {
		from, isBeaten := len(folded), true
		folded = append(appendFolded(folded, word), '_')
		for i := max(from-longestPhrase, 0); i < len(folded)-2; i++ {
			for _, s := range x.get(trigram(folded[i], folded[i+1], folded[i+2])) {
				end := i + len(s.text)
				if end > from && end <= len(folded) && folded[end-1] == s.text[len(s.text)-1] &&
					string(folded[i:end]) == s.text && (isBeaten || s.rank < best.rank) {
					best, isBeaten = s, false
				}
			}
		}
	}
	return best.role
}
