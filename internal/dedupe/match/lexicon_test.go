package match

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

func TestEveryProcessReadsWordsAlike(t *testing.T) {
	t.Parallel()
	for range 10 {
		require.Equal(t, lexicon, newLexicon())
	}
}

func TestNumeralsWithOneStemKeepTheirOwnNumbers(t *testing.T) {
	t.Parallel()
	for word, numbers := range map[string][2]string{"eight": {"8", "80"}, "eighty": {"80", "8"}} {
		p := Describe(domain.Submission{Title: "It stops after " + word + " rows"}, nil, nil).Profile
		assert.True(t, p.has(hash(numbers[0])), word)
		assert.False(t, p.has(hash(numbers[1])), word)
	}
}
