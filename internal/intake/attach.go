package intake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// Attached names the evidence that was added to a report.
type Attached struct {
	FeedbackID  string    `json:"feedback_id"`
	EvidenceIDs []string  `json:"evidence_ids"`
	CreatedAt   time.Time `json:"created_at"`
}

// Attach adds evidence to a report and has it scored again. Knowing the report's id is the permission.
// Repeating an attachment stores nothing and gives the first answer again.
func (s *Service) Attach(ctx context.Context, reportID string, evidence []domain.Evidence) (Attached, error) {
	if !domain.IsID(domain.ReportPrefix, reportID) {
		return Attached{}, ErrNotFound
	}
	evidence, err := protocol.NormalizeAttachment(evidence)
	if err != nil {
		return Attached{}, err
	}
	evidence = s.cfg.Get().Redact.Redactor().Evidence(evidence)

	ctx, cancel := context.WithTimeout(ctx, StoreTimeout)
	defer cancel()
	var stored []domain.Evidence
	err = s.db.InTx(ctx, func(q *store.Queries) (err error) {
		stored, err = attach(ctx, q, reportID, evidence)
		return err
	})
	if _, invalid := errors.AsType[*protocol.ValidationError](err); invalid {
		return Attached{}, err
	}
	if store.IsNotFound(err) {
		return Attached{}, ErrNotFound
	}
	if err != nil {
		return Attached{}, s.unavailable(fmt.Errorf("attach evidence: %w", err))
	}
	return Attached{FeedbackID: reportID, EvidenceIDs: evidenceIDs(stored), CreatedAt: stored[0].AttachedAt}, nil
}

func attach(ctx context.Context, q *store.Queries, reportID string, evidence []domain.Evidence) ([]domain.Evidence, error) {
	report, err := q.LockReportEvidence(ctx, reportID)
	if err != nil {
		return nil, fmt.Errorf("lock the report: %w", err)
	}
	var held []domain.Evidence
	if err := json.Unmarshal(report.Evidence, &held); err != nil {
		return nil, fmt.Errorf("read its evidence: %w", err)
	}
	if earlier := sameAttachment(held, evidence); earlier != nil {
		return earlier, nil
	}
	if len(held)+len(evidence) > domain.MaxEvidence {
		return nil, protocol.Invalid("evidence", protocol.CodeTooMany,
			"must have at most %d pieces in all, and the report already has %d", domain.MaxEvidence, len(held))
	}
	now := time.Now().UTC()
	nameEvidence(evidence, now)
	for i := range evidence {
		evidence[i].AttachedAt = now
	}
	added, err := json.Marshal(evidence)
	if err != nil {
		return nil, fmt.Errorf("encode the evidence: %w", err)
	}
	if err := q.AppendReportEvidence(ctx, added, reportID); err != nil {
		return nil, fmt.Errorf("append: %w", err)
	}
	_, err = q.Enqueue(ctx, store.EnqueueParams{
		Workspace: report.Workspace, Job: domain.JobEvidenceAttached, SubjectID: reportID, Priority: domain.PriorityCritical,
	})
	if err != nil {
		return nil, fmt.Errorf("enqueue: %w", err)
	}
	return evidence, q.Notify(ctx, []string{notify.Outbox, reportID})
}

// sameAttachment returns the pieces of an earlier attachment that said exactly the same, or nil.
func sameAttachment(held, evidence []domain.Evidence) []domain.Evidence {
	for _, first := range held {
		together := slices.DeleteFunc(slices.Clone(held), func(e domain.Evidence) bool { return !e.AttachedAt.Equal(first.AttachedAt) })
		same := slices.EqualFunc(together, evidence, func(a, b domain.Evidence) bool { return a.Type == b.Type && a.Content == b.Content })
		if same && first.IsAttachment() {
			return together
		}
	}
	return nil
}
