package intake

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
)

// Attached names the evidence that was added to a report.
type Attached struct {
	FeedbackID  string    `json:"feedback_id"`
	EvidenceIDs []string  `json:"evidence_ids"`
	CreatedAt   time.Time `json:"created_at"`
}

// attachment is one request to add evidence.
type attachment struct {
	reportID string
	// hashes are of what was sent: its evidence, its JSON, or both. The first is the one to look up.
	hashes   []string
	evidence []domain.Evidence
}

// Attach adds evidence to a report and has it scored again. Knowing the report's id is the permission, and the
// report's source pays for the bytes. Repeating an attachment stores nothing and gives the first answer again.
func (s *Service) Attach(ctx context.Context, reportID string, evidence []domain.Evidence) (Attached, error) {
	return s.attachEvidence(ctx, attachment{reportID: reportID, evidence: evidence})
}

// AttachJSON is Attach for the body of a request. A large one is parsed only if its source can afford it.
func (s *Service) AttachJSON(ctx context.Context, reportID string, body []byte) (_ Attached, err error) {
	a := attachment{reportID: reportID}
	if len(body) >= costlyBytes && domain.IsID(domain.ReportPrefix, reportID) {
		a.hashes = []string{s.hashAttachment(body)}
		if _, earlier, err := s.precheckAttachment(ctx, a); err != nil || earlier.FeedbackID != "" {
			return earlier, s.attachError(err)
		}
	}
	if a.evidence, err = protocol.ParseAttachment(body); err != nil {
		return Attached{}, err
	}
	return s.attachEvidence(ctx, a)
}

func (s *Service) hashAttachment(said []byte) string {
	return hex.EncodeToString(s.db.Sign("attachment", said))
}

func (s *Service) attachEvidence(ctx context.Context, a attachment) (_ Attached, err error) {
	if !domain.IsID(domain.ReportPrefix, a.reportID) {
		return Attached{}, ErrNotFound
	}
	if a.evidence, err = protocol.NormalizeAttachment(a.evidence); err != nil {
		return Attached{}, err
	}
	var said []byte
	for _, piece := range a.evidence {
		said = fmt.Appendf(said, "\x00%s\x00%s", piece.Type, piece.Content)
	}
	a.hashes = slices.Insert(a.hashes, 0, s.hashAttachment(said))
	attached, err := s.attach(ctx, a)
	return attached, s.attachError(err)
}

// attachError returns what the agent is told of an error.
func (s *Service) attachError(err error) error {
	_, invalid := errors.AsType[*protocol.ValidationError](err)
	_, limited := errors.AsType[*RateLimitError](err)
	switch {
	case err == nil || invalid || limited || errors.Is(err, ErrUnavailable):
		return err
	case store.IsNotFound(err):
		return ErrNotFound
	}
	return s.unavailable(fmt.Errorf("attach evidence: %w", err))
}

// attach redacts only what may be stored.
func (s *Service) attach(ctx context.Context, a attachment) (attached Attached, err error) {
	source, earlier, err := s.precheckAttachment(ctx, a)
	if err != nil || earlier.FeedbackID != "" {
		return earlier, err
	}
	sender, leave, err := s.senders.enter(source)
	if err != nil {
		return Attached{}, err
	}
	defer leave()
	if evidenceBytes(a.evidence) >= costlyBytes {
		done, err := sender.lockCostly(ctx)
		if err != nil {
			return Attached{}, err
		}
		defer done()
		if _, earlier, err := s.precheckAttachment(ctx, a); err != nil || earlier.FeedbackID != "" {
			return earlier, err
		}
	}
	a.evidence = s.cfg.Get().Redact.Redactor().Evidence(a.evidence)

	ctx, cancel := context.WithTimeout(ctx, StoreTimeout)
	defer cancel()
	err = s.db.InTx(ctx, func(q *store.Queries) (err error) {
		attached, err = s.storeAttachment(ctx, q, source, a)
		return err
	})
	s.db.NoteWrite(err)
	return attached, err
}

// precheckAttachment returns who pays, and the answer that the same attachment got before, if any.
func (s *Service) precheckAttachment(ctx context.Context, a attachment) (_ domain.Source, earlier Attached, _ error) {
	ctx, cancel := context.WithTimeout(ctx, StoreTimeout)
	defer cancel()
	report, err := s.db.FindAttachment(ctx, a.hashes[0], a.reportID)
	if err != nil {
		return "", earlier, err
	}
	if err := json.Unmarshal(report.Earlier, &earlier); err != nil || earlier.FeedbackID != "" {
		return "", earlier, err
	}
	// Attachments from before hashes were kept are known only by their redacted text.
	if !report.Unhashed {
		if err := checkRoom(int(report.Pieces), a.evidence); err != nil {
			return "", earlier, err
		}
	}
	window, err := s.db.GetBudget(ctx, report.Source)
	if err != nil && !store.IsNotFound(err) {
		return "", earlier, err
	}
	return report.Source, earlier, s.spendOnAttachment(&window, report.Source, a)
}

func (s *Service) spendOnAttachment(window *store.Budget, source domain.Source, a attachment) error {
	return spendStorage(window, s.cfg.Get().BudgetOf(source), attachmentCost(a.evidence), time.Now())
}

func checkRoom(held int, evidence []domain.Evidence) error {
	if held+len(evidence) > domain.MaxEvidence {
		return protocol.Invalid("evidence", protocol.CodeTooMany,
			"must have at most %d pieces in all, and the report already has %d", domain.MaxEvidence, held)
	}
	return nil
}

func (s *Service) storeAttachment(
	ctx context.Context, q *store.Queries, source domain.Source, a attachment,
) (Attached, error) {
	report, err := q.LockReportEvidence(ctx, a.reportID)
	if err != nil {
		return Attached{}, fmt.Errorf("lock the report: %w", err)
	}
	var held []domain.Evidence
	if err := json.Unmarshal(report.Evidence, &held); err != nil {
		return Attached{}, fmt.Errorf("read its evidence: %w", err)
	}
	if earlier := sameAttachment(held, a.evidence); earlier != nil {
		return Attached{a.reportID, evidenceIDs(earlier), earlier[0].AttachedAt}, nil
	}
	if err := checkRoom(len(held), a.evidence); err != nil {
		return Attached{}, err
	}
	now := time.Now().UTC()
	nameEvidence(a.evidence, now)
	for i := range a.evidence {
		a.evidence[i].AttachedAt = now
	}
	attached := Attached{a.reportID, evidenceIDs(a.evidence), now}
	added, err := json.Marshal(a.evidence)
	if err != nil {
		return Attached{}, fmt.Errorf("encode the evidence: %w", err)
	}
	answers := map[string]Attached{}
	for _, hash := range a.hashes {
		answers[hash] = attached
	}
	answer, err := json.Marshal(answers)
	if err != nil {
		return Attached{}, fmt.Errorf("encode the answer: %w", err)
	}
	if err := q.AppendReportEvidence(ctx, store.AppendReportEvidenceParams{
		ID: a.reportID, Evidence: added, Answer: answer, CallIds: callid.Quoted(domain.Submission{Evidence: a.evidence}),
	}); err != nil {
		return Attached{}, fmt.Errorf("append: %w", err)
	}
	_, err = q.Enqueue(ctx, store.EnqueueParams{
		Workspace: report.Workspace, Job: domain.JobEvidenceAttached, SubjectID: a.reportID,
		Priority: domain.OutboxCritical,
	})
	if err != nil {
		return Attached{}, fmt.Errorf("enqueue: %w", err)
	}
	// The budget is locked last, because a whole batch of other sources' reports may wait for it.
	windows, err := q.LockBudgets(ctx, []string{string(source)})
	if err != nil {
		return Attached{}, fmt.Errorf("lock the budget: %w", err)
	}
	window := windows[0]
	if err := s.spendOnAttachment(&window, source, a); err != nil {
		return Attached{}, err
	}
	if err := q.SaveBudgetBytes(ctx, source, window.Bytes, window.BytesAt); err != nil {
		return Attached{}, fmt.Errorf("charge the budget: %w", err)
	}
	return attached, q.Notify(ctx, []string{a.reportID})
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
