package temporal

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestServersThatStartTogetherNeverShareAPort(t *testing.T) {
	var all []*net.TCPAddr
	for range 150 {
		chosen, err := chooseAddresses("")
		require.NoError(t, err)
		for _, address := range chosen {
			all = append(all, address)
		}
	}
	for _, address := range all {
		listener, err := net.ListenTCP("tcp", address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
	}
}

func TestFrontendAddressMustBeFreeAndOnLoopback(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	_, err = chooseAddresses(taken.Addr().String())
	require.ErrorContains(t, err, "already in use")
	_, err = chooseAddresses("0.0.0.0:0")
	require.ErrorContains(t, err, "not on loopback")
}
