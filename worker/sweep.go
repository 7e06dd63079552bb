package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"earshot/internal/store/notify"
	"earshot/internal/store/trends"
	"earshot/workflows"
)

const (
	sweepEvery = 2 * time.Second
	// timerGrace is how late a report's timer may be before the sweep wakes the report itself.
	timerGrace = 10 * time.Second
	// schedulesEvery is how often the Schedules are checked, in case Temporal was replaced by an empty one.
	schedulesEvery = time.Minute
)

// sweeper finds work in Postgres that no workflow has. Every worker sweeps, so each part is safe to run twice.
type sweeper struct {
	*Worker
	scheduled   []schedule
	scheduledAt time.Time
	// repos are the repositories that were last read.
	repos []string
}

func (s *sweeper) sweep(ctx context.Context) (time.Duration, error) {
	now := time.Now()
	err := errors.Join(trends.Fold(ctx, s.db, now), s.openSummaries(ctx, now), s.sendWarnings(ctx, now))
	if !s.started.Load() {
		return poll, err
	}
	return sweepEvery, errors.Join(err,
		s.startIf(ctx, s.steps.GitHub.HasEvents, target{id: workflows.GitHubEventsID, definition: workflows.GitHubEvents}),
		s.startIf(ctx, s.steps.GitHub.HasSuspects, target{id: workflows.SuspectsID, definition: workflows.Suspects}),
		s.readNewRepositories(ctx),
		s.wakeOverdueReports(ctx),
		s.keepSchedules(ctx),
	)
}

func (s *sweeper) startIf(ctx context.Context, hasWork func(context.Context) (bool, error), t target) error {
	waiting, err := hasWork(ctx)
	if waiting {
		_, err = s.start(ctx, t)
	}
	return err
}

// readNewRepositories reads them at the start, and when a reload changes which they are.
func (s *sweeper) readNewRepositories(ctx context.Context) error {
	repos := s.cfg.Get().Repos()
	if slices.Equal(repos, s.repos) {
		return nil
	}
	running, err := s.start(ctx, target{id: workflows.RepositoriesID, definition: workflows.Repositories})
	if !running && err == nil {
		s.repos = repos
	}
	return err
}

func (s *sweeper) wakeOverdueReports(ctx context.Context) error {
	woken, err := s.db.WakeOverdueReports(ctx, timerGrace)
	if err != nil {
		return fmt.Errorf("wake overdue reports: %w", err)
	}
	if woken == 0 {
		return nil
	}
	return s.db.Notify(ctx, []string{notify.Outbox})
}
