package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"earshot/internal/domain"
	"earshot/workflows"
)

const refreshRepositories = 10 * time.Minute

// schedule is a maintenance workflow that takes no input, and how often it runs.
type schedule struct {
	id         string
	every      time.Duration
	definition any
}

func (w *Worker) schedules() []schedule {
	return []schedule{
		{workflows.GitHubPollID, w.cfg.Get().Publishing.GitHubPoll, workflows.GitHubPoll},
		{workflows.RepositoriesID, refreshRepositories, workflows.Repositories},
		{workflows.RetentionID, time.Hour, workflows.Retention},
	}
}

// keepSchedules makes Temporal's Schedules match the settings.
func (s *sweeper) keepSchedules(ctx context.Context) error {
	if time.Since(s.scheduledAt) < schedulesEvery {
		return nil
	}
	if err := s.ensureNamespace(ctx); err != nil {
		return err
	}
	s.findAttributes(ctx)
	for _, schedule := range s.schedules() {
		if err := s.keepSchedule(ctx, schedule); err != nil {
			return fmt.Errorf("schedule %s: %w", schedule.id, err)
		}
	}
	s.scheduledAt = time.Now()
	return nil
}

func (w *Worker) keepSchedule(ctx context.Context, s schedule) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: s.every}}}
	_, err := w.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: s.id, Spec: spec, TriggerImmediately: true, CatchupWindow: max(s.every, time.Minute),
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
			current.Spec = &spec
			return &client.ScheduleUpdate{Schedule: &current}, nil
		},
	})
}
