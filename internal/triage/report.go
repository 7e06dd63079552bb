package triage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/route"
	"earshot/internal/store"
)

// reviewWait is how long the report that founded a problem waits for an operator.
const reviewWait = 7 * 24 * time.Hour

// filing asks for a report to be filed with a score.
type filing struct {
	id     string
	scored domain.Scored
}

// filed is the answer to a filing.
type filed struct {
	waits domain.Waits
	// took is the time from acceptance to triage, or zero if the report had been triaged before.
	took time.Duration
}

// newReport is a locked report that is being triaged.
type newReport struct {
	*store.Report
	item *item
}

// fileNew triages reports in the order of their arrival. It gives nil for one that is not new or must be filed alone.
func (p *Pipeline) fileNew(ctx context.Context, q *store.Queries, batch []filing) ([]*filed, error) {
	now := time.Now()
	reports, err := p.lockNew(ctx, q, batch, now)
	if err != nil || len(reports) == 0 {
		return make([]*filed, len(batch)), err
	}
	var items []*item
	for _, r := range reports {
		if r.RejectedAt == nil {
			items = append(items, r.item)
		}
	}
	changed, err := p.place(ctx, q, items)
	if err != nil {
		return nil, err
	}
	reports = slices.DeleteFunc(reports, func(r newReport) bool { return r.item.postponed })
	var ids []string
	byID := map[string]*filed{}
	for _, r := range reports {
		if err := p.join(ctx, q, r, now); err != nil {
			return nil, err
		}
		ids, byID[r.ID] = append(ids, r.ID), &filed{waits: waitsOf(r.Report, r.item.problem), took: now.Sub(r.ReceivedAt)}
	}
	if err := q.Together(ctx, func(q *store.Queries) error { return writeNew(ctx, q, reports) }); err != nil {
		return nil, fmt.Errorf("store triage: %w", err)
	}
	done := make([]*filed, len(batch))
	for i, f := range batch {
		done[i] = byID[f.id]
	}
	return done, problem.SaveArrivals(ctx, q, changed, ids...)
}

// lockNew locks the reports that are not triaged yet, and fills in what each says by itself.
func (p *Pipeline) lockNew(ctx context.Context, q *store.Queries, batch []filing, now time.Time) ([]newReport, error) {
	scores := map[string]domain.Scored{}
	for _, f := range batch {
		scores[f.id] = f.scored
	}
	rows, err := q.LockUntriagedReports(ctx, slices.Collect(maps.Keys(scores)))
	if err != nil {
		return nil, fmt.Errorf("lock reports: %w", err)
	}
	reports := make([]newReport, len(rows))
	for i := range rows {
		r := &rows[i].Report
		it := p.describe(r.ID, r.Origin, r.Body.AsFiled(), r.Gateway, r.ReceivedAt)
		it.isReport = true
		r.TriagedAt, r.Workspace = &now, it.pool.Workspace
		r.Title, r.Agent, r.Category, r.Operation = r.Body.Title, r.Body.Agent.Name(), r.Body.Category, it.operation
		assess(r, scores[r.ID])
		if rows[i].Blocked && r.RejectedAt == nil {
			r.RejectedAt, r.RejectionReason = &now, domain.BlockedReason
		}
		reports[i] = newReport{r, it}
	}
	return reports, nil
}

// join adds a report to the problem that it was given, if any.
func (p *Pipeline) join(ctx context.Context, q *store.Queries, r newReport, now time.Time) error {
	problem, found := r.item.problem, r.item.found
	if problem == nil {
		return nil
	}
	r.ProblemID, r.Workspace, r.GroupingReason, r.Resembles = &problem.ID, problem.Workspace, found.Reason, found.Similar
	problem.AddReport(r.Report)
	if problem.FounderID == r.ID {
		problem.SuspectSince = &r.ReceivedAt
		if err := p.route(ctx, q, problem, r.Body, r.Gateway); err != nil {
			return err
		}
	}
	p.askOnArrival(r.Report, problem, now)
	return nil
}

func writeNew(ctx context.Context, q *store.Queries, reports []newReport) (err error) {
	for _, r := range reports {
		err = errors.Join(err, writeReport(ctx, q, r.Report, searchWords(r.Body)))
		if problem := r.item.problem; problem != nil {
			err = errors.Join(err, r.item.lesson.Store(ctx, q, problem.ID), suggestMerges(ctx, q, problem, r.item.found))
		}
	}
	return err
}

func assess(r *store.Report, scored domain.Scored) {
	r.Assessment, r.AssessedEvidence = &scored.Assessment, int32(scored.Evidence)
	r.Score, r.Criticality = scored.Assessment.Score, scored.Assessment.Criticality
}

func (p *Pipeline) route(ctx context.Context, q *store.Queries, problem *problem.Change, body domain.Submission, gw *domain.GatewayRecord) (err error) {
	problem.Route, err = p.router.Route(ctx, q, route.Case{
		Workspace: problem.Workspace, Report: body, Gateway: gw, Criticality: problem.Criticality,
	})
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	return nil
}

// saveReport stores a report that was triaged before and its problem, which may be nil.
func saveReport(ctx context.Context, q *store.Queries, r *store.Report, change *problem.Change) (domain.Waits, error) {
	if err := writeReport(ctx, q, r, ""); err != nil {
		return domain.Waits{}, err
	}
	var changed []*problem.Change
	if change != nil {
		changed = append(changed, change)
	}
	return waitsOf(r, change), problem.SaveArrivals(ctx, q, changed, r.ID)
}

// waitsOf says what a report's workflow should wait for.
func waitsOf(r *store.Report, problem *problem.Change) (waits domain.Waits) {
	if r.EvidenceRequest != nil {
		waits.Evidence = r.EvidenceRequest.ExpiresAt
	}
	if problem != nil && problem.FounderID == r.ID && problem.Status == domain.StatusOpen && r.Status == "" && r.RejectedAt == nil {
		waits.Operator = r.ReceivedAt.Add(reviewWait)
	}
	return waits
}

func writeReport(ctx context.Context, q *store.Queries, r *store.Report, words string) error {
	jobs := []string{string(domain.JobTriage), string(domain.JobWake)}
	// Evidence that came while the report was being scored still needs its signal.
	if int(r.AssessedEvidence) >= len(r.Body.Evidence) {
		jobs = append(jobs, string(domain.JobEvidenceAttached))
	}
	var due *time.Time
	if r.EvidenceRequest != nil {
		due = &r.EvidenceRequest.ExpiresAt
	}
	if err := q.SaveTriage(ctx, store.SaveTriageParams{
		ID: r.ID, Jobs: jobs, Words: words, Workspace: r.Workspace, TriagedAt: r.TriagedAt, ProblemID: r.ProblemID,
		Title: r.Title, Agent: r.Agent, Category: r.Category, Operation: r.Operation,
		Score: r.Score, Criticality: r.Criticality, Assessment: r.Assessment, AssessedEvidence: r.AssessedEvidence,
		GroupingReason: r.GroupingReason, Resembles: r.Resembles, RejectedAt: r.RejectedAt, RejectionReason: r.RejectionReason,
		EvidenceRequest: r.EvidenceRequest, EvidenceDueAt: due,
	}); err != nil {
		return fmt.Errorf("update report: %w", err)
	}
	return nil
}

// searchWords is the text that a report is found by. Punctuation goes, or Postgres would keep a path as one word.
func searchWords(s domain.Submission) string {
	text := s.Title + " " + s.Surface + " " + s.Summary
	if s.Tool != nil {
		text += " " + s.Tool.Name + " " + s.Tool.Expected + " " + s.Tool.Actual
	}
	return strings.Map(func(r rune) rune {
		if domain.IsWordBreak(r) {
			return ' '
		}
		return r
	}, text)
}
