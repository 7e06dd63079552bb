package pipeline

import (
	"context"
	"fmt"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/problems"
	"earshot/internal/store"
	"earshot/internal/triage"
)

func (p *Pipeline) fileNew(ctx context.Context, q *store.Queries, r *store.Report, scored domain.Scored, blocked bool) (domain.Waits, error) {
	now := time.Now()
	item := p.describe(r.ID, r.Origin, r.Body.AsFiled(), r.Gateway, r.ReceivedAt)
	r.TriagedAt, r.Workspace = &now, item.pool.Workspace
	r.Title, r.Agent, r.Category, r.Operation = r.Body.Title, r.Body.Agent.Name(), r.Body.Category, item.operation
	assess(r, scored)
	metrics.TriageSeconds.Observe(now.Sub(r.ReceivedAt).Seconds())
	if blocked && r.RejectedAt == nil {
		r.RejectedAt, r.RejectionReason = &now, domain.BlockedReason
	}
	if r.RejectedAt != nil {
		return saveReport(ctx, q, r, nil, searchWords(r.Body))
	}

	problem, found, err := p.place(ctx, q, item)
	if err != nil {
		return domain.Waits{}, err
	}
	r.ProblemID, r.Workspace, r.GroupingReason, r.Resembles = &problem.ID, problem.Workspace, found.Reason, found.Similar
	if err := problem.AddReport(ctx, r); err != nil {
		return domain.Waits{}, err
	}
	if err := p.index.Learn(ctx, q, r.Origin, problem.ID, r.ID, item.doc); err != nil {
		return domain.Waits{}, fmt.Errorf("index report: %w", err)
	}
	if err := suggestMerges(ctx, q, problem, found); err != nil {
		return domain.Waits{}, err
	}
	if problem.FounderID == r.ID {
		problem.SuspectSince = &r.ReceivedAt
		if err := p.route(ctx, q, problem, r.Body, r.Gateway); err != nil {
			return domain.Waits{}, err
		}
	}
	p.askOnArrival(r, problem, now)
	return saveReport(ctx, q, r, problem, searchWords(r.Body))
}

func assess(r *store.Report, scored domain.Scored) {
	r.Assessment, r.AssessedEvidence = &scored.Assessment, int32(scored.Evidence)
	r.Score, r.Criticality = scored.Assessment.Score, scored.Assessment.Criticality
}

func (p *Pipeline) route(ctx context.Context, q *store.Queries, problem *problems.Change, body domain.Submission, gw *domain.GatewayRecord) (err error) {
	problem.Route, err = p.router.Route(ctx, q, triage.Case{
		Workspace: problem.Workspace, Report: body, Gateway: gw, Criticality: problem.Criticality,
	})
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	return nil
}

// saveReport stores a report and its problem, which may be nil, and says what its workflow should wait for.
func saveReport(ctx context.Context, q *store.Queries, r *store.Report, problem *problems.Change, words string) (domain.Waits, error) {
	jobs := []string{string(domain.JobTriage), string(domain.JobWake)}
	// Evidence that came while the report was being scored still needs its signal.
	if int(r.AssessedEvidence) >= len(r.Body.Evidence) {
		jobs = append(jobs, string(domain.JobEvidenceAttached))
	}
	var waits domain.Waits
	var due *time.Time
	if r.EvidenceRequest != nil {
		due, waits.Evidence = &r.EvidenceRequest.ExpiresAt, r.EvidenceRequest.ExpiresAt
	}
	if err := q.SaveTriage(ctx, store.SaveTriageParams{
		ID: r.ID, Jobs: jobs, Words: words, Workspace: r.Workspace, TriagedAt: r.TriagedAt, ProblemID: r.ProblemID,
		Title: r.Title, Agent: r.Agent, Category: r.Category, Operation: r.Operation,
		Score: r.Score, Criticality: r.Criticality, Assessment: r.Assessment, AssessedEvidence: r.AssessedEvidence,
		GroupingReason: r.GroupingReason, Resembles: r.Resembles, RejectedAt: r.RejectedAt, RejectionReason: r.RejectionReason,
		EvidenceRequest: r.EvidenceRequest, EvidenceDueAt: due,
	}); err != nil {
		return waits, fmt.Errorf("update report: %w", err)
	}
	if problem == nil {
		return waits, q.Notify(ctx, []string{r.ID})
	}
	if problem.FounderID == r.ID && problem.Status == domain.StatusOpen && r.Status == "" && r.RejectedAt == nil {
		waits.Operator = r.ReceivedAt.Add(reviewWait)
	}
	return waits, problem.SaveArrivals(ctx, r.ID)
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
