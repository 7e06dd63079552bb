package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"earshot/internal/wait"
)

// evictOrphans ends what an earlier run left behind, and returns the lock for the next program to inherit.
//
// Every Postgres process holds that lock, so it is free exactly when all of them are gone. Postgres's own
// test, whether the recorded process id exists, is fooled by a zombie and by an id reused after a reboot.
func (c *cluster) evictOrphans(ctx context.Context) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	for asked := false; ; {
		lock, err := tryLock(filepath.Join(c.paths.root, "postgres.lock"))
		if err == nil {
			if err := c.removeStaleFiles(); err != nil {
				return nil, errors.Join(err, lock.Close())
			}
			return lock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
		if pid, _ := c.recordedPostmaster(); pid > 0 && !asked {
			asked = true
			_ = syscall.Kill(pid, syscall.SIGINT) // It may be gone already, with only its children left.
		}
		if err := wait.For(ctx, pollInterval); err != nil {
			return nil, fmt.Errorf("wait for the Postgres processes of an earlier run to end: %w", err)
		}
	}
}

func (c *cluster) pidFile() string { return filepath.Join(c.paths.data(), "postmaster.pid") }

// recordedPostmaster reads the pid file. byHand is true if Earshot did not start that server.
func (c *cluster) recordedPostmaster() (pid int, byHand bool) {
	const socketLine = 4
	text, _ := os.ReadFile(c.pidFile()) // No file, no postmaster.
	lines := strings.Split(string(text), "\n")
	pid, _ = strconv.Atoi(lines[0])
	return pid, len(lines) > socketLine && lines[socketLine] != "" && lines[socketLine] != socketDirectory
}

// removeStaleFiles leaves the files of a server that was started by hand for Postgres to judge.
func (c *cluster) removeStaleFiles() error {
	if _, byHand := c.recordedPostmaster(); byHand {
		return nil
	}
	for _, path := range []string{c.pidFile(), filepath.Join(c.paths.home(), socketName+".lock")} {
		if err := os.RemoveAll(path); err != nil {
			return fmt.Errorf("remove a stale lock file: %w", err)
		}
	}
	return nil
}
