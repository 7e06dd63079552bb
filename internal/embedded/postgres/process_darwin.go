package postgres

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// characterLocale lets Postgres fold case and find words outside ASCII.
const characterLocale = "en_US.UTF-8"

// processAttributes keeps a terminal's Ctrl-C from reaching Postgres before Earshot has finished with it.
// If Earshot is killed, Postgres runs on until the next start replaces it.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Setpgid: true}
}

// shortPath links to a directory from the user's home, where no cleaner of temporary files goes.
func shortPath(dir string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(dir))
	link := filepath.Join(home, ".earshot-sockets", hex.EncodeToString(sum[:8]))
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return "", err
	}
	if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return link, nil
}
