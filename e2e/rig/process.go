package rig

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"earshot/internal/dedupe/embedding"
)

// Patience is how long anything is waited for. It is generous because it only decides how soon a failure shows.
const Patience = 90 * time.Second

// Process is a program that can be stopped, killed and started again with the same settings.
type Process struct {
	Path string
	Args []string
	// Env is added to an environment that has no EARSHOT_ or TEMPORAL_ variables. Of two values for a name, the later wins.
	Env []string
	// Ready says whether it has started.
	Ready func() bool

	cmd    *exec.Cmd
	exited chan struct{}
	exit   error
	mu     sync.Mutex
	output bytes.Buffer
	// earlier is how much of the output came before the latest start.
	earlier int
}

// Command returns the program with its environment, to be run once.
func Command(path string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "EARSHOT_") || strings.HasPrefix(v, "TEMPORAL_")
	})
	// The local model is the one that `make model` fetched, and nothing reaches its hub.
	cmd.Env = slices.Concat(inherited, []string{"EARSHOT_MODEL_DIR=" + embedding.CacheDir(), "HF_HUB_OFFLINE=1"}, env)
	return cmd
}

// Start runs the program and waits until it is ready.
func (p *Process) Start() error {
	cmd, exited := Command(p.Path, p.Env, p.Args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, 10*time.Second
	p.mu.Lock()
	p.earlier = p.output.Len()
	p.mu.Unlock()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.Path, err)
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		p.exit = cmd.Wait()
		close(exited)
	}()
	deadline := time.After(Patience)
	for !p.Ready() {
		select {
		case <-exited:
			return fmt.Errorf("%s ended before it was ready: %w\n%s", p.Path, p.exit, p.Output())
		case <-deadline:
			p.Kill()
			return fmt.Errorf("%s did not become ready\n%s", p.Path, p.Output())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Running reports whether the program has been started and has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Stop asks the program to end, and returns an error unless it does so cleanly.
func (p *Process) Stop() error {
	if !p.Running() {
		return nil
	}
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
		return p.exit
	case <-time.After(Patience):
		p.Kill()
		return errors.New("it ignored SIGTERM")
	}
}

// Kill is kill -9.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// PID is the process id of the latest start.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Write collects the program's output.
func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output is everything that the program has printed, over all its starts.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// hasPrinted looks only at the output of the latest start.
func (p *Process) hasPrinted(text string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Contains(p.output.Bytes()[p.earlier:], []byte(text))
}

// Server is one `earshot serve`.
type Server struct {
	Process
	Client
}

// NewServer returns a server that has not been started, on a port of its own.
func NewServer(bin Binaries, role string, env ...string) *Server {
	address := FreeAddress()
	s := &Server{Client: Client{URL: "http://" + address, Token: AdminToken}}
	s.Path, s.Args = bin.Earshot, []string{"serve", "--role", role}
	s.Env = append([]string{"EARSHOT_LISTEN=" + address, "EARSHOT_ADMIN_TOKEN=" + AdminToken}, env...)
	s.Ready = func() bool {
		reply, err := s.Do(http.MethodGet, "/readyz", nil)
		return err == nil && reply.Status == http.StatusOK
	}
	return s
}

// Temporal is a Temporal server in a process of its own.
type Temporal struct {
	Process
	Address string
}

// NewTemporal returns a Temporal that has not been started, stored in the given database.
func NewTemporal(bin Binaries, databaseURL string) *Temporal {
	t := &Temporal{Address: FreeAddress()}
	t.Path = bin.Temporald
	t.Use(databaseURL)
	t.Ready = func() bool { return t.hasPrinted(t.Address + "\n") }
	return t
}

// Use sets the database of the next start. An empty database makes an empty Temporal.
func (t *Temporal) Use(databaseURL string) {
	t.Args = []string{"--database-url", databaseURL, "--address", t.Address}
}
