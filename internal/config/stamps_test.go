package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHalfWrittenFileIsNotSettled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "earshot.yaml")
	missing := stamps{path: stampOf(path)}
	assert.True(t, missing.again().settled(missing, path), "a removed file is reported, not waited for")

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	emptied := missing.again()
	assert.False(t, emptied.again().settled(emptied, path))

	require.NoError(t, os.WriteFile(path, []byte("retention_days: 1"), 0o600))
	written := emptied.again()
	assert.False(t, written.settled(emptied, path))
	assert.True(t, written.again().settled(written, path))
}
