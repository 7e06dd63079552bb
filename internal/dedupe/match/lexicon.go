package match

import (
	"maps"
	"slices"
	"strings"

	"earshot/internal/english"
)

// sense is what the vocabulary knows of a word.
type sense struct {
	// root is the form under which the word is compared.
	root string
	kind kind
	// themes are the hashes of its themes.
	themes []uint32
}

// lexicon joins the vocabulary's lists by stem, so that a word costs one look-up.
var lexicon = newLexicon()

func newLexicon() map[string]sense {
	senses := map[string]sense{}
	note := func(list string, change func(*sense)) {
		for root := range english.SetOf(stem, list) {
			s, known := senses[root]
			if !known {
				s = sense{root: root, kind: kindWord}
			}
			change(&s)
			senses[root] = s
		}
	}
	note(commonWords, func(s *sense) { s.kind = kindCommon })
	note(plainWords, func(s *sense) { s.kind = kindPlain })
	note(complaintWords, func(s *sense) { s.kind = kindComplaint })
	for theme := range strings.Lines(themes) {
		// The mark keeps a theme apart from the word that names it.
		sum := hash("~" + strings.Fields(theme)[0])
		note(theme, func(s *sense) { s.themes = append(s.themes, sum) })
	}
	for _, group := range synonyms {
		note(group, func(s *sense) {
			if s.kind == kindWord {
				s.root = stem(strings.Fields(group)[0])
			}
		})
	}
	// Every process must read a word alike, so nothing here may depend on the order of a map.
	for _, form := range slices.Sorted(maps.Keys(otherForms)) {
		base := otherForms[form]
		s, known := senses[stem(base)]
		if !known {
			s = sense{root: stem(base), kind: kindWord}
		}
		senses[stem(form)] = s
	}
	return senses
}

// meaning looks up a word in lower case.
func meaning(word string) sense {
	if functionWords[word] {
		return sense{root: word}
	}
	root := stem(word)
	if s, known := lexicon[root]; known {
		return s
	}
	if len(word) == 1 {
		return sense{root: root, kind: kindCommon}
	}
	return sense{root: root, kind: kindWord}
}
