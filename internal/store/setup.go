package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
)

// ErrNoSessions means that a connection's state does not last, as behind a pooler in transaction mode.
var ErrNoSessions = errors.New("notifications do not arrive, as behind a pooler in transaction mode")

// withRemedy says what to do about the errors that a database's set-up causes.
func withRemedy(err error, user string) error {
	switch ErrorCode(err) {
	case pgerrcode.InsufficientPrivilege, pgerrcode.InvalidSchemaName:
		return fmt.Errorf("%w. Rights on a database do not cover its schemas. Make the user the database's owner, "+
			"or as the owner run in it: GRANT USAGE, CREATE ON SCHEMA public TO %s", err, pgx.Identifier{user}.Sanitize())
	case pgerrcode.DuplicatePreparedStatement, pgerrcode.InvalidSQLStatementName:
		return fmt.Errorf("%w. Connect directly, or through a pooler in session mode", err)
	}
	return err
}

// CheckSessions listens on one connection for what another sends. The context must have a deadline.
func (db *DB) CheckSessions(ctx context.Context) error {
	listener, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close(ctx) }()
	channel := "earshot_check_" + rand.Text()
	if _, err := listener.Exec(ctx, "LISTEN "+pgx.Identifier{channel}.Sanitize()); err != nil {
		return err
	}
	if _, err := db.Pool.Exec(ctx, "NOTIFY "+pgx.Identifier{channel}.Sanitize()); err != nil {
		return err
	}
	if _, err := listener.WaitForNotification(ctx); err != nil {
		return ErrNoSessions
	}
	return nil
}

// ConnectionLimit is the lowest of the server's, the database's and the user's limits.
func (db *DB) ConnectionLimit(ctx context.Context) (limit int, err error) {
	err = db.Pool.QueryRow(ctx, `SELECT least(
		current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer,
		(SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database()),
		(SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = current_user))`).Scan(&limit)
	return limit, err
}
