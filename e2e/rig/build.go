// Package rig runs the built binary and talks to it, for the end-to-end tests, benchmarks and fault tests.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Binaries are the built programs.
type Binaries struct {
	Earshot   string
	Temporald string
}

// Root returns the top of the module.
func Root() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Build builds both programs into bin/rig, where Go relinks them only when their sources change.
func Build() (Binaries, error) {
	root, err := Root()
	if err != nil {
		return Binaries{}, err
	}
	dir := filepath.Join(root, "bin", "rig")
	turn, err := os.Open(root)
	if err != nil {
		return Binaries{}, fmt.Errorf("open the module: %w", err)
	}
	defer func() { _ = turn.Close() }()
	// Callers take turns, or the slower of two would rewrite a program that the faster is already starting.
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return Binaries{}, fmt.Errorf("wait for another build: %w", err)
	}
	build := exec.Command("go", "build", "-ldflags", "-w", "-o", dir+string(filepath.Separator), "./cmd/earshot", "./e2e/temporald")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return Binaries{}, fmt.Errorf("build: %w\n%s", err, out)
	}
	return Binaries{Earshot: filepath.Join(dir, "earshot"), Temporald: filepath.Join(dir, "temporald")}, nil
}
