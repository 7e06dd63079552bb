package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"earshot/internal/domain"
	"earshot/workflows"
)

const (
	refreshRepositories = 10 * time.Minute
	// pollClosedIssues is the pace once every issue has long been closed, and only a reopening could be news.
	pollClosedIssues = time.Hour
	expireEvery      = 24 * time.Hour
)

// schedule is a maintenance workflow that takes no input, and how often it runs. Zero means that it is not needed,
// which matters because Temporal Cloud bills each run.
type schedule struct {
	id         string
	every      time.Duration
	definition any
}

func (w *Worker) schedules(ctx context.Context) ([]schedule, error) {
	cfg := w.cfg.Get()
	var poll, refresh time.Duration
	if w.steps.GitHub.Connected() {
		issues, err := w.db.IssuesToPoll(ctx)
		switch {
		case err != nil:
			return nil, fmt.Errorf("look for issues to poll: %w", err)
		case issues.Active:
			poll = cfg.Publishing.GitHubPoll
		case issues.Closed:
			poll = max(cfg.Publishing.GitHubPoll, pollClosedIssues)
		}
		if len(cfg.Repos()) > 0 {
			refresh = refreshRepositories
		}
	}
	return []schedule{
		{workflows.GitHubPollID, poll, workflows.GitHubPoll},
		{workflows.RepositoriesID, refresh, workflows.Repositories},
		{workflows.RetentionID, expireEvery, workflows.Retention},
	}, nil
}

// keepSchedules makes Temporal's Schedules match what is needed.
func (s *sweeper) keepSchedules(ctx context.Context) error {
	needed, err := s.schedules(ctx)
	if err != nil {
		return err
	}
	same := slices.EqualFunc(needed, s.scheduled, func(a, b schedule) bool { return a.every == b.every })
	if same && time.Since(s.scheduledAt) < schedulesEvery {
		return nil
	}
	if err := s.ensureNamespace(ctx); err != nil {
		return err
	}
	s.findAttributes(ctx)
	for _, schedule := range needed {
		if err := s.keepSchedule(ctx, schedule); err != nil {
			return fmt.Errorf("schedule %s: %w", schedule.id, err)
		}
	}
	s.scheduled, s.scheduledAt = needed, time.Now()
	return nil
}

func (w *Worker) keepSchedule(ctx context.Context, s schedule) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if s.every == 0 {
		err := w.temporal.ScheduleClient().GetHandle(ctx, s.id).Delete(ctx)
		if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
			return nil
		}
		return err
	}
	catchupWindow := max(s.every, time.Minute)
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: s.every}}}
	_, err := w.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: s.id, Spec: spec, TriggerImmediately: true, CatchupWindow: catchupWindow,
		Action: &client.ScheduleWorkflowAction{ID: s.id, Workflow: s.definition, TaskQueue: domain.TaskQueue},
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return w.temporal.ScheduleClient().GetHandle(ctx, s.id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			current := in.Description.Schedule
			if len(current.Spec.Intervals) == 1 && current.Spec.Intervals[0].Every == s.every {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			current.Spec, current.Policy.CatchupWindow = &spec, catchupWindow
			return &client.ScheduleUpdate{Schedule: &current}, nil
		},
	})
}
