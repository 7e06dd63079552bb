package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/apispec/openapi"
	"earshot/internal/config"
)

// deploymentOf loads one deployment. Its api.yaml has the given servers.
func deploymentOf(t *testing.T, settings, servers string) (*config.Deployment, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"earshot.yaml": "workspaces: [{deployments: [{name: d, " + settings + "}]}]",
		"api.yaml":     "{openapi: 3.1.0, servers: [" + servers + "]}",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	env := map[string]string{"EARSHOT_CONFIG": filepath.Join(dir, "earshot.yaml"), "HOME": dir, "KEY": "k1"}
	cfg, err := config.Load(func(name string) string { return env[name] })
	if err != nil {
		return nil, err
	}
	return &cfg.Workspaces[0].Deployments[0], nil
}

func TestADeploymentsUpstreamFallsBackOnItsDescription(t *testing.T) {
	const server = `{url: "https://{region}.example/v1", variables: {region: {default: eu}}}`
	for _, c := range []struct{ settings, servers, want string }{
		{``, server, "https://eu.example/v1"},
		{`upstream: "https://eu.example"`, server, "https://eu.example/v1"},
		{`upstream: "https://eu.example/"`, server, "https://eu.example/"},
		{`upstream: "http://127.0.0.1:1"`, server, "http://127.0.0.1:1"},
		{`upstream: "http://127.0.0.1:1"`, `{url: /api/v3}`, "http://127.0.0.1:1/api/v3"},
	} {
		d, err := deploymentOf(t, "openapi: api.yaml, "+c.settings, c.servers)
		require.NoError(t, err)
		assert.Equal(t, c.want, d.Target().String())
	}
}

func TestADeploymentThatMayHoldACredentialRequiresAToken(t *testing.T) {
	for settings, want := range map[string]bool{
		`mcp: "http://a.example/mcp"`: false, `mcp: "http://a.example/mcp?key=1"`: true, `mcp: "http://u:p@a.example"`: true,
		`mcp: "http://a.example", headers: {X-Key: "${KEY}"}`: true,
	} {
		d, err := deploymentOf(t, settings, "")
		require.NoError(t, err)
		assert.Equal(t, want, d.RequireToken, settings)
	}
}

func TestFaultsOfADeploymentAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`openapi: api.yaml`: "upstream is required",
		`mcp: "http://a.example", headers: {X-Key: "${UNSET}"}`:              "needs the variable UNSET",
		`mcp: "http://a.example", headers: {X-Key: k}, require_token: false`: "open proxy",
		`mcp: "http://a.example", headers: {"X Key": k}`:                     "must be a header's name",
		`mcp: "http://a.example", exclude: [a]`:                              "apply only to openapi",
		`mcp: "http://a.example", feedback_per_hour: 0`:                      "feedback_per_hour",
		`openapi: api.yaml, upstream: "http://a.example", include: ["[a"]`:   "is not a glob",
	} {
		_, err := deploymentOf(t, settings, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestFiltersPickOperations(t *testing.T) {
	op := openapi.Operation{Method: "DELETE", Path: "/orders/{order_id}", ID: "orders/cancel"}
	for selector, want := range map[config.Selector]bool{
		"orders_*": true, "orders/cancel": true, "tag: Admin": true, "/orders/**": true, "delete /orders/{id}": true, "DELETE *": true,
		"orde_canc": true, "orde_*": false, "orders": false, "tag:orders": false, "/orders": false, "GET /**": false,
	} {
		included, excluded := config.Deployment{Include: []config.Selector{selector}}, config.Deployment{Exclude: []config.Selector{selector}}
		assert.Equal(t, want, included.Serves("orders_cancel", "orde_canc", op, []string{"admin"}), selector)
		assert.Equal(t, !want, excluded.Serves("orders_cancel", "orde_canc", op, []string{"admin"}), selector)
	}
}
