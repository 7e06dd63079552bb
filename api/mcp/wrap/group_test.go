package wrap

import (
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWithNoShellTheServersChildrenAreStillStopped(t *testing.T) {
	t.Parallel()
	// The child holds this pipe, so it ends only when the child has.
	output, held, err := os.Pipe()
	require.NoError(t, err)
	defer output.Close()
	server := exec.Command("sh", "-c", "sleep 60 & echo ready")
	server.Stdout = held
	stop := startGroup(server, "/no/such/shell")
	require.NoError(t, server.Run())
	require.NoError(t, held.Close())

	stop()
	require.NoError(t, output.SetReadDeadline(time.Now().Add(30*time.Second)))
	_, err = io.ReadAll(output)
	require.NoError(t, err)
}
