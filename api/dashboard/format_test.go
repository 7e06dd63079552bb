package dashboard

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALabelRespellsOnlyWholeWords(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"webhook": "Webhook", "woke": "Woke", "ok": "OK", "http_error": "HTTP error", "github": "GitHub", "founded": "Created",
	} {
		assert.Equal(t, want, label(name))
	}
}
