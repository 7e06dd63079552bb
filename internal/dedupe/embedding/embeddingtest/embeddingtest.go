// Package embeddingtest gives tests the real local model, without reaching its hub.
package embeddingtest

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe/embedding"
)

var load = sync.OnceValues(func() (*embedding.Model, error) {
	model := embedding.New(embedding.CacheDir())
	return model, model.Load(context.Background())
})

// Model returns the one that all tests of a binary share.
func Model(t testing.TB) *embedding.Model {
	t.Helper()
	model, err := load()
	require.NoError(t, err, "run `make model` first")
	return model
}
