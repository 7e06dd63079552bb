package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	sweepEvery = 3 * time.Second
	// timerGrace is how late a workflow's timer may be before the sweep stands in for it.
	timerGrace = 10 * time.Second
)

// sweep acts on the deadlines that Postgres holds. Every worker sweeps, so each part is safe to run twice.
func (w *Worker) sweep(ctx context.Context) (time.Duration, error) {
	now := time.Now()
	return sweepEvery, errors.Join(
		w.wakeOverdueReports(ctx),
		w.endSnoozes(ctx),
		w.db.EndBulletins(ctx, domain.BulletinStorm, now.Add(-w.cfg.Get().Publishing.StormQuiet)),
		w.openSummaries(ctx, now),
		w.reportTrouble(ctx, now),
	)
}

func (w *Worker) wakeOverdueReports(ctx context.Context) error {
	woken, err := w.db.WakeOverdueReports(ctx, timerGrace)
	if err != nil {
		return fmt.Errorf("wake overdue reports: %w", err)
	}
	if woken == 0 {
		return nil
	}
	return w.db.Notify(ctx, []string{notify.Outbox})
}

func (w *Worker) endSnoozes(ctx context.Context) error {
	ids, err := w.db.ListEndedSnoozes(ctx)
	if err != nil {
		return fmt.Errorf("list ended snoozes: %w", err)
	}
	for _, id := range ids {
		if err := w.db.InTx(ctx, func(q *store.Queries) error {
			change, err := problem.Lock(ctx, q, id)
			if err != nil || change.Snooze == nil || change.Snooze.Until.IsZero() || change.Snooze.Until.After(time.Now()) {
				return err
			}
			change.Wake("The snooze has ended.", time.Now())
			return change.Save(ctx)
		}); err != nil {
			return fmt.Errorf("end snooze: %w", err)
		}
	}
	return nil
}
