package config_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
)

func keyPair(t *testing.T) (cert, key string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func TestEveryVariable(t *testing.T) {
	cert, key := keyPair(t)
	certPath := filepath.Join(t.TempDir(), "cert.pem")
	write(t, certPath, cert)
	cfg, err := config.Load(env{
		"EARSHOT_LISTEN": ":9000", "EARSHOT_METRICS_LISTEN": ":9001", "EARSHOT_PUBLIC_URL": "https://earshot.example/",
		"HOME": "/home/me", "EARSHOT_DATA_DIR": "~/data", "EARSHOT_DATABASE_URL": "postgres://db", "EARSHOT_ADMIN_TOKEN": " admin\r\n",
		"EARSHOT_TEMPORAL_ADDRESS": "temporal:7233", "EARSHOT_TEMPORAL_NAMESPACE": "ns", "EARSHOT_TEMPORAL_API_KEY": "api",
		"EARSHOT_TEMPORAL_TLS_CERT": certPath, "EARSHOT_TEMPORAL_TLS_KEY": key,
		"EARSHOT_SLACK_BOT_TOKEN": "bot", "EARSHOT_SLACK_CHANNEL": "C0", "EARSHOT_SLACK_SIGNING_SECRET": "sign",
		"EARSHOT_SLACK_APP_TOKEN": "app", "EARSHOT_SLACK_API_URL": "http://127.0.0.1:1/api/",
		"EARSHOT_GITHUB_APP_ID": "7", "EARSHOT_GITHUB_APP_KEY": strings.ReplaceAll(key, "\n", `\n`), "EARSHOT_GITHUB_REPO": "acme/api",
		"EARSHOT_GITHUB_WEBHOOK_SECRET": "hook", "EARSHOT_GITHUB_API_URL": "http://127.0.0.1:2",
	}.get)
	require.NoError(t, err)
	got := cfg.Env
	assert.Equal(t, []string{":9000", ":9001", "https://earshot.example", "/home/me/data", "postgres://db", "admin"},
		[]string{got.Listen, got.MetricsListen, got.PublicURL, got.DataDir, string(got.DatabaseURL), string(got.AdminToken)})
	assert.Equal(t, config.TemporalEnv{
		Address: "temporal:7233", Namespace: "ns", APIKey: "api", TLSCert: cert, TLSKey: config.Secret(strings.TrimSpace(key)),
	}, got.Temporal)
	assert.Equal(t, config.SlackEnv{
		BotToken: "bot", Channel: "C0", SigningSecret: "sign", AppToken: "app", APIURL: "http://127.0.0.1:1/api/",
	}, got.Slack)
	assert.Equal(t, config.GitHubEnv{
		AppID: 7, AppKey: config.Secret(key), Repo: "acme/api", WebhookSecret: "hook", APIURL: "http://127.0.0.1:2",
	}, got.GitHub)
	assert.Empty(t, cfg.Warnings(nil))
}

func TestDerivedDefaults(t *testing.T) {
	for listen, want := range map[string]string{
		"": "http://127.0.0.1:8080", ":80": "http://127.0.0.1:80", "0.0.0.0:1": "http://127.0.0.1:1", "[::1]:1": "http://[::1]:1",
	} {
		assert.Equal(t, want, load(t, "", "EARSHOT_LISTEN="+listen).Env.PublicURL)
	}
	assert.Equal(t, "/state/earshot", load(t, "", "XDG_STATE_HOME=/state").Env.DataDir)
	assert.Regexp(t, "^/home/me/.+/earshot$", load(t, "", "HOME=/home/me").Env.DataDir)
}

func TestFaultsInVariables(t *testing.T) {
	cert, _ := keyPair(t)
	_, otherKey := keyPair(t)
	for want, e := range map[string]env{
		"EARSHOT_CONFIG cannot be read":           {"EARSHOT_CONFIG": filepath.Join(t.TempDir(), "none.yaml")},
		"EARSHOT_METRICS_LISTEN must differ":      {"EARSHOT_METRICS_LISTEN": "127.0.0.1:8080"},
		"EARSHOT_PUBLIC_URL must be a URL":        {"EARSHOT_PUBLIC_URL": "earshot.example"},
		"EARSHOT_TEMPORAL_ADDRESS must be a host": {"EARSHOT_TEMPORAL_ADDRESS": "https://temporal:7233"},
		"EARSHOT_TEMPORAL_ADDRESS must be set":    {"EARSHOT_TEMPORAL_API_KEY": "k"},
		"EARSHOT_TEMPORAL_TLS_KEY must be set":    {"EARSHOT_TEMPORAL_ADDRESS": "t:1", "EARSHOT_TEMPORAL_TLS_CERT": cert},
		"are not a pair":                          {"EARSHOT_TEMPORAL_ADDRESS": "t:1", "EARSHOT_TEMPORAL_TLS_CERT": cert, "EARSHOT_TEMPORAL_TLS_KEY": otherKey},
		"belongs in EARSHOT_SLACK_APP_TOKEN":      {"EARSHOT_SLACK_BOT_TOKEN": "xapp-1"},
		"EARSHOT_GITHUB_APP_KEY must be set":      {"EARSHOT_GITHUB_APP_ID": "7"},
		"EARSHOT_GITHUB_APP_KEY is not PEM":       {"EARSHOT_GITHUB_APP_ID": "7", "EARSHOT_GITHUB_APP_KEY": strings.ReplaceAll(otherKey, "\n", " ")},
		"EARSHOT_GITHUB_APP_ID are both set":      {"EARSHOT_GITHUB_APP_ID": "7", "EARSHOT_GITHUB_APP_KEY": otherKey, "EARSHOT_GITHUB_TOKEN": "t"},
	} {
		faults := faultsOf(t, e)
		if assert.Len(t, faults, 1, want) {
			assert.Contains(t, faults[0], want)
		}
	}
}

func TestChannelAndRepositoryVariables(t *testing.T) {
	variables := []string{"EARSHOT_SLACK_CHANNEL=C0ENV", "EARSHOT_GITHUB_REPO=acme/env"}

	lone := load(t, "workspaces: {name: acme, preview: true}", variables...)
	assert.Equal(t, "acme/env", lone.Workspace("acme").GitHub.Repo)
	assert.Equal(t, config.Targets{
		Slack: config.SlackTarget{Channel: "C0ENV"}, Alert: domain.AlertRule{RemindAfter: 4 * time.Hour}, Preview: true,
	}, lone.Platform.Targets)

	own := load(t, "workspaces: {slack: {channel: C0FILE}}\nplatform: {slack: {channel: C0OWN}}", variables...)
	assert.Equal(t, "C0FILE", own.Workspaces[0].Slack.Channel)
	assert.Equal(t, "C0OWN", own.Platform.Slack.Channel)

	several := load(t, "workspaces: [{name: acme}, {name: default}]", variables...)
	assert.Equal(t, "C0ENV", several.Workspace("default").Slack.Channel)
	assert.Empty(t, several.Workspace("acme").Channels())
	assert.Empty(t, several.Platform.Channels())
}

func TestWarnings(t *testing.T) {
	const two = "workspaces: [{name: a, domains: a, slack: {channel: C0}}, {name: b, domains: b}]"
	for _, c := range []struct{ file, variable, want string }{
		{"", "EARSHOT_SLACK_BOT_TOKEN=t", "is set but no channel is"},
		{"", "EARSHOT_SLACK_CHANNEL=C0", "EARSHOT_SLACK_BOT_TOKEN is not set"},
		{"", "EARSHOT_GITHUB_TOKEN=t", "no repository is"},
		{"", "EARSHOT_GITHUB_REPO=a/b", "EARSHOT_GITHUB_TOKEN is not set"},
		{"", "EARSHOT_SLACK_CHANEL=C0", "did you mean EARSHOT_SLACK_CHANNEL?"},
		{"", "EARSHOT_DATABASE_URI=x", "did you mean EARSHOT_DATABASE_URL?"},
		{"", "EARSHOT_TEMPORAL_CLUSTER=x", "EARSHOT_TEMPORAL_CLUSTER is not a setting"},
		{two, "EARSHOT_SLACK_BOT_TOKEN=t", "workspace platform has no slack.channel"},
		{two, "EARSHOT_SLACK_CHANNEL=C1", "none is named default"},
		{"workspaces: {slack: {channel: C0}}", "EARSHOT_SLACK_CHANNEL=C1", "the file gives workspace default its own"},
		{"source_header: X-Id", "", "earshot.yaml:1: source_header is ignored"},
		{"trusted_proxies: 0.0.0.0/0", "", "trusts every address"},
		{"workspaces: {routes: [{name: a}, {name: b}]}", "", "routes[0] matches every problem"},
		{"workspaces: {routes: [{name: a, match: {path: []}}, {name: b}]}", "", "routes[0] matches every problem"},
	} {
		assert.Contains(t, strings.Join(load(t, c.file, c.variable).Warnings([]string{c.variable}), "\n"), c.want)
	}
	assert.Empty(t, load(t, "").Warnings([]string{"PATH=/bin", "EARSHOT_LISTEN=:1", "EARSHOT_SERVICE_HOST=10.0.0.1"}))
}
