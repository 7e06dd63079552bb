package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const oldestMajor = 15

// installPatterns are where Debian, Red Hat, Alpine, Homebrew and Postgres.app keep each major version.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/opt/homebrew/opt/libpq*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/usr/local/opt/libpq*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// finder chooses among the installations that the account can run.
type finder struct {
	account    *syscall.Credential
	candidates []string
	download   download
}

func newFinder(account *syscall.Credential) finder {
	return finder{account: account, candidates: installedDirs(), download: newDownload(account != nil)}
}

// installedDirs lists likely directories, the user's own choice first, then the newest versions.
func installedDirs() []string {
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	if out, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

func (f finder) find(ctx context.Context, paths layout) (string, error) {
	want, err := paths.major()
	if err != nil {
		return "", err
	}
	installed := false
	for _, dir := range f.candidates {
		major := f.majorOf(dir)
		if major < oldestMajor {
			continue
		}
		if want == "" || want == strconv.Itoa(major) {
			return dir, nil
		}
		installed = true
	}
	if want != "" && want != pinnedMajor() {
		return "", wrongMajor(paths, want)
	}
	// With another version installed, use the pinned build only if it was downloaded before.
	f.download.provider.Offline = installed
	dir, err := f.download.fetch(ctx, f.account)
	switch {
	case err == nil:
		return dir, nil
	case want != "":
		return "", errors.Join(wrongMajor(paths, want), err)
	default:
		return "", fmt.Errorf("install Postgres %d or later (apt install postgresql, brew install postgresql) "+
			"or set EARSHOT_DATABASE_URL: none was found, and %w", oldestMajor, err)
	}
}

// majorOf returns the major version of the server in dir, or 0 if there is none that runs.
func (f finder) majorOf(dir string) int {
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return 0
	}
	major, _ := runVersion(filepath.Join(dir, "postgres"), f.account)
	return major
}

// runVersion returns a program's major version, or 0 and why it does not run.
func runVersion(program string, account *syscall.Credential) (int, error) {
	out, err := command(program, account, "--version").CombinedOutput()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return 0, fmt.Errorf("%s --version: %w: %s", program, cmp.Or(err, errors.New("no version")), bytes.TrimSpace(out))
	}
	return strconv.Atoi(string(match[1]))
}

func wrongMajor(paths layout, major string) error {
	return fmt.Errorf(`the data in %[1]s was written by Postgres %[2]s, which is not installed. The data is untouched.
To carry on, install that version (apt install postgresql-%[2]s, brew install postgresql@%[2]s) and start Earshot again.
To move to a newer version, install Postgres %[2]s as above, stop Earshot, and then:
  1. earshot backup earshot.dump
  2. mv '%[1]s' '%[1]s-%[2]s'
  3. uninstall Postgres %[2]s, or put the newer version's bin directory first on PATH
  4. earshot restore earshot.dump`, paths.root, major)
}
