package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/config"
)

func faultsOf(t *testing.T, e env) []string {
	t.Helper()
	_, err := config.Load(e.get)
	var invalid *config.Error
	require.ErrorAs(t, err, &invalid)
	return invalid.Faults
}

func TestEveryFaultIsToldAtOnceWithItsLine(t *testing.T) {
	assert.Equal(t, []string{
		"EARSHOT_LISTEN must be a host and a port with no scheme, such as 127.0.0.1:8080",
		"earshot.yaml:1: retention_day is not a known key: did you mean retention_days?",
		"earshot.yaml:2: evidence_timeout must be a duration with its unit, such as 500ms, 30s, 10m, 72h or 7d",
		"earshot.yaml:5: workspaces[0].slack.room is not a known key: the keys here are channel",
		"earshot.yaml:7: workspaces[0].routes[0].name is required",
		"earshot.yaml:10: workspaces[0].routes[0].match.severity[1] must be one of critical, high, medium, low",
	}, faultsOf(t, withFile(t, `retention_day: 30
evidence_timeout: 72
workspaces:
  - name: acme
    slack: {room: C0}
    routes:
      - match:
          severity:
            - high
            - urgent
`, "EARSHOT_LISTEN=8080")))
}

func TestFaultsInTheFile(t *testing.T) {
	in := func(keys string) string { return "workspaces: [{" + keys + "}]" }
	match := func(keys string) string { return in("routes: {name: r, match: {" + keys + "}}") }
	for text, want := range map[string]string{
		"just text":                              "EARSHOT_CONFIG must hold keys and values",
		"limits: 5":                              "limits must hold keys and values",
		"limits:\n\ttokens: {}":                  "earshot.yaml:2: not valid YAML",
		"retention_days: 1\nretention_days: 2":   "earshot.yaml:2: not valid YAML",
		"retention_days: 1\n---\nlimits: {}":     "earshot.yaml:3: a second document",
		"retention_days: [1]":                    "retention_days must be one value",
		"retention_days: 0":                      "retention_days must be more than 0",
		"retention_days: -1":                     "retention_days must be a whole number",
		"retention_days: 1.5":                    "retention_days must be a whole number",
		"limits: &a {<<: *a}":                    "earshot.yaml:1: not valid YAML: merge-key: cyclic",
		"limits: {networks: [{}]}":               "limits.networks[0].cidr is required",
		"trusted_proxies: [10.0.0.0/33]":         "trusted_proxies[0] must be an address or a network",
		"source_header: X Customer":              "source_header must be the name of an HTTP header",
		"redact: {patterns: ['(a']}":             "redact.patterns[0] is not a regular expression (RE2): missing closing )",
		"redact: {patterns: ['a*']}":             "redact.patterns[0] matches empty text",
		"discovery: {schema_version: 2}":         "must be one of 1.0, 1.1",
		"publishing: {timeout: 0s}":              "publishing.timeout must be more than 0",
		"platform: {domains: [a.example]}":       "platform.domains cannot be set",
		"platform:\n  slack:\n    channel: #ops": "earshot.yaml:3: platform.slack.channel is empty",
		"workspaces: [{name: Platform}]":         "repeats the built-in workspace",
		"workspaces: [{name: a}, {name: A}]":     "workspaces[1].name repeats workspaces[0].name",
		"workspaces: [{name: a, domains: a.example}, {name: b, domains: 'https://A.example/'}]": "workspaces[1].domains[0] repeats",
		"workspaces:\n- domains:\n  - *.acme.example":                                           "put it in quotes",
		in("name: a/b"):                                         "workspaces[0].name is required, and may have",
		in("domains: ['api.*.example']"):                        "domains[0] must be one name",
		in("preview: maybe"):                                    "preview must be true or false",
		in("github: {repo: api}"):                               "github.repo must be owner/name",
		in("github: {assignees: acme/api}"):                     "a team cannot be assigned",
		in("github: {labels: " + strings.Repeat("x", 51) + "}"): "labels[0] is longer than GitHub's 50",
		in("alert: {mention: oncall}"):                          "alert.mention must be here, channel",
		in("issue: {when: soon}"):                               "issue.when must be one of auto, accepted, never",
		in("issue: {min_score: 40}"):                            "min_score must be from 0 to 1",
		in("summary: {at: 9am}"):                                "summary.at must be a time of day",
		in("summary: {timezone: Mars/Olympus}"):                 "summary.timezone must be a zone",
		in("teams: {name: web}"):                                "teams[0] needs a name and a slack.channel",
		in("source_paths: {match: {path: /a}}"):                 "source_paths[0].paths is required",
		in("openapi: missing.yaml"):                             "missing.yaml: no such file",
		in("openapi: 'https://a.example/api.json'"):             "openapi must be the path of a file",
		in("deployments: {name: a}"):                            "needs either openapi and upstream, or mcp",
		in("deployments: {name: a, mcp: 'localhost:3001'}"):     "mcp must be a URL",
		match("path: '/v1/[a'"):                                 "path[0] is not a glob",
		match("path: GET /v1/a"):                                "path[0] must start with /",
		match("method: FETCH"):                                  "method[0] must be one of GET",
		match("status: 5000"):                                   "status[0] must be an HTTP status",
	} {
		faults := faultsOf(t, withFile(t, text))
		if assert.Len(t, faults, 1, text) {
			assert.Contains(t, faults[0], want, text)
		}
	}
}

func TestAliasesCannotExpandWithoutLimit(t *testing.T) {
	text := "x-0: &a0 {}\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d {<<: [%s]}\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	assert.Contains(t, faultsOf(t, withFile(t, text+"limits: *a11"))[0], "excessive aliasing")
}

func TestErrorsNeverRevealASecret(t *testing.T) {
	const secret = "xoxb-hunter2 :/("
	for _, name := range []string{
		"LISTEN", "PUBLIC_URL", "TEMPORAL_ADDRESS", "TEMPORAL_API_KEY", "TEMPORAL_TLS_KEY", "SLACK_CHANNEL", "SLACK_APP_TOKEN",
		"SLACK_API_URL", "GITHUB_APP_ID", "GITHUB_APP_KEY", "GITHUB_REPO",
	} {
		assert.NotContains(t, fmt.Sprint(faultsOf(t, env{"EARSHOT_" + name: secret})), "hunter2", name)
	}
	for _, text := range []string{
		"redact: {patterns: ['%s']}", "retention_days: '%s'", "platform: {slack: {channel: '%s'}}", "source_header: '%s'\n  broken: [",
		"workspaces: {deployments: {name: a, mcp: 'http://me:%s@'}}",
	} {
		assert.NotContains(t, fmt.Sprint(faultsOf(t, withFile(t, fmt.Sprintf(text, secret)))), "hunter2", text)
	}
	cfg := load(t, "", "EARSHOT_GITHUB_TOKEN="+secret, "EARSHOT_DATABASE_URL="+secret)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", cfg, cfg, cfg), "hunter2")
}

func TestDamagedFileLoadsOrIsRefusedWithAReason(t *testing.T) {
	clean := read(t, "testdata/full.yaml")
	e := withFile(t, clean)
	rapid.Check(t, func(rt *rapid.T) {
		at := rapid.IntRange(0, len(clean)).Draw(rt, "at")
		end := min(at+rapid.IntRange(0, 30).Draw(rt, "cut"), len(clean))
		write(t, e["EARSHOT_CONFIG"], clean[:at]+rapid.StringMatching("[-?:,\\[\\]{}#&*!|>'\"%@~<a \n\t]{0,6}").Draw(rt, "put")+clean[end:])
		if cfg, err := config.Load(e.get); err == nil {
			require.NotEmpty(rt, cfg.Workspaces)
		} else {
			require.Regexp(rt, `earshot\.yaml:\d+: |EARSHOT_CONFIG`, err.Error())
		}
	})
}
