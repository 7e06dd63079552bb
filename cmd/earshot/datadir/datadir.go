// Package datadir keeps the small files by which a server and the command line on its machine find each other.
package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"earshot/cmd/earshot/atomicfile"
)

// The files of a data directory.
const (
	AdminTokenFile = "admin-token"
	URLFile        = "url"
)

// Read returns the text of one of the files.
func Read(dir, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(data)), err
}

// AdminToken returns the generated admin token, making it on first use.
func AdminToken(dir string) (string, error) {
	// Linking fails if the file exists, so processes that start together agree on one token.
	if err := write(dir, AdminTokenFile, "earshot_admin_"+strings.ToLower(rand.Text()), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("keep the admin token in EARSHOT_DATA_DIR: %w", err)
	}
	token, err := Read(dir, AdminTokenFile)
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty: delete it to have a new token made", filepath.Join(dir, AdminTokenFile))
	}
	return token, err
}

// SetURL records where the server answers.
func SetURL(dir, url string) error { return write(dir, URLFile, url, os.Rename) }

func write(dir, name, text string, publish func(from, to string) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, name), publish, func(file *os.File) error {
		_, err := file.WriteString(text + "\n")
		return err
	})
}
