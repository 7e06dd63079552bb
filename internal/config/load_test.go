package config_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/apispec/surface"
	"earshot/internal/config"
	"earshot/internal/domain"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// withFile returns variables that name a file with this text, which has an openapi.yaml beside it.
func withFile(t *testing.T, text string, variables ...string) env {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "openapi.yaml"), read(t, "testdata/openapi.yaml"))
	e := env{"EARSHOT_CONFIG": filepath.Join(dir, "earshot.yaml")}
	write(t, e["EARSHOT_CONFIG"], text)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		e[name] = value
	}
	return e
}

func load(t *testing.T, text string, variables ...string) *config.Config {
	t.Helper()
	cfg, err := config.Load(withFile(t, text, variables...).get)
	require.NoError(t, err)
	return cfg
}

func TestNothingSetGivesTheDefaults(t *testing.T) {
	for _, text := range []string{"", "\n", "# only a comment\n", "---\n", "---\n# nothing\n...\n", "workspaces:\nlimits:\n", "workspaces: []", config.Example} {
		cfg, want := load(t, text), config.Default()
		assert.Equal(t, want.Limits, cfg.Limits, text)
		assert.Equal(t, want.RetentionDays, cfg.RetentionDays, text)
		assert.Equal(t, want.Publishing, cfg.Publishing, text)
		assert.Equal(t, want.Workspaces[0].Name, cfg.Origin("any.example").Name, text)
		assert.Empty(t, cfg.Warnings(nil), text)
	}
}

func TestFullFileHoweverItIsSaved(t *testing.T) {
	clean := read(t, "testdata/full.yaml")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": string(wide),
		"markers": "%YAML 1.2\n---\n" + clean + "...\n", "no last line end": strings.TrimSpace(clean),
		"trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"), "no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
	} {
		t.Run(name, func(t *testing.T) {
			cfg := load(t, text)
			assert.Equal(t, config.Budget{SubmissionsPerHour: 5000, ObservationsPerHour: 300},
				cfg.BudgetOf(domain.AddressSource(netip.MustParseAddr("203.0.113.9"))))
			assert.Equal(t, []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, cfg.TrustedProxies)
			assert.Equal(t, "X-Customer-Id", cfg.SourceHeader)
			assert.Equal(t, []string{"acme_live_[A-Za-z0-9]+"}, cfg.Redact.Patterns)
			assert.Equal(t, "C0PLATFORM", cfg.Platform.Slack.Channel)
			acme := cfg.Workspace("acme")
			assert.Equal(t, []string{"C0ALERTS", "C0PAY"}, acme.Channels())
			assert.Equal(t, config.GitHubTarget{Repo: "acme/payments", Labels: []string{"payments"}, Assignees: []string{"pay-lead"}},
				acme.Routes[0].GitHub)
			assert.Equal(t, "Acme", acme.Deployments[0].Document().Info.Title)
			assert.Equal(t, 30*time.Second, acme.Deployments[1].Timeout)
			assert.Equal(t, "GET /v1/payments/{payment}", surface.Parse("get_payment", acme.Templates()).String())
		})
	}
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	cfg := load(t, `
x-shared: &shared
  slack: {channel: "#alerts"}
  preview: Yes
retention_days: "030"
evidence_timeout: 7d
discovery: {schema_version: 1.0}
trusted_proxies: 10.1.2.3
limits:
  submissions_per_hour: 1_000
  networks: [{cidr: 10.9.9.9/8, submissions_per_hour: 5}, {cidr: 10.1.0.0/16, observations_per_hour: 7}]
workspaces:
  - <<: *shared
    preview: off
    github: {repo: "https://github.com/acme/api.git", assignees: ["@a", a, b], labels: }
    alert: {mention: "@Here"}
    summary: {at: 9:05, timezone: Europe/Berlin}
`)
	assert.Equal(t, 30, cfg.RetentionDays)
	assert.Equal(t, 7*24*time.Hour, cfg.EvidenceTimeout)
	assert.Equal(t, "1.0", cfg.Discovery.SchemaVersion)
	assert.Equal(t, "10.1.2.3/32", cfg.TrustedProxies[0].String())
	assert.Equal(t, config.Budget{SubmissionsPerHour: 1000, ObservationsPerHour: 7}, cfg.BudgetOf("ip:10.1.0.1"))
	assert.Equal(t, config.Budget{SubmissionsPerHour: 5, ObservationsPerHour: 300}, cfg.BudgetOf("ip:10.2.0.1"))
	assert.Equal(t, config.Targets{
		Slack:  config.SlackTarget{Channel: "#alerts"},
		GitHub: config.GitHubTarget{Repo: "acme/api", Assignees: []string{"a", "b"}},
		Alert:  domain.AlertRule{Mention: "here", RemindAfter: 4 * time.Hour},
	}, cfg.Workspace(domain.DefaultWorkspace).Targets)
	assert.Equal(t, "09:05", cfg.Workspaces[0].Summary.At)
}

func TestDomainFindsItsWorkspace(t *testing.T) {
	cfg := load(t, `workspaces:
  - {name: wide, domains: ["*.acme.example"]}
  - {name: eu, domains: ["*.eu.acme.example", "::1"]}
  - {name: api, domains: ["HTTPS://API.eu.acme.example:443/v1", Acme CLI]}`)
	for subject, want := range map[string]string{
		"api.eu.acme.example": "api", " API.EU.Acme.Example. ": "api", "https://me:pw@api.eu.acme.example:8443/v1?x=a@b": "api",
		"acme cli": "api", "www.eu.acme.example": "eu", "http://[::1]:80/": "eu", "a.b.acme.example/docs": "wide",
		"acme.example": "platform", "notacme.example": "platform", "www.acme.example.org": "platform", "": "platform",
	} {
		assert.Equal(t, want, cfg.Origin(subject).Name, subject)
	}
}

func TestOneOpenAPIFileIsParsedOnce(t *testing.T) {
	e := withFile(t, `workspaces: {deployments: {name: a, openapi: ./openapi.yaml, upstream: "http://127.0.0.1:1"}}`)
	cfg, err := config.LoadWith(e.get, []config.Deployment{
		{Name: "flag", OpenAPI: filepath.Join(filepath.Dir(e["EARSHOT_CONFIG"]), "openapi.yaml"), Upstream: "http://127.0.0.1:1"},
	})
	require.NoError(t, err)
	deployments := cfg.Workspaces[0].Deployments
	require.NotNil(t, deployments[0].Document())
	assert.Same(t, deployments[0].Document(), deployments[1].Document())
	assert.Nil(t, cfg.Workspace("unknown").Templates())
}
