package recent_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/api/mcp/recent"
)

func TestWhatIsInUseOutlivesAFloodThatIsForgotten(t *testing.T) {
	m, made := recent.New[int, int](10), 0
	for key := range 1000 {
		m.Get(key, func() int { return key })
		m.Get(-1, func() int { made++; return 0 })
	}
	require.Equal(t, 1, made)
	kept := 0
	for key := range 1000 {
		if _, ok := m.Take(key); ok {
			kept++
		}
	}
	require.InDelta(t, 14, kept, 5)
}
