package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/config"
)

func FuzzFile(f *testing.F) {
	f.Add("limits: {submissions_per_hour: 10, networks: [{cidr: 203.0.113.0/24, submissions_per_hour: 5}]}\nretention_days: 9")
	f.Add("publishing: {settle: 1m}\nredact: {patterns: ['a+']}\ntrusted_proxies: [127.0.0.1]")
	f.Add("workspaces:\n  - name: acme\n    slack: &s {channel: C0A}\n    routes:\n      - {name: r, match: {path: /v1/**}, slack: *s}\n      - {<<: {name: q}}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "openapi") {
			return // It would name other files to read.
		}
		if _, err := config.Load(withFile(t, text).get); err != nil {
			require.ErrorAs(t, err, new(*config.Error))
		}
	})
}
