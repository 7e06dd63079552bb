package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/cmd/earshot/cli"
	"earshot/internal/config"
)

const routedReport = `{
  "reporter": {"agent_vendor": "contoso", "agent_product": "bot"},
  "subject": {"surface": "GET /v1/orders/17", "domain": "API.acme.example"},
  "signal": {"category": "bug", "severity": "high", "confidence": 1},
  "content": {"title": "Reading an order returns 500"},
  "evidence": [{"type": "stderr_excerpt", "content": "panic\n\t/build/orders/read.go:9"}]
}`

// runOffline runs a command in the current folder, with routedReport as its input.
func runOffline(cmd *cobra.Command, args ...string) (string, error) {
	var out strings.Builder
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetIn(strings.NewReader(routedReport))
	cmd.SetOut(&out)
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.Execute()
	return out.String(), err
}

func routesTester(t *testing.T) func(args string) (string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"report.json": routedReport, "CODEOWNERS": "/orders/ @acme/orders @order-lead\n", "files": "main.go\r\norders/read.go\r\n",
		"earshot.yaml": `workspaces:
  - {name: other, domains: other.example}
  - name: acme
    domains: api.acme.example
    github: {repo: acme/api}
    teams: {name: orders, slack: {channel: C0ORDERS}}
    routes:
      - {name: outage, match: {tool: "pay_*", status: 5xx}}
      - {name: payments, match: {path: "/v1/payments/**"}, github: {labels: [a, b]}}
      - {name: wishes, match: {category: feature_gap, agent: fabrikam}}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return func(args string) (string, error) {
		return runOffline(cli.RoutesCommand(), strings.Fields("test --config earshot.yaml "+args)...)
	}
}

func TestRoutesTestShowsWhereAndWhy(t *testing.T) {
	run := routesTester(t)
	out, err := run("report.json --codeowners CODEOWNERS --files files")
	require.NoError(t, err)
	assert.Equal(t, `workspace    acme
criticality  claimed
route        none
team         @acme/orders
owners       @acme/orders, @order-lead
channel      C0ORDERS
repo         acme/api
labels       none
assignees    order-lead
paths        orders/read.go
preview      false
priority     normal
alert        critical
issue        auto
pagerduty    none

No route matched. CODEOWNERS gives orders/read.go to @acme/orders, @order-lead. The channel is that of @acme/orders.
Skipped outage: tool does not match.
Skipped payments: path does not match.
Skipped wishes: category does not match.
`, out)

	out, err = run("--workspace acme --tool pay_now --status 503 --json")
	require.NoError(t, err)
	assert.JSONEq(t, `{"workspace": "acme", "criticality": "verified", "route": {"name": "outage", "repo": "acme/api",
		"reason": "Route outage matched tool pay_*, status 5xx.", "alert": {"remind_after": 14400000000000}, "issue": {}}}`, out)
}

func TestRoutesTestExpectations(t *testing.T) {
	run := routesTester(t)
	for args, failure := range map[string]string{
		"- --surface /v1/payments --expect payments --expect labels=b":    "",
		"- --expect none --expect team=none --expect workspace=acme":      "",
		"- --category Feature_Request --agent fabrikam/x --expect wishes": "",
		"- --blame runtime --expect workspace=platform":                   "",
		"- --blame unknown --expect workspace=platform":                   "",
		"- --blame unknown --status 500 --expect workspace=acme":          "",
		"- --status 200 --expect criticality=none":                        "",
		"--surface /v1/payments --expect workspace=platform":              "",
		"- --expect payments --expect repo=acme/pay":                      "expected route \"payments\", got none\nexpected repo \"acme/pay\", got acme/api",
		"- --expect channel=":    `expected channel "", got none`,
		"- --expect room=C0":     "room is not a key",
		"- --severity urgent":    "critical, high, medium, low",
		"- --workspace nobody":   `no workspace "nobody"`,
		"- --status 42":          "--status must be",
		"- --codeowners missing": "missing: no such file",
		"CODEOWNERS":             "read the report",
		"":                       "give a report file",
	} {
		if _, err := run(args); failure == "" {
			assert.NoError(t, err, args)
		} else {
			assert.ErrorContains(t, err, failure, args)
		}
	}
	_, err := runOffline(cli.RoutesCommand(), "tset")
	assert.ErrorContains(t, err, "unknown command")
}

func TestInitWritesTheExampleButNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := runOffline(cli.InitCommand())
	require.NoError(t, err)
	_, err = runOffline(cli.RoutesCommand(), "test", "-", "--config", "earshot.yaml", "--expect", "workspace=default")
	require.NoError(t, err)

	require.NoError(t, os.WriteFile("earshot.yaml", []byte("mine"), 0o600))
	_, err = runOffline(cli.InitCommand())
	require.ErrorContains(t, err, "already exists")
	kept, err := os.ReadFile("earshot.yaml")
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))

	out, err := runOffline(cli.InitCommand(), "-")
	require.NoError(t, err)
	assert.Equal(t, config.Example, out)
}

func TestRoutesTestTriesWordsCodesAndTimeoutsWithNoSecretSet(t *testing.T) {
	run := routesTester(t)
	require.NoError(t, os.WriteFile("earshot.yaml", []byte(`workspaces:
  - routes:
      - {name: leaks, match: {text: refund}, priority: urgent, alert: {when: always}, pagerduty: {routing_key: "${UNSET_KEY}"}}
      - {name: keys, match: {error_code: key_expired}, alert: {when: never}, issue: {when: never}}
      - {name: down, match: {status: [5xx, timeout]}}`), 0o600))
	for _, args := range []string{
		"--text Refunds --expect leaks --expect priority=urgent --expect alert=always",
		"--text key_expired --expect keys --expect alert=never --expect issue=never --expect pagerduty=none",
		"--error-code key_expired --expect keys",
		"--status timeout --expect down --expect criticality=verified",
		"report.json --expect down --expect criticality=claimed",
		"--expect none",
	} {
		_, err := run("--surface /v1/x " + args)
		assert.NoError(t, err, args)
	}
	out, err := run("--surface /v1/x --text refund")
	require.NoError(t, err)
	assert.Contains(t, out, "pagerduty    service-")
}

func TestAGroupRefusesAMisspeltCommand(t *testing.T) {
	run := func(args ...string) (string, error) {
		root := &cobra.Command{Use: "earshot"}
		root.AddCommand(cli.Group("model", "Manage the model", &cobra.Command{Use: "fetch", Run: func(*cobra.Command, []string) {}}))
		return runOffline(root, args...)
	}
	_, err := run("model", "fecth")
	require.ErrorContains(t, err, `unknown command "fecth"`)
	help, err := run("model")
	require.NoError(t, err)
	assert.Contains(t, help, "fetch")
}
