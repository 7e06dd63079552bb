package domain_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/domain"
)

func TestShortenCutsBetweenCharacters(t *testing.T) {
	require.Equal(t, "支付失败", domain.Shorten("支付失败", 4))
	require.Equal(t, "支付…", domain.Shorten("支付失败", 3))
	require.Equal(t, "…", domain.Shorten("🔥🔥", 1))
	require.Empty(t, domain.Shorten("abc", 0))
	require.Equal(t, "支…", domain.ShortenBy("支付失败", 8, utf8.RuneLen))
}

func TestShortenKeepsAnyTextWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		limit := rapid.IntRange(0, 40).Draw(t, "limit")
		short := domain.Shorten(text, limit)
		require.True(t, utf8.ValidString(short))
		require.LessOrEqual(t, utf8.RuneCountInString(short), limit)
		require.True(t, strings.HasPrefix(strings.ToValidUTF8(text, "\uFFFD"), strings.TrimSuffix(short, domain.Ellipsis)))
	})
}
