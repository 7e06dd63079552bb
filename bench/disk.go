package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/bench/workload"
	"earshot/internal/wait"
)

const (
	diskReports  = 10_000
	diskTargetKB = 11
)

// tableSizes is bytes by "schema.table", with indexes and TOAST.
type tableSizes map[string]float64

// disk measures what the database grows by for each triaged report, with the embedded Temporal.
func (b *bench) disk(ctx context.Context) error {
	w, err := b.newWorld(ctx, setup{})
	if err != nil {
		return err
	}
	before, err := w.tableSizes(ctx)
	if err != nil {
		return err
	}
	f := reportFeed(workload.NewStream(workload.API{}, 0, 1))
	for w.accepted < min(b.reports, diskReports) {
		if err := w.keepFed(ctx, f, feedEvery); err != nil {
			return err
		}
	}
	if err := errors.Join(w.drain(ctx), w.checkTriaged(ctx), wait.For(ctx, temporalAftermath), w.Stop()); err != nil {
		return err
	}
	files, err := w.growthSince(ctx, before, "VACUUM")
	if err != nil {
		return err
	}
	packed, err := w.growthSince(ctx, before, "VACUUM FULL")
	if err != nil {
		return err
	}
	own, temporal := files.split()
	b.print(row{
		measure: "Disk for a triaged report, with the embedded Temporal", figure: files.String(),
		target: fmt.Sprintf("≤ %d KB", diskTargetKB), met: own+temporal <= diskTargetKB*1000,
	})
	b.note("Disk for each of %d reports after VACUUM FULL: %s", w.accepted, packed)
	b.note("Before that, the largest tables took for each: %s", files.largest(6))
	return nil
}

func (w *world) tableSizes(ctx context.Context) (tableSizes, error) {
	sizes := tableSizes{}
	var table string
	var size float64
	rows, _ := w.db.Query(ctx, "SELECT schemaname || '.' || relname, pg_total_relation_size(relid)::float8 FROM pg_stat_user_tables")
	if _, err := pgx.ForEachRow(rows, []any{&table, &size}, func() error { sizes[table] = size; return nil }); err != nil {
		return nil, fmt.Errorf("read the tables' sizes: %w", err)
	}
	return sizes, nil
}

// growthSince vacuums, and returns what each table has grown by for one report.
func (w *world) growthSince(ctx context.Context, before tableSizes, vacuum string) (tableSizes, error) {
	if _, err := w.db.Exec(ctx, vacuum); err != nil {
		return nil, fmt.Errorf("vacuum: %w", err)
	}
	sizes, err := w.tableSizes(ctx)
	for table, size := range sizes {
		sizes[table] = (size - before[table]) / float64(w.accepted)
	}
	return sizes, err
}

func (s tableSizes) split() (own, temporal float64) {
	for table, size := range s {
		if strings.HasPrefix(table, "temporal") {
			temporal += size
		} else {
			own += size
		}
	}
	return own, temporal
}

func (s tableSizes) String() string {
	own, temporal := s.split()
	return fmt.Sprintf("%.1f KB, of which %.1f are Earshot's and %.1f Temporal's", (own+temporal)/1000, own/1000, temporal/1000)
}

func (s tableSizes) largest(n int) string {
	tables := slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Compare(s[b], s[a]) })[:n]
	for i, table := range tables {
		tables[i] = fmt.Sprintf("%s %.1f KB", table, s[table]/1000)
	}
	return strings.Join(tables, ", ")
}
