package triage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/score"
	"earshot/internal/store"
)

// askOnArrival passes on an operator's open request, or asks a thin first report for what it lacks.
func (p *Pipeline) askOnArrival(r *store.Report, change *problem.Change, now time.Time) {
	if len(r.Body.Evidence) >= domain.MaxEvidence {
		return
	}
	if change.EvidenceRequest.OpenAt(now) {
		r.EvidenceRequest = change.EvidenceRequest
		return
	}
	if r.Via.ReadsReceipts() && change.FirstReportID == r.ID && r.Category.IsDefect() && r.Score < domain.ActionableScore {
		message, types := score.MissingEvidence(r.Body, *r.Assessment)
		r.EvidenceRequest = p.newRequest(message, types, now)
		change.Record(problem.Event{Kind: domain.EventEvidenceRequested, Detail: message, ReportID: r.ID})
	}
}

func (p *Pipeline) newRequest(message string, types []domain.EvidenceType, now time.Time) *domain.EvidenceRequest {
	return &domain.EvidenceRequest{
		Message: message, Types: append([]domain.EvidenceType{}, types...),
		ExpiresAt: now.Add(p.cfg.Get().EvidenceTimeout).UTC().Truncate(time.Millisecond),
	}
}

// RequestEvidence opens the request that an outbox entry carries, once. It does nothing for a report that cannot be asked.
func (p *Pipeline) RequestEvidence(ctx context.Context, id string, entry int64) (result domain.Filed, err error) {
	err = p.db.InTx(ctx, func(q *store.Queries) error {
		r, change, err := problem.LockReport(ctx, q, id)
		if store.IsNotFound(err) {
			return q.FinishEntriesOf(ctx, []string{id})
		}
		if err != nil {
			return err
		}
		ask, err := q.TakeEvidenceAsk(ctx, entry, id)
		if err != nil && !store.IsNotFound(err) {
			return fmt.Errorf("read the request: %w", err)
		}
		if ask != nil && change != nil && r.RejectedAt == nil && len(r.Body.Evidence) < domain.MaxEvidence {
			if err := q.ResumeCommand(ctx, ask.Command); err != nil {
				return fmt.Errorf("record the request: %w", err)
			}
			r.EvidenceRequest = p.newRequest(ask.Message, ask.Types, time.Now())
			if err := markReviewed(ctx, q, change, id); err != nil {
				return err
			}
			change.LastAction = "Evidence requested by " + ask.Actor
			change.Record(problem.Event{
				Kind: domain.EventEvidenceRequested, Actor: ask.Actor, Detail: ask.Message, ReportID: id, Announce: true,
			})
		}
		result, err = saveReport(ctx, q, &r, change)
		return err
	})
	return result, err
}

// markReviewed notes that an operator has looked at an open problem, which ends its first report's wait for one.
func markReviewed(ctx context.Context, q *store.Queries, problem *problem.Change, askedID string) error {
	if problem.Status != domain.StatusOpen {
		return nil
	}
	problem.Status = domain.StatusReviewed
	if problem.FirstReportID == askedID {
		return nil
	}
	_, err := Enqueue(ctx, q, problem.Workspace, domain.JobWake, problem.FirstReportID, nil)
	return err
}

// revisit applies what has happened to a report since it was triaged.
func (p *Pipeline) revisit(ctx context.Context, q *store.Queries, id string, scored domain.Scored) (domain.Filed, error) {
	r, change, err := problem.LockReport(ctx, q, id)
	if store.IsNotFound(err) {
		return domain.Filed{}, q.FinishEntriesOf(ctx, []string{id})
	}
	if err != nil {
		return domain.Filed{}, err
	}
	if r.TriagedAt == nil {
		// It was restored since it was scored, and its entry in the outbox will have it triaged afresh.
		return domain.Filed{}, nil
	}
	counted := change != nil && r.RejectedAt == nil
	added, was := scored.Evidence-int(r.AssessedEvidence), r.Score
	recorded := r.CallUnscored && scored.Recorded && added >= 0
	if recorded || added > 0 {
		assess(&r, scored)
	}
	if recorded && counted {
		if err := p.applyRecord(ctx, q, &r, change); err != nil {
			return domain.Filed{}, err
		}
	}
	switch {
	case added > 0:
		if counted {
			if err := p.applyEvidence(ctx, q, &r, change, added, was); err != nil {
				return domain.Filed{}, err
			}
		}
		r.EvidenceRequest = nil
	case r.EvidenceRequest != nil && !r.EvidenceRequest.OpenAt(time.Now()):
		r.EvidenceRequest = nil
		if counted {
			change.Record(problem.Event{Kind: domain.EventEvidenceLapsed, Detail: "The request for evidence went unanswered.", ReportID: id})
		}
	}
	return saveReport(ctx, q, &r, change)
}

// takeAnswer reports whether new evidence is an answer that someone waits for. Many agents may hold
// a problem's open request, and only the first to answer it counts.
func takeAnswer(ctx context.Context, q *store.Queries, r *store.Report, problem *problem.Change) (bool, error) {
	if r.EvidenceRequest == nil {
		return false, nil
	}
	if problem.EvidenceRequest != nil && problem.EvidenceRequest.Message == r.EvidenceRequest.Message {
		problem.EvidenceRequest = nil
		return true, nil
	}
	asked, err := q.HasEventOfReport(ctx, r.ID, domain.EventEvidenceRequested)
	if err != nil {
		return false, fmt.Errorf("read the report's timeline: %w", err)
	}
	return asked, nil
}

func (p *Pipeline) applyEvidence(ctx context.Context, q *store.Queries, r *store.Report, change *problem.Change, added int, was float64) error {
	if err := change.Reassess(ctx, r); err != nil {
		return err
	}
	answered, err := takeAnswer(ctx, q, r, change)
	if err != nil {
		return err
	}
	var types []string
	for _, e := range r.Body.Evidence[int(r.AssessedEvidence)-added : r.AssessedEvidence] {
		if !slices.Contains(types, string(e.Type)) {
			types = append(types, string(e.Type))
		}
	}
	// Anyone can attach, so only an answer to a request is worth a message of its own.
	change.Record(problem.Event{
		Kind: domain.EventEvidenceAttached, ReportID: r.ID, Announce: answered,
		Detail: fmt.Sprintf("The agent attached %s. The report's score went from %.2f to %.2f.", strings.Join(types, ", "), was, r.Score),
	})
	// Attachments never change what a problem attracts, but they may show that the report belongs elsewhere.
	it := p.describe(r.ID, r.Origin, r.Body, r.Gateway, r.ReceivedAt)
	found, err := p.index.Find(ctx, q, it.pool, it.doc)
	if err != nil {
		return fmt.Errorf("look for a better problem: %w", err)
	}
	if found.ProblemID == "" {
		return nil
	}
	for _, similar := range found.Similar {
		if similar.ProblemID == found.ProblemID {
			found.MergeCandidates = append(found.MergeCandidates, similar)
		}
	}
	return suggestMerges(ctx, q, change, found)
}
