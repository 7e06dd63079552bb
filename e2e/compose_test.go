package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"earshot/api/httpx"
	"earshot/internal/config"
	"earshot/internal/domain"
)

func TestUnderComposeOnlyTheProxyReachesEarshotAndIsBelieved(t *testing.T) {
	var compose struct {
		Services map[string]struct{ Ports []string }
		Networks map[string]struct {
			IPAM struct{ Config []struct{ Subnet string } }
		}
	}
	text, err := os.ReadFile("../docker-compose.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &compose))
	var published []string
	for _, service := range compose.Services {
		published = append(published, service.Ports...)
	}
	assert.Equal(t, []string{"127.0.0.1:8080:8080"}, published)

	env := map[string]string{"EARSHOT_CONFIG": "../deploy/earshot/earshot.yaml", "EARSHOT_DATA_DIR": t.TempDir()}
	cfg, err := config.Load(func(name string) string { return env[name] })
	require.NoError(t, err)
	require.Len(t, compose.Networks["default"].IPAM.Config, 1)
	gateway := netip.MustParsePrefix(compose.Networks["default"].IPAM.Config[0].Subnet).Addr().Next()
	r := httptest.NewRequest(http.MethodPost, "/api/v1/feedback", nil)
	r.RemoteAddr = netip.AddrPortFrom(gateway, 40000).String()
	r.Header.Set("X-Forwarded-For", "192.0.2.1, 203.0.113.7")
	assert.Equal(t, domain.Source("ip:203.0.113.7"), httpx.Source(r, cfg, nil))
}
