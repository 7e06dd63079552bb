package intake

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// budgetWindow runs from a source's first submission.
	budgetWindow = time.Hour
	// sortKeyStep is how far each of a source's earlier submissions pushes its next one back in the outbox,
	// so that a quiet source passes a noisy one's backlog.
	sortKeyStep = 100 * time.Millisecond
)

// budgets are the rows that a batch has locked.
type budgets map[domain.Source]*store.Budget

// spendsBudget is false for the gateway's own observations, which no agent asked for.
func (e *entry) spendsBudget() bool { return e.via != domain.ViaGateway || e.job != domain.JobObserve }

func lockBudgets(ctx context.Context, q *store.Queries, entries []*entry) (budgets, error) {
	var sources []string
	for _, e := range entries {
		if e.spendsBudget() {
			sources = append(sources, string(e.source))
		}
	}
	rows, err := q.LockBudgets(ctx, sources)
	if err != nil {
		return nil, fmt.Errorf("lock budgets: %w", err)
	}
	locked := make(budgets, len(rows))
	for i := range rows {
		locked[rows[i].Source] = &rows[i]
	}
	return locked, nil
}

// spend charges an entry to its source and returns its sort key in the outbox.
func (b budgets) spend(e *entry) (time.Time, error) {
	if !e.spendsBudget() {
		return e.at, nil
	}
	earlier, err := spend(b[e.source], e.budget, e.job, e.cost, e.at)
	return e.at.Add(time.Duration(earlier) * sortKeyStep), err
}

// spend charges a source for one submission, and returns how many of its kind came before it this hour.
func spend(window *store.Budget, budget config.Budget, job domain.Job, c cost, at time.Time) (earlier int, err error) {
	if !isOpen(window.OpenedAt, at) {
		window.OpenedAt, window.Submissions, window.Observations = at, 0, 0
	}
	spent, limit := &window.Submissions, budget.SubmissionsPerHour
	if job == domain.JobObserve {
		spent, limit = &window.Observations, budget.ObservationsPerHour
	}
	if earlier = int(*spent); earlier >= limit {
		left := min(window.OpenedAt.Add(budgetWindow).Sub(at), budgetWindow)
		return 0, &RateLimitError{Limit: limit, RetryAfter: left}
	}
	if err := spendStorage(window, budget, c, at); err != nil {
		return 0, err
	}
	*spent++
	return earlier, nil
}

func isOpen(openedAt, now time.Time) bool { return now.Before(openedAt.Add(budgetWindow)) }

func (b budgets) addTo(rows *store.StoreSubmissionsParams) {
	for source, window := range b {
		rows.BudgetSources = append(rows.BudgetSources, string(source))
		rows.BudgetOpenedAts = append(rows.BudgetOpenedAts, window.OpenedAt)
		rows.BudgetSubmissions = append(rows.BudgetSubmissions, window.Submissions)
		rows.BudgetObservations = append(rows.BudgetObservations, window.Observations)
		rows.BudgetBytes = append(rows.BudgetBytes, window.Bytes)
		rows.BudgetBytesAts = append(rows.BudgetBytesAts, window.BytesAt)
	}
}

// remaining is how many reports a source may still send. The window is nil if it has none.
func (s *Service) remaining(source domain.Source, openedAt *time.Time, spent *int32) int {
	limit := s.cfg.Get().BudgetOf(source).SubmissionsPerHour
	if openedAt == nil || !isOpen(*openedAt, time.Now()) {
		return limit
	}
	return max(limit-int(*spent), 0)
}
