// Package retention deletes what has outlived the policy, in batches small enough to hold up nothing.
// A live problem keeps its title, its counts and what it attracts.
package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

const batch = 500

// Expire deletes one batch of each kind of row from before the cut-off, and says whether there may be more.
func Expire(ctx context.Context, db *store.DB, before time.Time) (more bool, err error) {
	submissions, err := db.ListExpiredSubmissions(ctx,
		domain.FirstID(domain.ReportPrefix, before), batch, domain.FirstID(domain.ObservationPrefix, before))
	if err != nil {
		return false, fmt.Errorf("list expired submissions: %w", err)
	}
	byProblem := map[string][]string{}
	for _, s := range submissions {
		byProblem[s.ProblemID] = append(byProblem[s.ProblemID], s.ID)
	}
	for problemID, ids := range byProblem {
		if err := db.InTx(ctx, func(q *store.Queries) error { return expireFrom(ctx, q, problemID, ids) }); err != nil {
			return false, err
		}
	}
	dead, err := db.ExpireProblems(ctx, domain.FirstID(domain.ProblemPrefix, before), before, batch)
	if err != nil {
		return false, fmt.Errorf("delete problems: %w", err)
	}
	records, err := db.ExpireRecords(ctx, before, batch)
	if err != nil {
		return false, fmt.Errorf("delete records: %w", err)
	}
	if err := db.ExpireCommands(ctx); err != nil {
		return false, fmt.Errorf("delete the records of commands: %w", err)
	}
	calls, err := db.ExpireCalls(ctx, before, batch)
	if err != nil {
		return false, fmt.Errorf("delete calls: %w", err)
	}
	return int64(len(submissions))+dead+records+calls > 0, nil
}

// expireFrom deletes submissions of one problem, or of none, unless an operator has just moved them.
func expireFrom(ctx context.Context, q *store.Queries, problemID string, ids []string) (err error) {
	var change *problem.Change
	if problemID != "" {
		if change, err = problem.Lock(ctx, q, problemID); err != nil {
			return err
		}
	}
	reportIDs, err := q.StillInProblem(ctx, ids, problemID)
	if err != nil {
		return fmt.Errorf("check reports: %w", err)
	}
	reports, err := q.DeleteReports(ctx, reportIDs)
	if err != nil {
		return fmt.Errorf("delete reports: %w", err)
	}
	times, err := q.ExpireObservations(ctx, ids, problemID)
	if err != nil {
		return fmt.Errorf("delete observations: %w", err)
	}
	if err := q.BarUndo(ctx, "retention has deleted some of its reports since", []string{problemID}, ids); err != nil {
		return fmt.Errorf("delete what commands recorded of them: %w", err)
	}
	if change == nil {
		return nil
	}
	change.ExpiredObservations += int64(len(times))
	for _, report := range reports {
		if times = append(times, report.ReceivedAt); report.Counted {
			change.ExpiredReports++
		}
	}
	change.ExpiredUntil = slices.MaxFunc(append(times, change.ExpiredUntil), time.Time.Compare)
	if err := change.Expire(ctx, reportIDs); err != nil {
		return err
	}
	// Any report may be quoted in the stored message or issue, as a further account.
	shownTextGone := change.BestID == "" || len(reportIDs) > 0
	if err := q.ExpireSourcesAndHours(ctx, problemID, shownTextGone, change.ExpiredUntil); err != nil {
		return fmt.Errorf("expire sources and hours: %w", err)
	}
	return change.SaveUnseen(ctx)
}
