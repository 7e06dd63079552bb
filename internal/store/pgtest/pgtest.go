// Package pgtest gives each test its own database on a real Postgres.
//
// The first call starts a cluster for the test binary, which disappears when the binary ends, however it ends.
// That cluster runs with fsync off, so benchmarks must start their own with the postgres package.
package pgtest

import (
	"context"
	"database/sql"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib" // pgtestdb connects through database/sql.
	"github.com/peterldowns/pgtestdb"
	"github.com/stretchr/testify/require"

	"earshot/internal/store"
	"earshot/migrations"
)

// New returns a pool on a fresh, migrated database. Both go when the test ends.
func New(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), URL(t)+"&pool_max_conns=10")
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// Store is New, opened as Earshot opens it.
func Store(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), URL(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// URL returns the URL of a fresh, migrated database.
func URL(t testing.TB) string {
	t.Helper()
	return URLAfter(t, "nothing", func(string) error { return nil })
}

// URLAfter is URL with a further step, which runs once for each name. Each test gets a copy of the result.
func URLAfter(t testing.TB, name string, step func(url string) error) string {
	t.Helper()
	return create(t, migrator{name, step})
}

// EmptyURL returns the URL of a fresh database with no tables.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return create(t, pgtestdb.NoopMigrator{})
}

// create makes a database whose owner is no superuser, as on a managed Postgres.
func create(t testing.TB, m pgtestdb.Migrator) string {
	t.Helper()
	server, err := sharedServer()
	require.NoError(t, err)
	address, err := url.Parse(server.URL())
	require.NoError(t, err)

	return urlOf(*pgtestdb.Custom(t, pgtestdb.Config{
		DriverName:                "pgx",
		User:                      address.User.Username(),
		Database:                  address.Path[1:],
		Options:                   address.RawQuery,
		ForceTerminateConnections: true,
	}, m))
}

func urlOf(database pgtestdb.Config) string {
	address := url.URL{Scheme: "postgres", User: url.User(database.User), Path: "/" + database.Database, RawQuery: database.Options}
	return address.String()
}

type migrator struct {
	name string
	step func(url string) error
}

// Hash can leave the migrations out, since no cluster outlives its test binary.
func (m migrator) Hash() (string, error) { return m.name, nil }

func (m migrator) Migrate(ctx context.Context, db *sql.DB, template pgtestdb.Config) error {
	if err := migrations.Up(ctx, db); err != nil {
		return err
	}
	return m.step(urlOf(template))
}
