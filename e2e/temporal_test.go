package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"earshot/e2e/rig"
	"earshot/internal/config"
)

// otherPorts lists where the server's own process listens, apart from Earshot's HTTP address.
func (w *world) otherPorts() (addresses []string) {
	const listening = 10
	process, err := procfs.NewProc(w.PID())
	require.NoError(w.t, err)
	open, err := process.FileDescriptorTargets()
	require.NoError(w.t, err)
	system, err := procfs.NewDefaultFS()
	require.NoError(w.t, err)
	sockets, err := system.NetTCP() //nolint:staticcheck // Its replacement is another dependency.
	require.NoError(w.t, err)
	six, _ := system.NetTCP6() //nolint:staticcheck // As above. A machine may have no IPv6.
	for _, socket := range append(sockets, six...) {
		address := net.JoinHostPort(socket.LocalAddr.String(), fmt.Sprint(socket.LocalPort))
		own := slices.Contains(open, fmt.Sprintf("socket:[%d]", socket.Inode))
		if own && socket.St == listening && "http://"+address != w.URL {
			require.True(w.t, socket.LocalAddr.IsLoopback(), address)
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// answers reports whether a call reaches a gRPC service, whatever that then says.
func answers(t *testing.T, address string, transport credentials.TransportCredentials) bool {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(transport))
	require.NoError(t, err)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return status.Code(err) != codes.Unavailable
}

// temporalKeys reads the TLS settings that the owner of the data directory has.
func (w *world) temporalKeys() *tls.Config {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(w.dataDir, "temporal", name))
		require.NoError(w.t, err)
		return string(text)
	}
	env := config.TemporalEnv{TLSCA: read("ca.pem"), TLSCert: read("cert.pem"), TLSKey: config.Secret(read("key.pem"))}
	keys, err := env.TLS()
	require.NoError(w.t, err)
	return keys
}

func (w *world) temporalAddress() string {
	pairs, err := w.TemporalEnv()
	require.NoError(w.t, err)
	i := slices.IndexFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, "TEMPORAL_ADDRESS=") })
	return strings.TrimPrefix(pairs[i], "TEMPORAL_ADDRESS=")
}

func TestEveryPortOfTheEmbeddedTemporalNeedsTheDataDirectorysKey(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the process's ports are read from /proc")
	}
	w := newWorld(t, setup{})
	former := w.temporalKeys()
	require.NoError(t, w.Stop())
	require.NoError(t, os.Remove(filepath.Join(w.dataDir, "temporal", "key.pem")))
	require.NoError(t, w.Start())

	keys := w.temporalKeys()
	ports := w.otherPorts()
	require.Contains(t, ports, w.temporalAddress())
	for _, address := range ports {
		assert.True(t, answers(t, address, credentials.NewTLS(keys)), "%s, with the key", address)
		for name, transport := range map[string]credentials.TransportCredentials{
			"no TLS":         insecure.NewCredentials(),
			"no certificate": credentials.NewTLS(&tls.Config{RootCAs: keys.RootCAs}),
			"another key": credentials.NewTLS(&tls.Config{
				RootCAs: keys.RootCAs, Certificates: former.Certificates,
			}),
		} {
			assert.False(t, answers(t, address, transport), "%s, with %s", address, name)
		}
	}
	for _, name := range []string{"", "key.pem"} {
		info, err := os.Stat(filepath.Join(w.dataDir, "temporal", name))
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, "others' rights to temporal/%s", name)
	}
}

func TestEmbeddedTemporalKeepsItsAddressUnlessThatIsTaken(t *testing.T) {
	w := newWorld(t, setup{})
	first, connected := w.temporalAddress(), w.temporalClient()
	w.crash()
	assert.Equal(t, first, w.temporalAddress())
	require.Eventually(t, func() bool {
		_, err := connected.CheckHealth(t.Context(), nil)
		return err == nil
	}, rig.Patience, 50*time.Millisecond, "a client from before the restart")

	require.NoError(t, w.Stop())
	taken, err := net.Listen("tcp", first)
	require.NoError(t, err)
	defer taken.Close()
	require.NoError(t, w.Start())
	assert.NotEqual(t, first, w.temporalAddress())
	assert.Contains(t, w.Output(), "earshot temporal env")
	w.file(critical(1))
	w.alerts(1)
}

func TestEmbeddedTemporalListsWorkflowsByAnAddedSearchAttribute(t *testing.T) {
	w := newWorld(t, setup{})
	c := w.temporalClient()
	_, err := c.OperatorService().AddSearchAttributes(t.Context(), &operatorservice.AddSearchAttributesRequest{
		Namespace: "default", SearchAttributes: map[string]enums.IndexedValueType{"Tier": enums.INDEXED_VALUE_TYPE_KEYWORD},
	})
	require.NoError(t, err)
	// Each service learns of the attribute in its own time.
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
			ID: "gold", TaskQueue: "nobody",
			TypedSearchAttributes: temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword("Tier").ValueSet("gold")),
		}, "Idle")
		require.NoError(collect, err)
		found, err := c.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "Tier = 'gold'"})
		require.NoError(collect, err)
		require.Len(collect, found.Executions, 1)
	}, rig.Patience, 100*time.Millisecond)
}
