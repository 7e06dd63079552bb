package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"earshot/e2e/rig"
	"earshot/internal/embedded/postgres"
)

// bench is what the sections share: the programs, and one Postgres with its durability settings untouched.
type bench struct {
	options
	bin         rig.Binaries
	baselineBin string
	scratch     string
	postgresURL string
	admin       *pgxpool.Pool
	postmaster  int

	notes    []string
	cleanUps []func() error
}

func (b *bench) setUp(ctx context.Context) (err error) {
	if b.bin, err = rig.Build(); err != nil {
		return err
	}
	b.baselineBin = filepath.Join(filepath.Dir(b.bin.Earshot), "baseline")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.baselineBin, "earshot/bench/baseline").CombinedOutput(); err != nil {
		return fmt.Errorf("build the baselines: %w\n%s", err, out)
	}
	if b.scratch, err = os.MkdirTemp("", "earshot-bench"); err != nil {
		return err
	}
	b.later(func() error { return os.RemoveAll(b.scratch) })
	cluster, err := postgres.Start(ctx, cmp.Or(b.dir, b.scratch))
	if err != nil {
		return err
	}
	b.later(cluster.Stop)
	b.postgresURL = cluster.URL()
	if b.admin, err = b.connect(ctx, b.postgresURL); err != nil {
		return err
	}
	return b.admin.QueryRow(ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::integer`).Scan(&b.postmaster)
}

// later has something undone when the section ends.
func (b *bench) later(cleanUp func() error) { b.cleanUps = append(b.cleanUps, cleanUp) }

// unwind runs all but the first keep clean-ups, last first.
func (b *bench) unwind(keep int) (err error) {
	for last := len(b.cleanUps) - 1; last >= keep; last-- {
		err, b.cleanUps = errors.Join(err, b.cleanUps[last]()), b.cleanUps[:last]
	}
	return err
}

// lasting returns the length of a load.
func (b *bench) lasting(usual time.Duration) time.Duration { return cmp.Or(b.duration, usual) }

func (b *bench) connect(ctx context.Context, databaseURL string) (*pgxpool.Pool, error) {
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	b.later(func() error { pool.Close(); return nil })
	return pool, nil
}

// newDatabase returns the URL of an empty database, which goes when the section ends.
func (b *bench) newDatabase(ctx context.Context) (string, error) {
	name := fmt.Sprint("bench", time.Now().UnixNano())
	if _, err := b.admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return "", fmt.Errorf("create a database: %w", err)
	}
	b.later(func() error {
		_, err := b.admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)")
		return err
	})
	return b.databaseURL(name)
}

func (b *bench) databaseURL(name string) (string, error) {
	address, err := url.Parse(b.postgresURL)
	if err != nil {
		return "", fmt.Errorf("read Postgres's URL: %w", err)
	}
	address.Path = "/" + name
	return address.String(), nil
}

// start runs a process until the section ends.
func (b *bench) start(p *rig.Process) error {
	b.later(func() error { p.Kill(); return nil })
	return p.Start()
}

func (b *bench) startTemporal(ctx context.Context) (*rig.Temporal, error) {
	databaseURL, err := b.newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	temporal := rig.NewTemporal(b.bin, databaseURL)
	return temporal, b.start(&temporal.Process)
}
