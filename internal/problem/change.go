// Package problem is the one way to change a problem. Whoever changes it, its rank follows, its
// timeline is written, and its destinations, receipts and pages hear of it, all in
// the caller's transaction.
package problem

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Change is a locked problem. Set its fields or call its methods, then Save.
type Change struct {
	store.Problem
	q      *store.Queries
	before store.Problem
	events []Event
	// arrivals are counted when the change is saved.
	arrivals []arrival
	// sourceNews means that a source is new, or has newly called it critical, which may free a held problem.
	sourceNews bool
	// newToken means that this source has a token, which the caps on anonymous sources do not hold.
	newToken bool
	// newCriticalToken means that a token has called it critical for the first time.
	newCriticalToken bool
	// calledCritical is when the latest critical report of this change was received, or nil.
	calledCritical *time.Time
}

// Event is an entry for the problem's timeline. Detail never quotes an agent.
type Event struct {
	Kind     domain.EventKind
	Actor    string
	Detail   string
	ReportID string
	// At is now when zero.
	At time.Time
	// Announce tells the problem's thread and issue, if it has them.
	Announce bool

	topic domain.Topic
}

// Lock holds a problem until the transaction ends. Lock several in the order of their ids, and before any report.
func Lock(ctx context.Context, q *store.Queries, id string) (*Change, error) {
	row, err := q.LockProblem(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("lock problem: %w", err)
	}
	return &Change{Problem: row, q: q, before: row}, nil
}

// LockSurvivors locks problems and returns them by id. One that has been merged gives way to the one that took it.
func LockSurvivors(ctx context.Context, q *store.Queries, ids []string) (map[string]*Change, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := q.LockProblems(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("lock problems: %w", err)
	}
	locked, survivors := changesOf(q, rows), make(map[string]*Change, len(rows))
	for _, id := range ids {
		for next := id; next != ""; next = locked[next].MergedInto {
			if locked[next] == nil {
				if locked[next], err = Lock(ctx, q, next); err != nil {
					return nil, err
				}
			}
			survivors[id] = locked[next]
		}
	}
	return survivors, nil
}

// LockReport locks a report and, first, its problem. The change is nil while the report has none.
func LockReport(ctx context.Context, q *store.Queries, id string) (store.Report, *Change, error) {
	problemID, err := q.ProblemOfReport(ctx, id)
	if err != nil {
		return store.Report{}, nil, fmt.Errorf("find report: %w", err)
	}
	for {
		var change *Change
		if problemID != "" {
			if change, err = Lock(ctx, q, problemID); err != nil {
				return store.Report{}, nil, err
			}
		}
		report, err := q.LockReportRow(ctx, id)
		if err != nil {
			return store.Report{}, nil, fmt.Errorf("lock report: %w", err)
		}
		if report.ProblemID == nil {
			return report, nil, nil
		}
		if change != nil && change.ID == *report.ProblemID {
			return report, change, nil
		}
		// It was triaged or moved in between, or its problem was merged.
		problemID = *report.ProblemID
	}
}

// Create makes an empty problem, to be filled by AddReport, AddObservation or Include.
func Create(ctx context.Context, q *store.Queries, workspace, origin string, at time.Time) (*Change, error) {
	id := domain.NewID(domain.ProblemPrefix, at)
	created, err := CreateAll(ctx, q, store.InsertProblemsParams{Workspace: workspace, Origin: origin, Ids: []string{id}, Ats: []time.Time{at}})
	return created[id], err
}

// CreateAll is Create for several problems with given ids, by which it returns them.
func CreateAll(ctx context.Context, q *store.Queries, wanted store.InsertProblemsParams) (map[string]*Change, error) {
	rows, err := q.InsertProblems(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("create problem: %w", err)
	}
	return changesOf(q, rows), nil
}

func changesOf(q *store.Queries, rows []store.Problem) map[string]*Change {
	changes := make(map[string]*Change, len(rows))
	for _, row := range rows {
		changes[row.ID] = &Change{Problem: row, q: q, before: row}
	}
	return changes
}

// Record adds an event to the timeline when the change is saved.
func (c *Change) Record(event Event) {
	if event.At.IsZero() {
		event.At = time.Now()
	}
	c.events = append(c.events, event)
}
