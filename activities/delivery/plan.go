package delivery

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// overdueAfter is how late a workflow may be for its own timer or write before it is woken, or started again.
	overdueAfter = 15 * time.Second
	// countsPause gathers the duplicates of a problem that has no post to edit.
	countsPause = 3 * time.Second
)

// Plan applies the rules to a problem or a digest, and says what its workflow should write and wait for. It ends a
// snooze or a storm, and adds a reminder, if its time has come. It calls no destination.
func (p *Publisher) Plan(ctx context.Context, subjectID string) (plan domain.Plan, err error) {
	err = p.withSubject(ctx, subjectID, func(s *Subject) error {
		plan, err = s.plan(ctx)
		return err
	})
	return plan, err
}

func (s *Subject) plan(ctx context.Context) (domain.Plan, error) {
	plan := domain.Plan{Workspace: s.Workspace, Critical: s.critical}
	reminder, err := s.remind(ctx)
	if err != nil {
		return plan, err
	}
	plan.Timer.Advance(reminder, "Remind the channel")
	plan.Timer.Advance(s.snoozeEnd(), "End the snooze")
	plan.Timer.Advance(s.digestEnd(), "End the digest")

	wakeup := store.SaveWakeupParams{SubjectID: s.ID, Workspace: s.Workspace}
	for _, d := range s.deliveries {
		next, err := d.next(ctx)
		if err != nil {
			return plan, err
		}
		status, err := d.status(ctx, next)
		if err != nil {
			return plan, err
		}
		if err := d.save(ctx); err != nil {
			return plan, err
		}
		plan.Deliveries = append(plan.Deliveries, status)
		plan.Timer.Advance(next.again, "Look at "+d.Title+" again")
		plan.Open = plan.Open || d.row.Ref != "" && s.Problem != nil && s.Problem.Status != domain.StatusResolved
		wakeup.CountsFrom = earliest(wakeup.CountsFrom, next.countsFrom)
		wakeup.SourcesFrom = earliest(wakeup.SourcesFrom, next.sourcesFrom)
		if status.Write != nil {
			wakeup.OverdueAt = earliest(wakeup.OverdueAt, domain.Later(status.Write.NotBefore, s.Now).Add(overdueAfter))
		}
	}
	if !plan.Timer.At.IsZero() {
		wakeup.OverdueAt = earliest(wakeup.OverdueAt, plan.Timer.At.Add(overdueAfter))
	}
	if err := s.Q.SaveWakeup(ctx, wakeup); err != nil {
		return plan, fmt.Errorf("store when to wake the workflow: %w", err)
	}
	return plan, nil
}

// status tells the workflow of a delivery and its next write.
func (d *delivery) status(ctx context.Context, next next) (domain.DeliveryStatus, error) {
	row := d.row
	status := domain.DeliveryStatus{
		Destination: row.Destination, State: row.State, Reason: row.Reason, URL: row.URL,
		Writing: row.WritingUntil != nil, Resumed: row.Resumed,
	}
	if next.step == nil {
		return status, nil
	}
	status.Write = &domain.Write{
		SubjectID: d.ID, Destination: row.Destination, Activity: row.Activity, Urgency: row.Urgency,
		Summary: d.Title + " " + row.RoutedTo, Timeout: longestWait + callLease(d.Config.Publishing),
	}
	if row.RetryAt != nil && row.RetryAt.After(d.Now) {
		status.Write.NotBefore = *row.RetryAt
		return status, nil
	}
	wait, err := next.step.limit.estimate(ctx, d.Q, row)
	// The activity itself waits out the last moments, since Temporal's timers are coarse.
	if wait > shortWait {
		status.Write.NotBefore = d.Now.Add(wait - shortWait/2)
	}
	return status, err
}

func earliest(a *time.Time, b time.Time) *time.Time {
	if b.IsZero() || a != nil && a.Before(b) {
		return a
	}
	return &b
}
