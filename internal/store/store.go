// Package store is Earshot's Postgres: the pool, transactions, and the typed queries that sqlc
// generates from the queries folder.
package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"earshot/migrations"
)

const (
	defaultPoolSize = 16
	connectTimeout  = 3 * time.Second
	deadlockTries   = 4
)

// DB is a migrated database.
type DB struct {
	*Queries
	Pool   *pgxpool.Pool
	secret []byte
	// refused is the latest write of a submission, if it failed for lack of room.
	refused atomic.Pointer[refusedWrite]
}

// Setting is a statement that each of a pool's connections starts with.
type Setting string

// ParseURL reads a connection string. Its error, unlike the parser's own, cannot quote the password.
func ParseURL(url string) (*pgxpool.Config, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the database URL is not a Postgres connection string")
	}
	return cfg, nil
}

// Open connects to a database and migrates it.
func Open(ctx context.Context, url string, settings ...Setting) (*DB, error) {
	cfg, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = defaultPoolSize
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		// Compiling a query takes longer than any of Earshot's take to run.
		// A process that freezes, or whose host vanishes, must not keep its locks from the others.
		statements := "SET jit = off; SET idle_in_transaction_session_timeout = '30s'"
		for _, setting := range settings {
			statements += "; " + string(setting)
		}
		_, err := conn.Exec(ctx, statements)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	sqlDB := stdlib.OpenDBFromPool(pool)
	if err := errors.Join(migrations.Up(ctx, sqlDB), sqlDB.Close()); err != nil {
		pool.Close()
		return nil, withRemedy(err, cfg.ConnConfig.User)
	}
	db := &DB{Queries: New(pool), Pool: pool}
	db.secret, err = db.InstallationSecret(ctx)
	if err := errors.Join(err, db.NoticeRestore(ctx)); err != nil {
		pool.Close()
		return nil, fmt.Errorf("read the installation: %w", err)
	}
	return db, nil
}

// Close waits for queries under way and disconnects.
func (db *DB) Close() { db.Pool.Close() }

// InTx runs fn in a transaction, and again if Postgres chose it as the victim of a deadlock.
func (db *DB) InTx(ctx context.Context, fn func(q *Queries) error) error {
	for try := 1; ; try++ {
		err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error { return fn(New(tx)) })
		if try == deadlockTries || ErrorCode(err) != pgerrcode.DeadlockDetected {
			return err
		}
	}
}

// Conn is the pool or transaction behind the queries, for SQL that must be built by hand.
func (q *Queries) Conn() DBTX { return q.db }

// Sign hashes data with the installation's key. Each purpose gives unrelated hashes.
func (db *DB) Sign(purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, db.secret)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(data)
	return mac.Sum(nil)
}

// IsNotFound reports whether a query for one row found none.
func IsNotFound(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// ErrorCode returns the SQLSTATE of an error from Postgres, and "" for any other error.
func ErrorCode(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
