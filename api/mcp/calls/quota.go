package calls

import (
	"context"
	"fmt"
	"maps"
	"time"

	"earshot/internal/store"
)

type monthKey struct {
	month      time.Time
	deployment string
}

type monthCount struct {
	workspace string
	quota     int64
	// stored is every process's total as last read, and unsaved what this one has admitted since.
	stored, unsaved int64
}

// Month returns the start of the calendar month, in UTC, that a quota counts the time in.
func Month(at time.Time) time.Time {
	year, month, _ := at.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// Admit counts a call against its deployment's month, unless the quota is spent. A quota of 0 is none.
// It does no I/O, so several processes together can pass a quota by what they admit between two batches.
func (r *Recorder) Admit(workspace, deployment string, quota int64, at time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := r.count(monthKey{Month(at), deployment})
	count.workspace, count.quota = workspace, quota
	if quota > 0 && count.stored+count.unsaved >= quota {
		return false
	}
	count.unsaved++
	return true
}

func (r *Recorder) count(key monthKey) *monthCount {
	if r.months[key] == nil {
		r.months[key] = &monthCount{}
	}
	return r.months[key]
}

func (r *Recorder) saveMonths(ctx context.Context) error {
	for key, count := range r.unsavedMonths() {
		total, err := r.db.AddCallMonth(ctx, store.AddCallMonthParams{
			Month: key.month, Deployment: key.deployment, Workspace: count.workspace, Calls: count.unsaved,
		})
		if err != nil {
			return fmt.Errorf("count the calls of %s: %w", key.deployment, err)
		}
		r.mu.Lock()
		r.months[key].stored = total
		r.months[key].unsaved -= count.unsaved
		r.mu.Unlock()
		if count.quota > 0 && total >= count.quota {
			// An idle process would otherwise learn of it only after admitting a call.
			if err := r.db.Notify(ctx, []string{topicAsk}); err != nil {
				return fmt.Errorf("announce a spent quota: %w", err)
			}
		}
	}
	return nil
}

func (r *Recorder) unsavedMonths() map[monthKey]monthCount {
	r.mu.Lock()
	defer r.mu.Unlock()
	unsaved := map[monthKey]monthCount{}
	for key, count := range r.months {
		if count.unsaved > 0 {
			unsaved[key] = *count
		}
	}
	return unsaved
}

func (r *Recorder) loadMonths(ctx context.Context) error {
	month := Month(time.Now())
	rows, err := r.db.ListCallMonths(ctx, month)
	if err != nil {
		return fmt.Errorf("read this month's calls: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.months, func(key monthKey, count *monthCount) bool {
		return key.month.Before(month) && count.unsaved == 0
	})
	for _, row := range rows {
		r.count(monthKey{month, row.Deployment}).stored = row.Calls
	}
	return nil
}
