package score

import (
	"embed"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Each file holds the words and phrases of one language. A word that ends in * stands for all that start with it.
//
//go:embed languages/*.yaml
var languages embed.FS

// role is a set of the jobs that a word can do in a report. A word with none is taken to be about the API's subject.
type role uint32

const (
	// common words fit any complaint. Every word with a role has this one too.
	common role = 1 << iota
	// outcome words say that something happened: "fails", "returns".
	outcome
	// condition words introduce the case in which it happens: "when", "only", "without".
	condition
	// sequence words put steps in order: "first", "then".
	sequence
	// contrast words set what happened against what should have: "expected", "instead".
	contrast
	// hedge words make what follows a wish, a denial or a supposition, until a turn word such as "but".
	hedge
	turn
	// english words are listed in en.yaml.
	english
	// received marks a number that is an HTTP status which the agent got.
	received
)

var roleNames = map[string]role{
	"common": common, "outcome": outcome, "condition": condition, "sequence": sequence, "contrast": contrast,
	"hedge": hedge, "turn": turn,
}

// shortestStem is the least that may stand before a *, in bytes.
const shortestStem = 3

func startOf(word string) string { return word[:min(len(word), shortestStem)] }

type vocabulary struct {
	words, stems map[string]role
	// stemsFrom and phrases are indexed by how a word starts.
	stemsFrom map[string][]string
	phrases   map[string][]phrase
}

var lexicon = loadVocabulary()

// loadVocabulary panics if an embedded file is malformed, which any test of the package would show.
func loadVocabulary() vocabulary {
	v := vocabulary{
		words: map[string]role{}, stems: map[string]role{}, stemsFrom: map[string][]string{}, phrases: map[string][]phrase{},
	}
	paths, _ := fs.Glob(languages, "languages/*.yaml")
	for _, path := range paths {
		var file struct {
			Words   map[string]string
			Phrases map[string][]string
			// Spelling lists words with no role, which teach noise.go what language looks like and override stems.
			Spelling string
		}
		data, _ := languages.ReadFile(path)
		if err := yaml.Unmarshal(data, &file); err != nil {
			panic(path + ": " + err.Error())
		}
		for name, list := range file.Words {
			roles := roleNames[name] | common
			if path == "languages/en.yaml" {
				roles |= english
			}
			v.addWords(list, roles)
		}
		v.addWords(file.Spelling, 0)
		for name, patterns := range file.Phrases {
			for _, pattern := range patterns {
				v.addPhrase(pattern, meanings[name])
			}
		}
	}
	for stem := range v.stems {
		v.stemsFrom[startOf(stem)] = append(v.stemsFrom[startOf(stem)], stem)
	}
	return v
}

func (v vocabulary) addWords(list string, roles role) {
	for word := range strings.FieldsSeq(list) {
		if stem, isStem := strings.CutSuffix(word, "*"); isStem {
			v.stems[stem] |= roles
		} else {
			v.words[word] |= roles
		}
	}
}

// rolesOf looks up a word in lower case.
func rolesOf(word string) role {
	singular, isPlural := strings.CutSuffix(word, "s")
	roles, listed := lexicon.words[singular]
	if listed && roles == 0 {
		// "Callback" is a subject, although "call*" is common.
		return 0
	}
	if isPlural {
		roles = lexicon.words[word]
	}
	for _, stem := range lexicon.stemsFrom[startOf(word)] {
		if strings.HasPrefix(word, stem) {
			roles |= lexicon.stems[stem]
		}
	}
	return roles
}
