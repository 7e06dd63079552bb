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
	if !domain.IsID(domain.ReceiptPrefix, id) {
		return domain.Receipt{}, ErrNotFound
	}
	return awaitBatch(ctx, s, &s.reads, id, len(id))
}

// readReceipts looks among the observations only if some id is no report's.
func (s *Service) readReceipts(ctx context.Context, ids []string) ([]outcome[domain.Receipt], error) {
	outcomes := make([]outcome[domain.Receipt], len(ids))
	reportIDs, observationIDs := make([]string, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		reportIDs[i], observationIDs[i], _ = domain.ReceiptSubjects(id)
		outcomes[i].err = ErrNotFound
	}
	reports, err := s.db.ReadReportReceipts(ctx, reportIDs)
	if err != nil {
		return nil, fmt.Errorf("read reports' receipts: %w", err)
	}
	for _, row := range reports {
		found := &outcomes[row.Place-1]
		found.value, found.err = s.reportReceipt(reportIDs[row.Place-1], row)
	}
	if len(reports) == len(ids) {
		return outcomes, nil
	}
	observations, err := s.db.ReadObservationReceipts(ctx, observationIDs)
	if err != nil {
		return nil, fmt.Errorf("read observations' receipts: %w", err)
	}
	for _, row := range observations {
		outcomes[row.Place-1] = outcome[domain.Receipt]{value: s.observationReceipt(observationIDs[row.Place-1], row)}
	}
	return outcomes, nil
}

func (s *Service) reportReceipt(id string, row store.ReadReportReceiptsRow) (domain.Receipt, error) {
	receipt := domain.Receipt{
		ID: domain.ReceiptID(id), FeedbackID: &id, Status: domain.ReceiptAccepted, TriagedAt: row.TriagedAt, ProblemID: row.ProblemID,
		BudgetRemaining: s.remaining(row.Source, row.OpenedAt, row.Submissions),
		KnownIssue: knownIssue(problemState{
			row.ProblemStatus, row.Resolution, row.Workaround, row.Explanation, row.FixedIn, row.FixedFrom, row.SureMatch,
		}),
	}
	if row.TriagedAt != nil {
		receipt.QualityScore = &row.Score
	}
	if err := json.Unmarshal(row.Hints, &receipt.Hints); err != nil {
		return domain.Receipt{}, fmt.Errorf("read hints: %w", err)
	}
	if first := orNil(row.FirstReportID); first != nil && *first != id {
		receipt.DuplicateOf = row.ProblemID
	}
	asked := !row.RequestClosed && row.EvidenceRequest.OpenAt(time.Now())
	receipt.Status = domain.StatusOfReceipt(row.RejectedAt != nil, asked, receipt.DuplicateOf != nil)
	if receipt.Status == domain.ReceiptRejected {
		receipt.Reason = orNil(&row.RejectionReason)
	}
	if receipt.Status == domain.ReceiptNeedsEvidence {
		receipt.EvidenceRequest = row.EvidenceRequest
		if receipt.EvidenceRequest.Types == nil {
			receipt.EvidenceRequest.Types = []domain.EvidenceType{}
		}
	}
	return receipt, nil
}

func (s *Service) observationReceipt(id string, row store.ReadObservationReceiptsRow) domain.Receipt {
	return domain.Receipt{
		ID: domain.ReceiptID(id), Hints: []string{},
		ObservationID: id, Status: domain.ReceiptAccepted, TriagedAt: row.TriagedAt, ProblemID: row.ProblemID,
		BudgetRemaining: s.remaining(row.Source, row.OpenedAt, row.Submissions),
		KnownIssue: knownIssue(problemState{
			row.ProblemStatus, row.Resolution, row.Workaround, row.Explanation, row.FixedIn, row.FixedFrom, row.SureMatch,
		}),
	}
}

// problemState is what a receipt reads of its problem.
type problemState struct {
	status, resolution               string
	workaround, explanation, fixedIn *string
	fixedFrom                        *time.Time
	sureMatch                        bool
}

// knownIssue is nil until an operator or a release has said something about the problem.
func knownIssue(p problemState) *domain.KnownIssue {
	known := p.forAgent()
	if known == (domain.KnownIssue{Status: domain.StatusOpen}) {
		return nil
	}
	return &known
}

// forAgent returns what an agent may be told of the problem.
func (p problemState) forAgent() domain.KnownIssue {
	known := domain.KnownIssue{
		Status: domain.Status(p.status), Resolution: orNil(new(domain.Resolution(p.resolution))), FixedIn: orNil(p.fixedIn),
	}
	shipped := p.fixedFrom != nil && !p.fixedFrom.After(time.Now())
	switch {
	case shipped || p.workaround == nil:
	case p.sureMatch:
		known.Workaround = orNil(p.workaround)
	default:
		known.PossibleWorkaround = *p.workaround
	}
	if p.sureMatch && p.explanation != nil {
		known.Explanation = *p.explanation
	}
	return known
}

// orNil turns empty text into nil.
func orNil[T ~string](text *T) *T {
	if text == nil || *text == "" {
		return nil
	}
	return text
}
