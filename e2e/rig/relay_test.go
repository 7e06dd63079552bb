package rig

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASilentRelayHoldsBackDataAndClosesUntilItHeals(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	relay, err := NewRelay(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	client, err := net.Dial("tcp", relay.Address)
	require.NoError(t, err)
	server, err := listener.Accept()
	require.NoError(t, err)
	defer server.Close()

	heal := relay.Silence()
	_, err = io.WriteString(client, "late")
	require.NoError(t, err)
	require.NoError(t, client.Close())
	require.NoError(t, server.SetReadDeadline(time.Now().Add(200*time.Millisecond)))
	_, err = server.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	heal()
	require.NoError(t, server.SetReadDeadline(time.Now().Add(Patience)))
	got, err := io.ReadAll(server)
	require.NoError(t, err)
	require.Equal(t, "late", string(got))
}
