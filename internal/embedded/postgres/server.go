// Package postgres runs a private PostgreSQL cluster inside Earshot's data directory.
//
// The cluster listens only on a Unix socket, in a directory that no other user can enter.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"earshot/internal/wait"
)

const (
	pollInterval = 10 * time.Millisecond
	restartDelay = time.Second
)

var (
	// ErrInUse means that another process runs the cluster.
	ErrInUse = errors.New("another Earshot process is using this data directory")
	// ErrNotRunning means that no server answers on the cluster's socket.
	ErrNotRunning = errors.New("the embedded Postgres is not running")
)

// Server is a running cluster. If Postgres dies, it is started again until Stop is called.
type Server struct {
	cluster *cluster
	url     string
	owner   *os.File
	cancel  context.CancelFunc
	stopped chan error
}

// Start runs the cluster in dataDir, creating it if needed, and returns once it accepts connections.
// The context bounds only the start.
func Start(ctx context.Context, dataDir string) (*Server, error) {
	paths, err := newLayout(dataDir)
	if err != nil {
		return nil, err
	}
	owner, err := paths.claim()
	if err != nil {
		return nil, err
	}
	s := &Server{owner: owner, stopped: make(chan error, 1)}
	if err := s.start(ctx, paths); err != nil {
		return nil, errors.Join(fmt.Errorf("start the embedded Postgres: %w", err), release(owner))
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, paths layout) (err error) {
	if s.cluster, err = openCluster(ctx, paths); err != nil {
		return err
	}
	if s.url, err = paths.url(); err != nil {
		return err
	}
	postmaster, err := s.cluster.launch(ctx, s.url)
	if err != nil {
		return err
	}
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		s.stopped <- errors.Join(s.supervise(ctx, postmaster), release(s.owner))
		close(s.stopped)
	}()
	return nil
}

// supervise keeps a postmaster running until ctx ends, then shuts it down.
func (s *Server) supervise(ctx context.Context, postmaster *process) error {
	for {
		select {
		case <-ctx.Done():
			return postmaster.stop()
		case <-postmaster.exited:
		}
		for err := postmaster.err; ; {
			slog.Error("the embedded Postgres is down; starting it again", "error", err, "log", s.cluster.paths.log())
			if wait.For(ctx, restartDelay) != nil {
				return nil //nolint:nilerr // Stop was called, and nothing is left to stop.
			}
			if postmaster, err = s.cluster.launch(ctx, s.url); err == nil {
				break
			}
		}
	}
}

// URL is the superuser's connection string, for pgx and for Postgres's own programs.
func (s *Server) URL() string { return s.url }

// Stop shuts the cluster down cleanly, ending any open sessions. It may be called more than once.
func (s *Server) Stop() error {
	s.cancel()
	return <-s.stopped
}

// RunningURL returns the URL of the cluster that another process runs in dataDir, or ErrNotRunning.
func RunningURL(ctx context.Context, dataDir string) (string, error) {
	paths, err := newLayout(dataDir)
	if err != nil {
		return "", err
	}
	url, err := paths.url()
	if err == nil {
		err = ping(ctx, url)
	}
	if err != nil {
		return "", fmt.Errorf("%w in %s: %w", ErrNotRunning, dataDir, err)
	}
	return url, nil
}

func ping(ctx context.Context, url string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}
