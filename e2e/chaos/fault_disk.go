package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
)

const diskFullFor = 3 * time.Second

// diskFaults are the two ways in which a full disk shows.
func (s *site) diskFaults() []fault {
	faults := []fault{{name: "make Postgres read-only, as its host does when the disk is full", strike: s.makeReadOnly}}
	if onLinux {
		faults = append(faults, fault{name: "fail Postgres's writes to its disk", strike: s.failWrites})
	}
	return faults
}

func (s *site) makeReadOnly(ctx context.Context) error {
	if err := s.execute(ctx, "ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()"); err != nil {
		return err
	}
	pause(ctx, diskFullFor)
	var missed error
	if s.tryWrite(ctx) == nil {
		missed = errors.New("a write still succeeded")
	}
	err := s.execute(ctx, "ALTER SYSTEM RESET default_transaction_read_only", "SELECT pg_reload_conf()")
	if err := errors.Join(missed, err); err != nil {
		return err
	}
	return s.awaitWritable(ctx)
}

// failWrites has the kernel refuse every write of Postgres's to a file. Postgres crashes when it cannot write its log,
// and then cannot recover. Its supervisor keeps starting another, which gets the same limit.
func (s *site) failWrites(ctx context.Context) error {
	const look = 10 * time.Millisecond
	limit := func(bytes uint64) error {
		err := s.eachPostgresProcess(func(pid int) error { return limitFileSize(pid, s.postgresDir(), bytes) })
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	limited, _ := s.postmaster() // Without one, the first to appear is limited.
	err := limit(0)
	if err == nil && s.tryWrite(ctx) == nil {
		err = errors.New("a write still succeeded")
	}
	for until := time.Now().Add(diskFullFor); err == nil && ctx.Err() == nil && time.Now().Before(until); pause(ctx, look) {
		if pid, missing := s.postmaster(); missing == nil && pid != limited {
			limited, err = pid, limit(0)
		}
	}
	if err := errors.Join(err, limit(math.MaxUint64)); err != nil {
		return err
	}
	return s.awaitWritable(ctx)
}

// tryWrite commits a change that leaves nothing behind.
func (s *site) tryWrite(ctx context.Context) error {
	return s.execute(ctx, "CREATE TABLE chaos_probe (); DROP TABLE chaos_probe")
}

func (s *site) awaitWritable(ctx context.Context) error {
	for s.tryWrite(ctx) != nil && ctx.Err() == nil {
		pause(ctx, retryPause)
	}
	return ctx.Err()
}

func (s *site) execute(ctx context.Context, statements ...string) error {
	return s.withDatabase(ctx, "", func(conn *pgx.Conn) error {
		for _, statement := range statements {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	})
}
