package main

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/ccojocar/zxcvbn-go/frequency"
	"github.com/tiktoken-go/tokenizer"
)

const (
	// commonTokens is how many of the tokenizer's tokens count as common. It numbers them by frequency.
	commonTokens = 30000
	allTokens    = 100000
	// shortestRarer leaves out the tokens that are only the start of a word, and could be a short name.
	shortestRarer  = 5
	commonSurnames = 15000
	lineWidth      = 120
)

// lowerWord is a word as it stands in a sentence or an identifier. A person's name would have a capital.
var lowerWord = regexp.MustCompile(`^[ _.]([a-z]{3,})$`)

// writeWords writes the words of English and of code: the common ones, and then the rest that a language model's
// tokenizer, which was fitted to both, keeps whole.
func writeWords(out *bytes.Buffer) error {
	codec, err := tokenizer.Get(tokenizer.Cl100kBase)
	if err != nil {
		return fmt.Errorf("load the tokenizer: %w", err)
	}
	var common, rarer []string
	for id := range uint(allTokens) {
		token, err := codec.Decode([]uint{id})
		if err != nil {
			return fmt.Errorf("read token %d: %w", id, err)
		}
		switch match := lowerWord.FindStringSubmatch(token); {
		case match == nil:
		case id < commonTokens:
			common = append(common, match[1])
		case token[0] == ' ' && len(match[1]) >= shortestRarer && !slices.Contains(common, match[1]):
			rarer = append(rarer, match[1])
		}
	}
	writeLists(out, "the cl100k_base encoding of OpenAI's tiktoken (MIT License)", common, rarer)
	return nil
}

// writeNames writes given names, and then surnames. zxcvbn has left out those that are more often English words.
func writeNames(out *bytes.Buffer) error {
	given := slices.Concat(frequency.Lists["FemaleNames"].List, frequency.Lists["MaleNames"].List)
	writeLists(out, "the 1990 US census, by way of zxcvbn-go (MIT License, Nathan Button)",
		given, frequency.Lists["Surname"].List[:commonSurnames])
	return nil
}

// writeLists writes a line that gives the source, and a paragraph for each list.
func writeLists(out *bytes.Buffer, source string, lists ...[]string) {
	out.WriteString("# Written by tools/redactgen from " + source + ". Do not edit.\n")
	for n, words := range lists {
		if n > 0 {
			out.WriteString("\n")
		}
		slices.Sort(words)
		line := words[0]
		for _, word := range slices.Compact(words)[1:] {
			if len(line)+len(word) >= lineWidth {
				out.WriteString(line + "\n")
				line = word
			} else {
				line += " " + word
			}
		}
		out.WriteString(line + "\n")
	}
}
