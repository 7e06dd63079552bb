// Package wrap puts give_feedback beside the tools of an MCP server that speaks over standard input and output.
package wrap

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/session"
	"earshot/internal/domain"
)

const (
	// maxLine is far above what any client takes, and only keeps a runaway server from using all memory.
	maxLine = 256 << 20
	// stopGrace is how long the server has to end after a signal, and its children to let go of its output.
	stopGrace = 3 * time.Second
)

// Options say what to run and where to report.
type Options struct {
	Command []string
	// URL is Earshot's, with no trailing slash.
	URL string
	// Token is an agent token. Without one, the calls that are reported count only as claims.
	Token  string
	Name   string
	Domain string
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

type wrapper struct {
	conversation *rewrite.Conversation
	// answering is held for reading by each answer that the wrapper is working on.
	answering sync.RWMutex

	mu     sync.Mutex
	client io.Writer
}

// Run relays messages until the server ends. The error of a server that failed is an *exec.ExitError.
func Run(ctx context.Context, options Options) error {
	cmd := exec.CommandContext(ctx, options.Command[0], options.Command[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "EARSHOT_") })
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, stopGrace
	fromServer, serverOut := io.Pipe()
	cmd.Stdout, cmd.Stderr = serverOut, options.Stderr
	toServer, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the server: %w", err)
	}

	reporter := newReporter(options)
	w := &wrapper{conversation: rewrite.New(reporter, session.Agent(nil)), client: options.Stdout}
	batches, stopBatches := context.WithCancel(ctx)
	defer stopBatches()
	go reporter.run(batches)
	// Reading standard input cannot be interrupted, so this is not waited for.
	go func() {
		defer toServer.Close()
		eachLine(options.Stdin, func(line []byte) { w.fromClient(ctx, line, toServer) })
	}()
	var relaying sync.WaitGroup
	relaying.Go(func() {
		defer fromServer.Close()
		eachLine(fromServer, func(line []byte) { w.send(w.conversation.FromServer(ctx, line, 0).Data) })
	})
	err = cmd.Wait()
	_ = serverOut.Close() // Closing a pipe cannot fail.
	relaying.Wait()
	w.finish(ctx)
	reporter.flush(ctx)
	if ctx.Err() != nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// fromClient passes on even what is not JSON: that is for the server to complain of.
func (w *wrapper) fromClient(ctx context.Context, line []byte, server io.Writer) {
	plan, err := w.conversation.FromClient(line)
	if err != nil {
		plan.Forward = line
	}
	if plan.Forward != nil {
		// If the server has ended, finish answers for it.
		_, _ = server.Write(append(plan.Forward, '\n'))
	}
	if len(plan.Own) == 0 {
		return
	}
	w.answering.RLock()
	go func() {
		defer w.answering.RUnlock()
		var answers [][]byte
		for _, own := range plan.Own {
			answers = append(answers, own(ctx))
		}
		if joined := rewrite.Join(plan.Batch, answers...); joined != nil {
			w.send(joined)
		}
	}()
}

// finish answers what the server left open, and waits for the wrapper's own answers.
func (w *wrapper) finish(ctx context.Context) {
	outcome := domain.OutcomeUnreachable
	if ctx.Err() != nil {
		outcome = domain.OutcomeHungUp
	}
	for _, answer := range w.conversation.Abandon(ctx, outcome, 0, "the server ended before it had answered").Answers {
		w.send(answer)
	}
	w.answering.Lock()
	defer w.answering.Unlock()
}

func (w *wrapper) send(message []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.client.Write(append(message, '\n')) // A client that has left also closes the input.
}

// eachLine hands over each line without its final newline.
func eachLine(stream io.Reader, handle func(line []byte)) {
	reader := bufio.NewReaderSize(stream, 64<<10)
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > maxLine:
			slog.Error("a message is too long to relay", "limit_bytes", maxLine)
			return
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil:
			handle(line[:len(line)-1])
			line = nil
		default:
			if len(line) > 0 {
				handle(line)
			}
			return
		}
	}
}
