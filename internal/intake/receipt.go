package intake

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Receipt returns what has become of a submission.
func (s *Service) Receipt(ctx context.Context, id string) (domain.Receipt, error) {
	reportID, observationID, ok := domain.ReceiptSubjects(id)
	if !ok {
		return domain.Receipt{}, ErrNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, StoreTimeout)
	defer cancel()
	receipt, err := s.reportReceipt(ctx, reportID)
	if store.IsNotFound(err) {
		receipt, err = s.observationReceipt(ctx, observationID)
	}
	if err != nil {
		return domain.Receipt{}, s.lookupError("read a receipt", err)
	}
	receipt.ID = id
	if receipt.Hints == nil {
		receipt.Hints = []string{}
	}
	return receipt, nil
}

func (s *Service) lookupError(step string, err error) error {
	if store.IsNotFound(err) {
		return ErrNotFound
	}
	return s.unavailable(step, err)
}

func (s *Service) reportReceipt(ctx context.Context, id string) (domain.Receipt, error) {
	row, err := s.db.ReadReportReceipt(ctx, id)
	if err != nil {
		return domain.Receipt{}, err
	}
	receipt := domain.Receipt{
		FeedbackID: &id, Status: domain.ReceiptAccepted, TriagedAt: row.TriagedAt, ProblemID: row.ProblemID,
		BudgetRemaining: s.remaining(row.Source, row.OpenedAt, row.Submissions),
		KnownIssue:      knownIssue(row.ProblemStatus, row.Resolution, row.Workaround, row.FixedIn),
	}
	if row.TriagedAt != nil {
		receipt.QualityScore = &row.Score
	}
	if err := json.Unmarshal(row.Hints, &receipt.Hints); err != nil {
		return domain.Receipt{}, fmt.Errorf("read hints: %w", err)
	}
	if founder := said(row.FounderID); founder != nil && *founder != id {
		receipt.Status, receipt.DuplicateOf = domain.ReceiptDuplicate, row.ProblemID
	}
	switch {
	case row.RejectedAt != nil:
		receipt.Status, receipt.Reason = domain.ReceiptRejected, said(&row.RejectionReason)
	case row.EvidenceRequest.OpenAt(time.Now()):
		receipt.Status, receipt.EvidenceRequest = domain.ReceiptNeedsEvidence, row.EvidenceRequest
		if receipt.EvidenceRequest.Types == nil {
			receipt.EvidenceRequest.Types = []domain.EvidenceType{}
		}
	}
	return receipt, nil
}

func (s *Service) observationReceipt(ctx context.Context, id string) (domain.Receipt, error) {
	row, err := s.db.ReadObservationReceipt(ctx, id)
	if err != nil {
		return domain.Receipt{}, err
	}
	return domain.Receipt{
		ObservationID: id, Status: domain.ReceiptAccepted, TriagedAt: row.TriagedAt, ProblemID: row.ProblemID,
		BudgetRemaining: s.remaining(row.Source, row.OpenedAt, row.Submissions),
		KnownIssue:      knownIssue(row.ProblemStatus, row.Resolution, row.Workaround, row.FixedIn),
	}, nil
}

// knownIssue is nil until an operator or a release has said something about the problem.
func knownIssue(status, resolution string, workaround, fixedIn *string) *domain.KnownIssue {
	known := domain.KnownIssue{
		Status: domain.Status(status), Resolution: said(new(domain.Resolution(resolution))),
		Workaround: said(workaround), FixedIn: said(fixedIn),
	}
	if known == (domain.KnownIssue{Status: domain.StatusOpen}) {
		return nil
	}
	return &known
}

// said turns empty text into nil.
func said[T ~string](text *T) *T {
	if text == nil || *text == "" {
		return nil
	}
	return text
}
