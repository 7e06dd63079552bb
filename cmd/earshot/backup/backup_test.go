package backup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProgramGetsThePasswordThatTheServerUses(t *testing.T) {
	program := filepath.Join(t.TempDir(), "pg_dump")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"[$PGPASSWORD] $2\"\nexit 1\n"), 0o700))
	for url, password := range map[string]string{
		"postgres://ann:one@db.example/earshot":              "one",
		"postgres://ann@db.example/earshot?password=two":     "two",
		"postgres://ann:one@db.example/earshot?password=two": "two",
	} {
		err := Database{URL: url}.run(t.Context(), nil, program)
		assert.ErrorContains(t, err, "["+password+"] --dbname=postgres://ann@db.example/earshot", url)
	}
}
