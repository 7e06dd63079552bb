package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Together sends the writes that fn makes in one round trip, once it has returned. So fn can read nothing, not even
// a count of rows, and must leave alone what it has passed to a write.
func (q *Queries) Together(ctx context.Context, fn func(q *Queries) error) error {
	var writes queuedWrites
	if err := fn(New(&writes)); err != nil {
		return err
	}
	// Pools, connections and transactions all can.
	sender, _ := q.db.(interface {
		SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
	})
	return sender.SendBatch(ctx, &writes.batch).Close()
}

// queuedWrites has no connection, so a read panics.
type queuedWrites struct {
	DBTX
	batch pgx.Batch
}

func (w *queuedWrites) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	w.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}
