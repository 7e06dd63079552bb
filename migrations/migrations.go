// Package migrations holds Earshot's database schema and brings a database up to it.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// FS holds the migrations.
//
//go:embed *.sql
var FS embed.FS

// Up applies what the database lacks. Processes that start together take turns, and a database
// that a later Earshot has migrated is refused.
func Up(ctx context.Context, db *sql.DB) error {
	const retrySeconds, tries = 1, 600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(retrySeconds, tries))
	if err != nil {
		return fmt.Errorf("prepare the migration lock: %w", err)
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, FS,
		goose.WithSessionLocker(locker), goose.WithTableName("earshot_migrations"))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d, and this Earshot knows only up to %d: "+
			"run the newer Earshot, or restore a backup made by this one", current, known)
	}
	return nil
}
