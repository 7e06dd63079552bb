package backup

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// preambleBytes covers the settings with which a script starts.
const preambleBytes = 4096

// timeoutSetting is written by Postgres 17 and later, and older servers refuse it.
var timeoutSetting = regexp.MustCompile(`(?m)^SET transaction_timeout = 0;$`)

// readerOf returns the first directory whose pg_restore can read the file, which a newer pg_dump may have written.
func readerOf(ctx context.Context, path string, dirs []string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	var said bytes.Buffer
	for _, dir := range dirs {
		said.Reset()
		list := exec.CommandContext(ctx, filepath.Join(dir, "pg_restore"), "--list", "--", path)
		list.Stderr = &said
		if list.Run() == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not a backup, or needs the client programs of the newer Postgres that wrote it: %s",
		path, bytes.TrimSpace(said.Bytes()))
}

// load passes the backup to psql as a script, since pg_restore itself can fail on a server older than it is.
// The script's last line commits, so one that is cut short changes nothing.
func (d Database) load(ctx context.Context, dir, path, schema string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var said bytes.Buffer
	unpack := exec.CommandContext(ctx, filepath.Join(dir, "pg_restore"),
		"--file=-", "--single-transaction", "--no-owner", "--no-privileges", "--schema="+schema, "--", path)
	unpack.Stderr = &said
	script, err := unpack.StdoutPipe()
	if err != nil {
		return err
	}
	if err := unpack.Start(); err != nil {
		return err
	}
	preamble, err := io.ReadAll(io.LimitReader(script, preambleBytes))
	if err == nil {
		input := io.MultiReader(bytes.NewReader(timeoutSetting.ReplaceAll(preamble, nil)), script)
		err = d.run(ctx, input, filepath.Join(dir, "psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--output="+os.DevNull)
	}
	if err != nil {
		cancel()
	}
	if failed := unpack.Wait(); failed != nil && (err == nil || said.Len() > 0) {
		return fmt.Errorf("pg_restore: %w: %s", failed, bytes.TrimSpace(said.Bytes()))
	}
	return err
}
