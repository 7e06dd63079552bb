package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"earshot/internal/wait"
)

// cost is what the servers have used, or between two readings what they used meanwhile.
type cost struct {
	server, temporal, postgres time.Duration
	walBytes                   int64
}

// spent reads the cost so far. A process id of 0 counts as nothing.
func (b *bench) spent(ctx context.Context, servers []int, temporal int) (cost, error) {
	const tick = 10 * time.Millisecond
	processes, err := procfs.AllProcs()
	if err != nil {
		return cost{}, fmt.Errorf("list processes: %w", err)
	}
	var c cost
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue // It has just ended.
		}
		used := time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
		switch {
		case slices.Contains(servers, stat.PID):
			c.server += used
		case stat.PID == temporal:
			c.temporal = used
		case stat.PID == b.postmaster || stat.PPID == b.postmaster:
			c.postgres += used
		}
	}
	return c, b.admin.QueryRow(ctx, "SELECT (pg_current_wal_lsn() - '0/0')::bigint").Scan(&c.walBytes)
}

// costOf returns what the servers use while work is done.
func (b *bench) costOf(ctx context.Context, servers []int, temporal int, work func() error) (cost, error) {
	before, err := b.spent(ctx, servers, temporal)
	if err != nil {
		return cost{}, err
	}
	if err := work(); err != nil {
		return cost{}, err
	}
	after, err := b.spent(ctx, servers, temporal)
	return cost{after.server - before.server, after.temporal - before.temporal, after.postgres - before.postgres, after.walBytes - before.walBytes}, err
}

// each spreads the cost over n pieces of work.
func (c cost) each(n int) string {
	per := func(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000/float64(n)) }
	text := "CPU " + per(c.server) + " in the process, "
	if c.temporal > 0 {
		text += per(c.temporal) + " in Temporal, "
	}
	return fmt.Sprintf("%s%s in Postgres; %.1f KB of WAL", text, per(c.postgres), float64(c.walBytes)/1000/float64(n))
}

// settle waits until what an earlier load left to Postgres and Temporal is done, so that the next does not pay for it.
func (b *bench) settle(ctx context.Context, temporal int) error {
	const look, longest = 500 * time.Millisecond, 30 * time.Second
	if _, err := b.admin.Exec(ctx, "CHECKPOINT"); err != nil {
		return fmt.Errorf("checkpoint: %w", err)
	}
	for range longest / look {
		c, err := b.costOf(ctx, nil, temporal, func() error { return wait.For(ctx, look) })
		if err != nil || c.temporal+c.postgres < look/10 {
			return err
		}
	}
	return nil
}

// memory is a process's resident memory, in MB.
type memory struct {
	now, peak float64
	// code is the part that is pages of the executable, which the kernel shares and can take back.
	code float64
}

func memoryOf(pid int) (memory, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return memory{}, fmt.Errorf("find the process: %w", err)
	}
	status, err := process.NewStatus()
	return memory{now: float64(status.VmRSS) / 1e6, peak: float64(status.VmHWM) / 1e6, code: float64(status.RssFile) / 1e6}, err
}
