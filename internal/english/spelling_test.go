package english_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/english"
)

func TestWordsOutsideTheSampleAreLikely(t *testing.T) {
	for word := range strings.FieldsSeq("bakery lockers Postcode DESCRIPTOR assignee idempotency harbour pensioner") {
		assert.Positive(t, english.Likelihood(word), word)
	}
}

func TestRandomLettersAreSeldomLikely(t *testing.T) {
	random, likely := rand.New(rand.NewPCG(1, 0)), 0
	for range 1000 {
		word := make([]byte, 8)
		for i := range word {
			word[i] = byte('a' + random.IntN(26))
		}
		if english.Likelihood(string(word)) > 0 {
			likely++
		}
	}
	assert.Less(t, likely, 20)
}

func TestOtherCharactersAreNotJudged(t *testing.T) {
	for _, word := range []string{"größe", "a1", "a_b", "@[`{", "配送", "\xff"} {
		assert.Zero(t, english.Likelihood(word), word)
	}
}
