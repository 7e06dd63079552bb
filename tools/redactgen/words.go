package main

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/tiktoken-go/tokenizer"
)

const (
	// commonTokens is how many of the tokenizer's tokens count as common. It numbers them by frequency.
	commonTokens = 30000
	lineWidth    = 120
)

// lowerWord is a word as it stands in a sentence or an identifier. A person's name would have a capital.
var lowerWord = regexp.MustCompile(`^[ _.]([a-z]{3,})$`)

// writeWords writes the common words of English and of code. A language model's tokenizer was fitted to both.
func writeWords(out *bytes.Buffer) error {
	codec, err := tokenizer.Get(tokenizer.Cl100kBase)
	if err != nil {
		return fmt.Errorf("load the tokenizer: %w", err)
	}
	var words []string
	for id := range uint(commonTokens) {
		token, err := codec.Decode([]uint{id})
		if err != nil {
			return fmt.Errorf("read token %d: %w", id, err)
		}
		if match := lowerWord.FindStringSubmatch(token); match != nil {
			words = append(words, match[1])
		}
	}
	slices.Sort(words)
	line := "# Written by tools/redactgen from the cl100k_base encoding of OpenAI's tiktoken (MIT License). Do not edit."
	for i, word := range slices.Compact(words) {
		if i == 0 || len(line)+len(word) >= lineWidth {
			out.WriteString(line + "\n")
			line = word
		} else {
			line += " " + word
		}
	}
	out.WriteString(line + "\n")
	return nil
}
