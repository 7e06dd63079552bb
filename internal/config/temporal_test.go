package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
)

func TestTemporalsStandardSettingsAreRead(t *testing.T) {
	ca, _ := keyPair(t)
	dir := t.TempDir()
	caFile, profiles := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "temporal.toml")
	write(t, caFile, ca)
	write(t, profiles, "[profile.prod]\naddress = 'prod:7233'\nnamespace = 'ns'\napi_key = 'key'\n")
	embedded := config.TemporalEnv{Namespace: "default"}
	for name, c := range map[string]struct {
		variables []string
		want      config.TemporalEnv
		tls       bool
	}{
		"a private CA and a server name": {
			[]string{"TEMPORAL_ADDRESS=t:1", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + caFile, "TEMPORAL_TLS_SERVER_NAME=front"},
			config.TemporalEnv{Address: "t:1", Namespace: "default", TLSCA: ca, TLSServerName: "front", TLSOn: new(true)}, true,
		},
		"TLS with no credential": {
			[]string{"EARSHOT_TEMPORAL_ADDRESS=t:1", "TEMPORAL_TLS=true"},
			config.TemporalEnv{Address: "t:1", Namespace: "default", TLSOn: new(true)}, true,
		},
		"a key with TLS turned off": {
			[]string{"TEMPORAL_ADDRESS=t:1", "EARSHOT_TEMPORAL_API_KEY=key", "TEMPORAL_TLS=false"},
			config.TemporalEnv{Address: "t:1", Namespace: "default", APIKey: "key", TLSOn: new(false)}, false,
		},
		"a profile, under Earshot's own variables": {
			[]string{"TEMPORAL_CONFIG_FILE=" + profiles, "TEMPORAL_PROFILE=prod", "EARSHOT_TEMPORAL_NAMESPACE=own"},
			config.TemporalEnv{Address: "prod:7233", Namespace: "own", APIKey: "key"}, true,
		},
		"another Temporal's key": {
			[]string{"EARSHOT_TEMPORAL_ADDRESS=t:1", "TEMPORAL_ADDRESS=other:1", "TEMPORAL_API_KEY=key"},
			config.TemporalEnv{Address: "t:1", Namespace: "default"}, false,
		},
		"no address": {[]string{"TEMPORAL_NAMESPACE=other", "TEMPORAL_API_KEY=key"}, embedded, false},
		"the embedded one's own": {
			[]string{"EARSHOT_DATA_DIR=/data", "TEMPORAL_ADDRESS=t:1", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=/data/temporal/ca.pem"},
			embedded, false,
		},
	} {
		got := load(t, "", c.variables...).Env.Temporal
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.tls, got.UsesTLS(), name)
	}

	t.Setenv("EARSHOT_TEMPORAL_ADDRESS", "t:1")
	t.Setenv("TEMPORAL_GRPC_META_X_TENANT", "acme")
	cfg, err := config.Load(os.Getenv)
	require.NoError(t, err)
	assert.Equal(t, map[string]config.Secret{"x-tenant": "acme"}, cfg.Env.Temporal.Headers)
}

func TestAValueThatKeptItsQuotesIsRefusedWithoutBeingShown(t *testing.T) {
	for name, value := range map[string]string{
		"EARSHOT_SLACK_BOT_TOKEN": `"xoxb-hidden"`, "EARSHOT_GITHUB_TOKEN": "'hidden'\r", "EARSHOT_DATABASE_URL": "“hidden”",
		"EARSHOT_PUBLIC_URL": `"https://hidden.example"`, "TEMPORAL_API_KEY": `"hidden"`,
	} {
		_, err := config.Load(env{name: value}.get)
		require.ErrorContains(t, err, name+" has quotes around its value")
		assert.NotContains(t, err.Error(), "hidden")
	}
}
