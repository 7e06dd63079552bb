package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	superuser  = "earshot"
	port       = "5432" // Only names the socket.
	socketName = ".s.PGSQL." + port
	// maxSocketPath is the limit on macOS. Linux allows four bytes more.
	maxSocketPath = 103
)

// layout names the files under <data directory>/postgres. That directory belongs to the user who runs
// Earshot and admits nobody else, which is all that guards the socket.
type layout struct{ root string }

func newLayout(dataDir string) (layout, error) {
	root, err := filepath.Abs(filepath.Join(dataDir, "postgres"))
	if err != nil {
		return layout{}, fmt.Errorf("resolve the data directory: %w", err)
	}
	return layout{root}, nil
}

// home holds the socket and the data, and belongs to the account that runs Postgres.
func (l layout) home() string { return filepath.Join(l.root, "cluster") }
func (l layout) data() string { return filepath.Join(l.home(), "data") }
func (l layout) log() string  { return filepath.Join(l.root, "postgres.log") }

// claim creates the directories and locks them for this process until the file is released.
func (l layout) claim() (*os.File, error) {
	if err := os.MkdirAll(l.home(), 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	if err := os.Chmod(l.root, 0o700); err != nil {
		return nil, fmt.Errorf("make the data directory private: %w", err)
	}
	lock, err := tryLock(filepath.Join(l.root, "earshot.lock"))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%s: %w: stop it, or choose another EARSHOT_DATA_DIR, or share one database through EARSHOT_DATABASE_URL",
			filepath.Dir(l.root), ErrInUse)
	}
	return lock, err
}

// release ends a claim. Closing alone would leave the lock with any child that is between its fork and its exec.
func release(claim *os.File) error {
	return errors.Join(syscall.Flock(int(claim.Fd()), syscall.LOCK_UN), claim.Close())
}

func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the lock: %w", err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), file.Close())
	}
	return file, nil
}

// major returns the major version that wrote the cluster, or "" if there is no cluster yet.
func (l layout) major() (string, error) {
	if _, err := os.Stat(l.data()); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	text, err := os.ReadFile(filepath.Join(l.data(), "PG_VERSION"))
	if err != nil {
		return "", fmt.Errorf("read the cluster's version: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (l layout) url() (_ string, err error) {
	host := l.home()
	// Clients cannot use a long path, and to them a comma separates hosts.
	if len(filepath.Join(host, socketName)) > maxSocketPath || strings.Contains(host, ",") {
		if host, err = shortPath(host); err != nil {
			return "", fmt.Errorf("make a short path to the socket: %w", err)
		}
	}
	// libpq reads "+" as itself.
	host = strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(host))
	return fmt.Sprintf("postgres://%s@/postgres?host=%s&port=%s&sslmode=disable", superuser, host, port), nil
}
