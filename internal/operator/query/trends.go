package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/store/trends"
)

const (
	topLeaders = 8
	topTools   = 20
)

// Dimension is a way to split reports. Operations and agents are agents' text.
type Dimension string

// The dimensions, named as the filters that select by them.
const (
	ByOperation Dimension = "operation"
	ByCategory  Dimension = "category"
	ByAgent     Dimension = "agent"
)

// Trends sums up the triaged submissions of a span. It trails triage by a few seconds.
type Trends struct {
	Since time.Time
	// Hours holds only the hours in which something came, in no order.
	Hours                          []store.TrendSeriesRow
	Reports                        int64
	Operations, Categories, Agents []Leader
	// Created counts the problems first reported in the span, and Fixed those resolved as fixed in it.
	Created, Fixed int64
	// TimeToFix is the median from a fixed problem's first report to its resolution.
	TimeToFix time.Duration
	Releases  []Release
	Tools     []store.CallsByToolRow
}

// Leader is one of the values with the most reports.
type Leader struct {
	Value   string
	Reports int64
}

// DuplicateRate is the share of reports that created no problem.
func (t *Trends) DuplicateRate() float64 {
	return float64(max(t.Reports-t.Created, 0)) / float64(max(t.Reports, 1))
}

// Trends reads the last days, one of trends.Periods, of a workspace, or with "" of all that the principal can view.
func (s *Service) Trends(ctx context.Context, p auth.Principal, workspace string, days int, now time.Time) (Trends, error) {
	workspaces, err := scope(p, workspace, domain.RoleViewer)
	if err != nil {
		return Trends{}, err
	}
	if !slices.Contains(trends.Periods, days) {
		return Trends{}, refusal.Invalid("days: must be one of %v", trends.Periods)
	}
	t := Trends{Since: trends.Since(days, now)}
	if t.Hours, err = s.db.TrendSeries(ctx, t.Since, workspaces); err != nil {
		return t, fmt.Errorf("read the series: %w", err)
	}
	for _, hour := range t.Hours {
		t.Reports += hour.Reports
	}
	problems, err := s.db.TrendProblems(ctx, t.Since, workspaces)
	if err != nil {
		return t, fmt.Errorf("count problems: %w", err)
	}
	t.Created, t.Fixed, t.TimeToFix = problems.Created, problems.Fixed, time.Duration(problems.MedianSeconds*float64(time.Second))
	if t.Tools, err = s.db.CallsByTool(ctx, store.CallsByToolParams{Since: t.Since, Until: now, Workspaces: workspaces, MaxRows: topTools}); err != nil {
		return t, fmt.Errorf("count calls: %w", err)
	}
	releases, err := s.db.TrendReleases(ctx, t.Since, workspaces, MaxLimit)
	if err != nil {
		return t, fmt.Errorf("list releases: %w", err)
	}
	t.Releases = convert(releases, func(row store.Release) Release { return Release(row) })
	for by, list := range map[Dimension]*[]Leader{ByOperation: &t.Operations, ByCategory: &t.Categories, ByAgent: &t.Agents} {
		leaders, failed := s.Leaders(ctx, p, workspace, days, by, topLeaders)
		*list, err = leaders, errors.Join(err, failed)
	}
	return t, err
}

// Leaders lists the values of a dimension that had the most reports in the last days, one of trends.Periods.
func (s *Service) Leaders(ctx context.Context, p auth.Principal, workspace string, days int, by Dimension, limit int32) ([]Leader, error) {
	workspaces, err := scope(p, workspace, domain.RoleViewer)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.TrendLeaders(ctx, store.TrendLeadersParams{
		Since: trends.Since(days, time.Now()), Workspaces: workspaces, Days: int32(days), Dimension: string(by), MaxRows: limit,
	})
	if err != nil {
		return nil, fmt.Errorf("rank by %s: %w", by, err)
	}
	return convert(rows, func(row store.TrendLeadersRow) Leader { return Leader(row) }), nil
}
