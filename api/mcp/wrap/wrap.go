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
	"time"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/session"
	"earshot/internal/domain"
)

const (
	// maxLine is far above what any client takes, and only keeps a runaway server from using all memory.
	maxLine = 256 << 20
	// outputGrace is how long the children of a server that has ended may keep its output open.
	outputGrace = 3 * time.Second
	// exitGrace is how long a server has to end by itself once its input has ended.
	exitGrace = 2 * time.Second
	// answerGrace is how long it has before that to answer what it was asked, as when requests come from a pipe.
	answerGrace = 10 * time.Second
	pollEvery   = 20 * time.Millisecond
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

// Run relays messages until the server ends, or the client has left. Whatever is left of the server's processes
// is then stopped. The error of a server that failed is an *exec.ExitError.
func Run(ctx context.Context, options Options) error {
	wanted, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(wanted, options.Command[0], options.Command[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "EARSHOT_") })
	// A signal to the group also reaches the real server behind npx, uvx or sh -c.
	stopServer := startGroup(cmd, "/bin/sh")
	defer stopServer()
	cmd.Cancel = func() error {
		stopServer()
		return nil
	}
	cmd.WaitDelay = outputGrace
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
		eachLine(options.Stdin, func(line []byte) { w.fromClient(ctx, line, toServer) })
		_ = toServer.Close() // It is closed already if the server has ended.
		for deadline := time.Now().Add(answerGrace); w.conversation.Waiting() && time.Now().Before(deadline); {
			time.Sleep(pollEvery)
		}
		time.AfterFunc(exitGrace, stop)
	}()
	var relaying sync.WaitGroup
	relaying.Go(func() {
		defer fromServer.Close()
		eachLine(fromServer, func(line []byte) { w.send(w.conversation.FromServer(ctx, line, 0).Data) })
	})
	err = cmd.Wait()
	stopped := wanted.Err() != nil
	_ = serverOut.Close() // Closing a pipe cannot fail.
	relaying.Wait()
	w.finish(ctx, stopped)
	stopServer()
	reporter.flush(ctx)
	if stopped || errors.Is(err, exec.ErrWaitDelay) {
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
func (w *wrapper) finish(ctx context.Context, stopped bool) {
	outcome := domain.OutcomeUnreachable
	if stopped {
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
