package temporal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"earshot/internal/wait"
)

// ErrAlreadyRunning means that another process runs the embedded Temporal on the same database.
var ErrAlreadyRunning = errors.New("another process already runs it on this database: " +
	"to run several workers, set EARSHOT_TEMPORAL_ADDRESS to a Temporal cluster")

// takeLock waits a little, because the session of a process that was just killed takes a moment to end.
// The other settings keep the session while its host lives, and end it soon after its host vanishes.
const takeLock = `
SET idle_session_timeout = 0; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
SET LOCAL lock_timeout = '3s';
SELECT pg_advisory_lock(hashtextextended('earshot embedded temporal', 0))`

// acquireLock returns a session that holds the right to run the server.
func acquireLock(ctx context.Context, database *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, database)
	if err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	if _, err = conn.Exec(ctx, takeLock); err == nil {
		return conn, nil
	}
	_ = conn.Close(ctx)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.LockNotAvailable {
		return nil, ErrAlreadyRunning
	}
	return nil, fmt.Errorf("lock the database: %w", err)
}

// holdLock keeps the lock until release is called, taking it again if Postgres restarts. Should another
// server get in between, Temporal's shard fencing keeps the data safe, and the log says so.
func holdLock(conn *pgx.Conn, log *slog.Logger) (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	released := make(chan struct{})
	go func() {
		defer close(released)
		for conn != nil {
			// Nothing is listened for, so this returns only when the session or the context ends.
			_, _ = conn.WaitForNotification(ctx)
			_ = conn.Close(context.Background())
			conn = reacquireLock(ctx, conn.Config(), log)
		}
	}()
	return func() {
		cancel()
		<-released
	}
}

// reacquireLock returns nil when ctx ends.
func reacquireLock(ctx context.Context, database *pgx.ConnConfig, log *slog.Logger) *pgx.Conn {
	for {
		if wait.For(ctx, time.Second) != nil {
			return nil
		}
		conn, err := acquireLock(ctx, database)
		if err == nil {
			return conn
		}
		if errors.Is(err, ErrAlreadyRunning) {
			log.Error("two processes run the embedded Temporal; stop one", "error", err)
		}
	}
}
