package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/schema"
	"golang.org/x/mod/semver"
)

// store is one of Temporal's two databases, kept as a schema of Earshot's.
type store struct {
	schema string
	files  string
	plugin string
	// connections is the pool size of each Temporal service.
	connections int
}

var (
	mainStore = store{
		schema: "temporal", files: "postgresql/v12/temporal/versioned", plugin: compressingPluginName, connections: 8,
	}
	visibilityStore = store{
		schema: "temporal_visibility", files: "postgresql/v12/visibility/versioned", plugin: postgresql.PluginNamePGX, connections: 3,
	}
)

// MostConnections is how many connections to Postgres a server can have open, with the one that holds its lock.
func MostConnections() int {
	const services = 4
	return 1 + services*(mainStore.connections+visibilityStore.connections)
}

// prepareSchema includes the table in which Temporal looks for the schema's version.
const prepareSchema = `
CREATE SCHEMA IF NOT EXISTS %[1]s;
SET LOCAL search_path = %[1]s;
CREATE TABLE IF NOT EXISTS schema_version (
	version_partition int, db_name text, curr_version text, min_compatible_version text,
	PRIMARY KEY (version_partition, db_name));
INSERT INTO schema_version VALUES (0, '%[1]s', '0.0', '0.0') ON CONFLICT DO NOTHING`

// narrowIndexes rebuilds the indexes that would otherwise take most of a workflow's disk. Temporal's own put the
// namespace, the run and the order of a list in every key, which suits a server that many share. Here a key is only what
// is looked for, and a search attribute's index gets only the workflows that set it. Those for rare filters, such as a
// history's length, get none, and such a filter reads one day's workflows. The names stay, for later versions of
// Temporal to find.
const narrowIndexes = `
DO $$
DECLARE i record;
BEGIN
	FOR i IN
		SELECT c.relname AS name, m.amname AS method, pg_get_indexdef(c.oid, 2, true) AS key, a.attgenerated <> '' AS attribute
		FROM pg_index x JOIN pg_class c ON c.oid = x.indexrelid JOIN pg_am m ON m.oid = c.relam
			LEFT JOIN pg_attribute a ON a.attrelid = x.indrelid AND a.attnum = x.indkey[1]
		WHERE x.indrelid = 'temporal_visibility.executions_visibility'::regclass AND NOT x.indisunique
			AND x.indnatts > 1 AND pg_get_indexdef(c.oid, 1, true) = 'namespace_id'
	LOOP
		EXECUTE format('DROP INDEX temporal_visibility.%1$I; CREATE INDEX %1$I ON temporal_visibility.executions_visibility USING %2$I %3$s',
			i.name, i.method, CASE
				WHEN i.name = 'default_idx' THEN format('(%s, start_time)', i.key)
				WHEN i.name = 'by_workflow_id' THEN format('(%s)', i.key)
				WHEN i.attribute AND i.name <> 'by_build_ids' THEN format('(%1$s) WHERE %1$s IS NOT NULL', i.key)
				ELSE format('(%s) WHERE false', i.key)
			END);
	END LOOP;
END $$`

// unpadIDs keeps Postgres from padding two ids of 36 characters to 64, in every row and key. Done again, it rewrites nothing.
const unpadIDs = `ALTER TABLE temporal_visibility.executions_visibility ALTER namespace_id TYPE varchar(64), ALTER run_id TYPE varchar(64)`

// step is the manifest of one schema version.
type step struct {
	Version       string   `json:"CurrVersion"`
	MinCompatible string   `json:"MinCompatibleVersion"`
	Files         []string `json:"SchemaUpdateCqlFiles"`
	dir           string
}

// upgradeSchemas uses a transaction, which Temporal's own tool does not, so a kill leaves nothing half done.
func upgradeSchemas(ctx context.Context, conn *pgx.Conn) error {
	for _, s := range []store{mainStore, visibilityStore} {
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return s.upgrade(ctx, tx) })
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.InsufficientPrivilege {
			return fmt.Errorf("set up schema %s: %w. As the database's owner, run: GRANT CREATE ON DATABASE %s TO %s",
				s.schema, err, pgx.Identifier{conn.Config().Database}.Sanitize(), pgx.Identifier{conn.Config().User}.Sanitize())
		}
		if err != nil {
			return fmt.Errorf("set up schema %s: %w", s.schema, err)
		}
	}
	if _, err := conn.Exec(ctx, narrowIndexes+";"+unpadIDs); err != nil {
		return fmt.Errorf("narrow the table of visibility: %w", err)
	}
	return nil
}

func (s store) upgrade(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, fmt.Sprintf(prepareSchema, s.schema)); err != nil {
		return err
	}
	var current string
	if err := tx.QueryRow(ctx, "SELECT curr_version FROM "+s.schema+".schema_version").Scan(&current); err != nil {
		return err
	}
	steps, err := s.steps()
	if err != nil {
		return err
	}
	for _, step := range steps {
		if compareVersions(step.Version, current) <= 0 {
			continue
		}
		if err := step.apply(ctx, tx); err != nil {
			return fmt.Errorf("version %s: %w", step.Version, err)
		}
	}
	return nil
}

// steps lists the versions that the server module embeds, oldest first.
func (s store) steps() ([]step, error) {
	manifests, err := fs.Glob(schema.Assets(), s.files+"/*/manifest.json")
	if err != nil {
		return nil, err
	}
	steps := make([]step, len(manifests))
	for i, name := range manifests {
		text, err := fs.ReadFile(schema.Assets(), name)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &steps[i]); err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		steps[i].dir = path.Dir(name)
	}
	slices.SortFunc(steps, func(a, b step) int { return compareVersions(a.Version, b.Version) })
	return steps, nil
}

func (s step) apply(ctx context.Context, tx pgx.Tx) error {
	for _, name := range s.Files {
		text, err := fs.ReadFile(schema.Assets(), path.Join(s.dir, name))
		if err != nil {
			return err
		}
		// A transaction cannot build an index concurrently, and no server is running to be blocked.
		if _, err := tx.Exec(ctx, strings.ReplaceAll(string(text), "INDEX CONCURRENTLY", "INDEX")); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	_, err := tx.Exec(ctx, "UPDATE schema_version SET curr_version = $1, min_compatible_version = $2", s.Version, s.MinCompatible)
	return err
}

func compareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }
