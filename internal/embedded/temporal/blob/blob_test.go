package blob

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnyBlobComesBackAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"), rapid.IntRange(1, 20_000).Draw(t, "times"))
		got, encoding, err := Expand(Compress(want, "Proto3"))
		require.NoError(t, err)
		assert.Equal(t, "Proto3", encoding)
		assert.True(t, bytes.Equal(want, got))
	})
}

func TestStoredBlobsStayReadable(t *testing.T) {
	assert.EqualValues(t, 2450301381, crc32.ChecksumIEEE([]byte(dictionary)), "the dictionary must never change")
	const want = `emptyUuid {"ActivityID":"3","ActivityType":"RouteByBlame"} "problem_workflow":"problem/prb_1"`
	compressed, err := hex.DecodeString("28b52ffd050001bd000028207d20312205005e00b0841771cc783c97fb25aa804152e25082")
	require.NoError(t, err)
	for encoding, stored := range map[string][]byte{"Proto3": []byte(want), "Proto3+zstd": compressed} {
		got, plain, err := Expand(stored, encoding)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
		assert.Equal(t, "Proto3", plain)
	}
	compressed[len(compressed)/2]++
	_, _, err = Expand(compressed, "Proto3+zstd")
	assert.Error(t, err, "a damaged blob")
}
