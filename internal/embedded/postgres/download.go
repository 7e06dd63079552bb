package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// pinnedVersion is fetched when no Postgres is installed. The library holds its checksum.
const pinnedVersion = embeddedpostgres.V17

func pinnedMajor() string {
	major, _, _ := strings.Cut(string(pinnedVersion), ".")
	return major
}

// download fetches the pinned build into a cache, once.
type download struct {
	provider embeddedpostgres.DownloadProvider
	// shared is set when another account will run the programs, and so cannot use root's own cache.
	shared bool
}

func newDownload(shared bool) download {
	d := download{shared: shared}
	if shared {
		d.provider.CacheDir = "/var/cache/earshot-postgres"
	}
	return d
}

// fetch returns the build's bin directory, once it has seen that the account can run what is there.
func (d download) fetch(ctx context.Context, account *syscall.Credential) (string, error) {
	slog.Info("using a pinned Postgres build, which is downloaded on first use", "version", pinnedVersion)
	build, err := d.provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: pinnedVersion, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", fmt.Errorf("fetching Postgres %s failed: %w", pinnedVersion, err)
	}
	if d.shared {
		err = makeReadable(d.provider.CacheDir)
	}
	// The lease only guards against pruning, which Earshot never does.
	if err := errors.Join(err, build.Release()); err != nil {
		return "", err
	}
	dir := filepath.Join(build.Dir, "bin")
	for _, program := range []string{"postgres", "initdb"} {
		if _, err := runVersion(filepath.Join(dir, program), account); err != nil {
			return "", fmt.Errorf("the downloaded build cannot run here. On Linux it needs glibc 2.36 or later, "+
				"and a cache folder from which programs may run (%w)", err)
		}
	}
	return dir, nil
}

// makeReadable lets every user read and run what the owner can.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode().Perm() & 0o500
		return os.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
	})
}
