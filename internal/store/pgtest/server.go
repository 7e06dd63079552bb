package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/jackc/pgx/v5"

	"earshot/internal/embedded/postgres"
)

// cleanUp waits for its input to close, then ends the cluster in $1 and deletes it.
const cleanUp = `read -r _
pidfile="$1/postgres/cluster/data/postmaster.pid"
[ -f "$pidfile" ] && kill -QUIT "$(head -n 1 "$pidfile")"
for _ in 1 2 3 4 5 6 7 8 9 10; do [ -f "$pidfile" ] && sleep 0.5; done
rm -rf "$1"`

// lifeline is the clean-up script's input. It is never read again, only kept from the garbage collector.
var lifeline io.Closer //nolint:unused // See above.

var sharedServer = sync.OnceValues(func() (*postgres.Server, error) {
	dir, err := os.MkdirTemp("/tmp", "pgtest-")
	if err != nil {
		return nil, err
	}
	if err := removeAtExit(dir); err != nil {
		return nil, fmt.Errorf("arrange the clean-up: %w", err)
	}
	ctx := context.Background()
	server, err := postgres.Start(ctx, dir)
	if err != nil {
		return nil, err
	}
	return server, disableFsync(ctx, server.URL())
})

// removeAtExit needs a second process because a test binary has no exit hook, and may panic or time out.
func removeAtExit(dir string) (err error) {
	cmd := exec.Command("sh", "-c", cleanUp, "sh", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	return cmd.Start()
}

func disableFsync(ctx context.Context, url string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, setErr := conn.Exec(ctx, "ALTER SYSTEM SET fsync = off")
	_, reloadErr := conn.Exec(ctx, "SELECT pg_reload_conf()")
	return errors.Join(setErr, reloadErr, conn.Close(ctx))
}
