// Package backup saves and restores Earshot's data with Postgres's own programs. Temporal's schemas
// are left out, since every workflow can start again from Earshot's tables.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/cmd/earshot/atomicfile"
	"earshot/internal/embedded/postgres"
	"earshot/internal/store"
)

// Database is the database at a URL.
type Database struct {
	URL string
}

// state is what a database holds.
type state struct {
	// schema is where Earshot's tables belong, and used is whether they are there.
	schema string
	used   bool
	major  int
}

// Save writes a consistent backup to a new file that only its owner can read. Earshot may be running.
func (d Database) Save(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: give a new name", path)
	}
	found, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if !found.used {
		return errors.New("found no Earshot data to back up: check EARSHOT_DATA_DIR and EARSHOT_DATABASE_URL")
	}
	programs, err := postgres.Clients(ctx, found.major)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, os.Rename, func(file *os.File) error {
		return d.run(ctx, nil, filepath.Join(programs[0], "pg_dump"), "--format=custom", "--schema="+found.schema, "--file="+file.Name())
	})
}

// Restore fills a database that Earshot has never used from a backup, wholly or not at all.
func (d Database) Restore(ctx context.Context, path string) error {
	found, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if found.used {
		return errors.New("this database holds Earshot's tables already, and a restore overwrites nothing: " +
			"set EARSHOT_DATA_DIR to a new directory, or EARSHOT_DATABASE_URL to an empty database")
	}
	programs, err := postgres.Clients(ctx, found.major)
	if err != nil {
		return err
	}
	reader, err := readerOf(ctx, path, programs)
	if err != nil {
		return err
	}
	if err := d.load(ctx, reader, path, found.schema); err != nil {
		return err
	}
	if after, err := d.inspect(ctx); err != nil || !after.used {
		return errors.Join(err, fmt.Errorf("%s holds no Earshot tables in the schema %s", path, found.schema))
	}
	return nil
}

func (d Database) inspect(ctx context.Context) (found state, err error) {
	cfg, err := store.ParseURL(d.URL)
	if err != nil {
		return found, err
	}
	conn, err := pgx.ConnectConfig(ctx, cfg.ConnConfig)
	if err != nil {
		return found, fmt.Errorf("connect to the database: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	err = conn.QueryRow(ctx, `SELECT current_schema(), to_regclass('earshot_migrations') IS NOT NULL,
		current_setting('server_version_num')::integer / 10000`).Scan(&found.schema, &found.used, &found.major)
	return found, err
}

// run passes the password in the environment, since other users can read a process's arguments.
func (d Database) run(ctx context.Context, input io.Reader, program string, args ...string) error {
	address, err := url.Parse(d.URL)
	if err != nil || address.Scheme == "" {
		return errors.New("backups need EARSHOT_DATABASE_URL in the form postgres://USER:PASSWORD@HOST/NAME")
	}
	query, env := address.Query(), os.Environ()
	password, _ := address.User.Password()
	// As in pgx and libpq, the query's password overrides the other.
	password = cmp.Or(query.Get("password"), password)
	if password != "" {
		env = append(env, "PGPASSWORD="+password)
	}
	if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	for name := range query {
		// The pool_ settings are pgx's own, and libpq refuses them.
		if name == "password" || strings.HasPrefix(name, "pool_") {
			query.Del(name)
		}
	}
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	cmd := exec.CommandContext(ctx, program, append([]string{"--no-password", "--dbname=" + address.String()}, args...)...)
	cmd.Env, cmd.Stdin = env, input
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(program), err, strings.TrimSpace(string(out)))
	}
	return nil
}
