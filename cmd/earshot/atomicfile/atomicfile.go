// Package atomicfile makes files that appear whole or not at all, and that only their owner can read.
package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Write has fill write a temporary file, and then gives that the path: by os.Rename, which replaces a file that is
// there, or by os.Link, which does not.
func Write(path string, publish func(from, to string) error, fill func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("create %s: %w", path, err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return publish(file.Name(), path)
}
