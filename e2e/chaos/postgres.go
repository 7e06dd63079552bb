package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/prometheus/procfs"
)

func (s *site) postgresDir() string { return filepath.Join(s.dataDir(), "postgres", "cluster", "data") }

// postmaster reads the id of Postgres's first process. Its error is fs.ErrNotExist while there is none.
func (s *site) postmaster() (pid int, err error) {
	text, err := os.ReadFile(filepath.Join(s.postgresDir(), "postmaster.pid"))
	if err != nil {
		return 0, err
	}
	if _, err := fmt.Sscan(string(text), &pid); err != nil {
		return 0, fmt.Errorf("postmaster.pid is not written yet: %w", fs.ErrNotExist)
	}
	return pid, nil
}

// eachPostgresProcess acts on the postmaster before it lists the children, so that none that is born meanwhile escapes.
func (s *site) eachPostgresProcess(act func(pid int) error) error {
	unlessGone := func(pid int) error {
		if err := act(pid); !errors.Is(err, syscall.ESRCH) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	postmaster, err := s.postmaster()
	if err != nil {
		return err
	}
	failed := unlessGone(postmaster)
	processes, err := procfs.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && stat.PPID == postmaster {
			failed = errors.Join(failed, unlessGone(stat.PID))
		}
	}
	return errors.Join(failed, err)
}
