package temporal

import (
	"context"
	"database/sql"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	persistence "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/common/resolver"

	"earshot/internal/embedded/temporal/blob"
)

// compressingPluginName names Temporal's own plugin for Postgres, with histories and workflow states compressed.
const compressingPluginName = "earshot"

func init() { persistence.RegisterPlugin(compressingPluginName, compressingPlugin{}) }

type compressingPlugin struct{}

func (compressingPlugin) CreateDB(
	kind sqlplugin.DbKind, settings *config.SQL, r resolver.ServiceResolver, logger log.Logger, m metrics.Handler,
) (sqlplugin.GenericDB, error) {
	plain := *settings
	plain.PluginName = postgresql.PluginNamePGX
	db, err := persistence.NewSQLDB(kind, &plain, r, logger, m)
	if err != nil {
		return nil, err
	}
	return compressingDB{db.(postgresDB)}, nil
}

// GetVisibilityQueryConverter has none to give, since visibility uses the plain plugin.
func (compressingPlugin) GetVisibilityQueryConverter() sqlplugin.VisibilityQueryConverter { return nil }

type postgresDB interface {
	sqlplugin.DB
	sqlplugin.AdminDB
}

type compressingDB struct{ postgresDB }

func (db compressingDB) BeginTx(ctx context.Context) (sqlplugin.Tx, error) {
	tx, err := db.postgresDB.BeginTx(ctx)
	return compressingTx{tx}, err
}

func (db compressingDB) InsertIntoHistoryNode(ctx context.Context, row *sqlplugin.HistoryNodeRow) (sql.Result, error) {
	row.Data, row.DataEncoding = blob.Compress(row.Data, row.DataEncoding)
	return db.postgresDB.InsertIntoHistoryNode(ctx, row)
}

func (db compressingDB) RangeSelectFromHistoryNode(
	ctx context.Context, filter sqlplugin.HistoryNodeSelectFilter,
) ([]sqlplugin.HistoryNodeRow, error) {
	rows, err := db.postgresDB.RangeSelectFromHistoryNode(ctx, filter)
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i].Data, rows[i].DataEncoding, err = blob.Expand(rows[i].Data, rows[i].DataEncoding)
	}
	return rows, err
}

func (db compressingDB) SelectFromHistoryTree(ctx context.Context, filter sqlplugin.HistoryTreeSelectFilter) ([]sqlplugin.HistoryTreeRow, error) {
	return expandBranches(db.postgresDB.SelectFromHistoryTree(ctx, filter))
}

func (db compressingDB) PaginateBranchesFromHistoryTree(ctx context.Context, page sqlplugin.HistoryTreeBranchPage) ([]sqlplugin.HistoryTreeRow, error) {
	return expandBranches(db.postgresDB.PaginateBranchesFromHistoryTree(ctx, page))
}

func expandBranches(rows []sqlplugin.HistoryTreeRow, err error) ([]sqlplugin.HistoryTreeRow, error) {
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i].Data, rows[i].DataEncoding, err = blob.Expand(rows[i].Data, rows[i].DataEncoding)
	}
	return rows, err
}

func (db compressingDB) SelectFromExecutions(ctx context.Context, filter sqlplugin.ExecutionsFilter) (*sqlplugin.ExecutionsRow, error) {
	row, err := db.postgresDB.SelectFromExecutions(ctx, filter)
	if err == nil {
		row.Data, row.DataEncoding, err = blob.Expand(row.Data, row.DataEncoding)
	}
	return row, err
}

// compressingTx only writes. Temporal reads these rows outside its transactions, and refuses an encoding that it does not know.
type compressingTx struct{ sqlplugin.Tx }

func (tx compressingTx) InsertIntoHistoryNode(ctx context.Context, row *sqlplugin.HistoryNodeRow) (sql.Result, error) {
	row.Data, row.DataEncoding = blob.Compress(row.Data, row.DataEncoding)
	return tx.Tx.InsertIntoHistoryNode(ctx, row)
}

func (tx compressingTx) InsertIntoHistoryTree(ctx context.Context, row *sqlplugin.HistoryTreeRow) (sql.Result, error) {
	row.Data, row.DataEncoding = blob.Compress(row.Data, row.DataEncoding)
	return tx.Tx.InsertIntoHistoryTree(ctx, row)
}

func (tx compressingTx) InsertIntoExecutions(ctx context.Context, row *sqlplugin.ExecutionsRow) (sql.Result, error) {
	row.Data, row.DataEncoding = blob.Compress(row.Data, row.DataEncoding)
	return tx.Tx.InsertIntoExecutions(ctx, row)
}

func (tx compressingTx) UpdateExecutions(ctx context.Context, row *sqlplugin.ExecutionsRow) (sql.Result, error) {
	row.Data, row.DataEncoding = blob.Compress(row.Data, row.DataEncoding)
	return tx.Tx.UpdateExecutions(ctx, row)
}
