package wrap_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/wrap"
)

// asWrapper makes the test binary a wrapper around a script, which a test can signal and kill.
const asWrapper = "as-wrapper"

func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != asWrapper {
		m.Run()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := wrap.Run(ctx, wrap.Options{
		URL: os.Args[2], Command: []string{"sh", "-c", os.Args[3]}, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func wrapper(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	return exec.CommandContext(t.Context(), self, asWrapper, mcptest.Serve(t, http.NotFoundHandler()).URL, script)
}

func TestNoProcessOfTheServerIsLeft(t *testing.T) {
	t.Parallel()
	const stubborn = `trap "" TERM; sleep 60 & echo ready >&2; wait`
	closeInput := func(_ *os.Process, input io.Closer) error { return input.Close() }
	for name, c := range map[string]struct {
		script string
		leave  func(*os.Process, io.Closer) error
	}{
		"it outlives its input": {stubborn, closeInput},
		"it leaves a child":     {`sleep 60 >/dev/null & echo ready >&2; cat`, closeInput},
		"the wrapper is ended":  {stubborn, func(p *os.Process, _ io.Closer) error { return p.Signal(syscall.SIGTERM) }},
		"the wrapper is killed": {stubborn, func(p *os.Process, _ io.Closer) error { return p.Kill() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Every process of the server holds this pipe, so it ends only when the last of them has.
			stderr, held, err := os.Pipe()
			require.NoError(t, err)
			defer stderr.Close()
			cmd := wrapper(t, c.script)
			cmd.Stderr = held
			input, err := cmd.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			require.NoError(t, held.Close())
			require.NoError(t, stderr.SetReadDeadline(time.Now().Add(30*time.Second)))
			said := bufio.NewReader(stderr)
			_, err = said.ReadString('\n')
			require.NoError(t, err)
			require.NoError(t, c.leave(cmd.Process, input))
			_, err = io.ReadAll(said)
			require.NoError(t, err, "a process is left")
			assert.Equal(t, name == "the wrapper is killed", cmd.Wait() != nil)
		})
	}
}

func TestARequestFromAPipeIsAnsweredBeforeTheServerIsStopped(t *testing.T) {
	t.Parallel()
	const answer = `{"jsonrpc":"2.0","id":1,"result":{}}`
	cmd := wrapper(t, `read _; sleep 3; echo '`+answer+`'`)
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
	output, err := cmd.Output()
	require.NoError(t, err)
	assert.Equal(t, answer+"\n", string(output))
}
