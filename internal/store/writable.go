package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

// refusalLife is how long a refused write counts if no other is tried. A load balancer that has
// taken the process out sends it none.
const refusalLife = 15 * time.Second

// probeDisk makes Postgres spill about as much as the largest report into a temporary file. A small write would
// still fit into the pages that the tables have, and a large one would leave dead rows and WAL at every probe.
// The DELETE, which matches nothing, fails if the database is read-only.
const probeDisk = `SET LOCAL work_mem = '64kB'; DELETE FROM first_start WHERE false;
SELECT count(*) FROM generate_series(1, 50000)`

// ErrUnwritable marks a database that answers and yet cannot store a report.
var ErrUnwritable = errors.New("the database cannot store reports")

type refusedWrite struct {
	cause error
	at    time.Time
}

// NoteWrite tells Writable how a write of a submission ended.
func (db *DB) NoteWrite(err error) {
	if err == nil {
		db.refused.Store(nil)
	} else if isOutOfRoom(err) {
		db.refused.Store(&refusedWrite{err, time.Now()})
	}
}

// Writable returns ErrUnwritable if the disk is full or the database is read-only, as hosted ones become when full.
// Any other error means that it does not answer.
func (db *DB) Writable(ctx context.Context) error {
	if refused := db.refused.Load(); refused != nil && time.Since(refused.at) < refusalLife {
		return fmt.Errorf("%w: %w", ErrUnwritable, refused.cause)
	}
	_, err := db.Pool.Exec(ctx, probeDisk)
	if isOutOfRoom(err) {
		return fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	return err
}

func isOutOfRoom(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch pgErr.Code {
	case pgerrcode.DiskFull, pgerrcode.ConfigurationLimitExceeded, pgerrcode.IOError, pgerrcode.ReadOnlySQLTransaction:
		return true
	case pgerrcode.InternalError:
		// A quota or a limit on a file's size has no code of its own. These parts of Postgres write tables and temporary files.
		return pgErr.File == "md.c" || pgErr.File == "buffile.c"
	}
	return false
}
