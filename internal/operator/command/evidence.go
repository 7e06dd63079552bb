package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/triage"
)

const defaultAsk = "Please attach the request and the response, and the steps that reproduce this."

func (r *run) askReport(ctx context.Context) error {
	switch {
	case r.report.RejectedAt != nil:
		return refusal.Conflict("a rejected report cannot be asked for evidence")
	case len(r.report.Body.Evidence) >= domain.MaxEvidence:
		return refusal.Conflict("this report already has %d pieces of evidence, which is all that it can hold", domain.MaxEvidence)
	case r.alreadyAsks(r.report.EvidenceRequest):
		return nil
	}
	return r.ask(ctx, r.report.ID, r.report.Workspace)
}

// askProblem leaves the request for the next agents to report the problem, since the first is usually gone.
func (r *run) askProblem(ctx context.Context) error {
	p := r.problem
	if r.alreadyAsks(p.EvidenceRequest) {
		return nil
	}
	reportID, err := r.q.ReportToAsk(ctx, p.ID, p.BestID, domain.MaxEvidence)
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("choose a report to ask: %w", err)
	}
	p.EvidenceRequest = &domain.EvidenceRequest{
		Message: r.askMessage(), Types: r.cmd.Types, ExpiresAt: r.now.Add(r.cfg.Get().EvidenceTimeout).UTC().Truncate(time.Millisecond),
	}
	if p.Status == domain.StatusOpen {
		p.Status = domain.StatusReviewed
	}
	if reportID != "" {
		// The report's workflow announces the request, so the thread is not told twice.
		r.decide(domain.EventEvidenceRequested, "Evidence requested", "The next agents to report it will be asked too.")
		return r.ask(ctx, reportID, p.Workspace)
	}
	p.LastAction, r.result.Changed = "Evidence requested by "+r.who.Name, true
	p.Record(problem.Event{Kind: domain.EventEvidenceRequested, Actor: r.who.Name, Detail: r.askMessage(), Announce: true})
	r.touch(p)
	return nil
}

func (r *run) askMessage() string { return cmp.Or(r.cmd.Message, defaultAsk) }

func (r *run) alreadyAsks(request *domain.EvidenceRequest) bool {
	return request.OpenAt(r.now) && request.Message == r.askMessage() && slices.Equal(request.Types, r.cmd.Types)
}

// ask signals a report's workflow through the outbox, unless the same request is already on its way.
func (r *run) ask(ctx context.Context, reportID, workspace string) error {
	r.askedReport, r.result.Pending = reportID, true
	last, err := r.q.LastPendingAsk(ctx, reportID)
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("look for a pending request: %w", err)
	}
	if last.Payload != nil && last.Payload.Message == r.askMessage() && slices.Equal(last.Payload.Types, r.cmd.Types) {
		r.asked = last.ID
		return nil
	}
	r.result.Changed = true
	r.asked, err = triage.Enqueue(ctx, r.q, workspace, domain.JobRequestEvidence, reportID,
		&domain.EvidenceAsk{Message: r.askMessage(), Types: r.cmd.Types, Actor: r.who.Name, Command: r.commandID})
	return err
}

// awaitAsk waits for the workflow to apply the request, which it does by deleting the outbox entry.
func (r *run) awaitAsk(ctx context.Context, deadline time.Time) error {
	woken, cancel := r.hub.Subscribe(r.askedReport)
	defer cancel()
	timeout := time.After(time.Until(deadline))
	for {
		pending, err := r.db.IsEntryPending(ctx, r.asked)
		if err != nil {
			return fmt.Errorf("look for the pending request: %w", err)
		}
		if !pending {
			r.result.Pending = false
			if r.result.Status == domain.StatusOpen && (r.report == nil || r.report.Status == "") {
				r.result.Status = domain.StatusReviewed
			}
			return nil
		}
		select {
		case <-woken:
		case <-timeout:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}
