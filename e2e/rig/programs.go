package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Slow leaves a test to `make test ALL=1`, which CI runs. Kind says why: "fault", "load", "browser" or "build".
func Slow(t testing.TB, kind string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("a %s test: run make test ALL=1", kind)
	}
}

// Tool returns the path of a program that `make tools` installs, and skips the test without it. These are kept
// off PATH, where Earshot would take their Postgres for its own.
func Tool(t testing.TB, name string) string {
	t.Helper()
	home, _ := os.UserHomeDir() // Without one, the program is not found.
	path, err := exec.LookPath(filepath.Join(home, ".cache", "earshot", "tools", "bin", name))
	if err != nil {
		t.Skipf("%s from conda-forge is not installed: run make tools", name)
	}
	return path
}

// SystemProgram returns the path of a program from the system's packages, and skips the test without it.
func SystemProgram(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed", name)
	return ""
}
