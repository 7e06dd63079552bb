package query

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/store/trends"
)

// MaxQueue is the size past which a queue is no longer counted exactly.
const MaxQueue = 999

const (
	activityDays = 7
	activityStep = 6
)

// Queues is what awaits a principal: the sizes of three lists, and whether any delivery is parked or paused.
type Queues = store.QueueSizesRow

// Activity is a problem's submissions in each six hours of the last week, oldest first.
type Activity [activityDays * 24 / activityStep]int64

// Queues counts what awaits the principal.
func (s *Service) Queues(ctx context.Context, p auth.Principal) (Queues, error) {
	queues, err := s.db.QueueSizes(ctx, p.Workspaces(domain.RoleViewer), MaxQueue+1)
	if err != nil {
		return queues, fmt.Errorf("count queues: %w", err)
	}
	return queues, nil
}

// HasProblems reports whether anything has ever been reported where the principal can view.
func (s *Service) HasProblems(ctx context.Context, p auth.Principal) (bool, error) {
	found, err := s.db.AnyProblemIn(ctx, p.Workspaces(domain.RoleViewer))
	if err != nil {
		return false, fmt.Errorf("look for any problem: %w", err)
	}
	return found, nil
}

// Activity returns the last week of problems that this service has listed, by id.
func (s *Service) Activity(ctx context.Context, problems []Problem, now time.Time) (map[string]Activity, error) {
	ids := convert(problems, func(p Problem) string { return p.ID })
	rows, err := s.db.ProblemActivity(ctx, trends.Since(activityDays, now), activityStep, ids)
	if err != nil {
		return nil, fmt.Errorf("read activity: %w", err)
	}
	weeks := map[string]Activity{}
	for _, row := range rows {
		week := weeks[row.ProblemID]
		// Another machine's clock may be ahead.
		week[min(int(row.Slot), len(week)-1)] += row.Total
		weeks[row.ProblemID] = week
	}
	return weeks, nil
}

// Card returns a problem's account: its best report or an observation, the gateway's record, and later attachments.
func (s *Service) Card(ctx context.Context, p auth.Principal, id string) (domain.Card, error) {
	row, err := s.problemRow(ctx, p, id)
	if err != nil {
		return domain.Card{}, err
	}
	return publish.Card(ctx, s.db.Queries, &row)
}

// problemRow reads a problem that the principal can view.
func (s *Service) problemRow(ctx context.Context, p auth.Principal, id string) (store.Problem, error) {
	row, err := refusal.Find(ctx, "problem", domain.ProblemPrefix, id, s.db.GetProblemRow)
	if err != nil {
		return row, err
	}
	return row, p.Require(row.Workspace, domain.RoleViewer, "problem")
}
