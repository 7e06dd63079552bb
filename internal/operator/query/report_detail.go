package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

// ReportDetail is all that is known of a report. Its evidence stands beside its submission, not in it.
type ReportDetail struct {
	Report
	ReceiptID string       `json:"receipt_id"`
	Origin    string       `json:"origin"`
	Blame     domain.Blame `json:"blame"`
	// OwnStatus is empty while the report follows its problem.
	OwnStatus       domain.Status      `json:"own_status,omitempty"`
	RejectionReason string             `json:"rejection_reason"`
	CriticalReason  string             `json:"critical_reason"`
	ScoreParts      []domain.ScorePart `json:"score_parts"`
	Hints           []string           `json:"hints"`
	Similar         []domain.Similar   `json:"similar"`
	// Steps are what the team's own steps said.
	Steps []domain.StepOutcome `json:"steps"`
	// Opinion is null unless a language model was to be asked.
	Opinion         *domain.Opinion         `json:"opinion"`
	Gateway         *domain.GatewayRecord   `json:"gateway"`
	Evidence        []domain.Evidence       `json:"evidence"`
	EvidenceRequest *domain.EvidenceRequest `json:"evidence_request"`
	Timeline        []Entry                 `json:"timeline"`
}

// Report returns one report.
func (s *Service) Report(ctx context.Context, p auth.Principal, id string) (ReportDetail, error) {
	if !domain.IsID(domain.ReportPrefix, id) {
		return ReportDetail{}, refusal.NotFound("report")
	}
	w := reportConditions(&Filter{Q: id})
	listed, err := s.reports(ctx, "reports", w, 1)
	if err != nil {
		return ReportDetail{}, err
	}
	row, err := refusal.Find(ctx, "report", domain.ReportPrefix, id, s.db.GetReportRow)
	if err != nil || len(listed) == 0 {
		return ReportDetail{}, cmp.Or(err, refusal.NotFound("report"))
	}
	if err := p.Require(row.Workspace, domain.RoleViewer, "report"); err != nil {
		return ReportDetail{}, err
	}
	events, err := s.db.TimelineOfReport(ctx, id, maxTimeline)
	if err != nil {
		return ReportDetail{}, fmt.Errorf("read timeline: %w", err)
	}
	if row.Resembles, err = s.visible(ctx, p, row.Resembles); err != nil {
		return ReportDetail{}, err
	}
	if opinion := row.Opinion; opinion != nil {
		opinion.Compared, opinion.SameAs = among(opinion.Compared, row.Resembles), among(opinion.SameAs, row.Resembles)
	}
	d := reportDetail(listed[0], &row)
	d.Timeline = timeline(events, ownEntries(&row, d.Duplicate)...)
	return d, nil
}

// visible leaves out the problems that a hand-over has put in workspaces that the principal cannot view.
func (s *Service) visible(ctx context.Context, p auth.Principal, similar []domain.Similar) ([]domain.Similar, error) {
	ids := convert(similar, func(one domain.Similar) string { return one.ProblemID })
	hidden, err := s.db.ProblemsOutside(ctx, ids, p.Workspaces(domain.RoleViewer))
	if err != nil {
		return nil, fmt.Errorf("read similar problems: %w", err)
	}
	return slices.DeleteFunc(similar, func(one domain.Similar) bool { return slices.Contains(hidden, one.ProblemID) }), nil
}

// among keeps the ids that are those of similar problems.
func among(ids []string, similar []domain.Similar) []string {
	return slices.DeleteFunc(ids, func(id string) bool {
		return !slices.ContainsFunc(similar, func(one domain.Similar) bool { return one.ProblemID == id })
	})
}

func reportDetail(listed Report, row *store.Report) ReportDetail {
	assessment := cmp.Or(row.Assessment, &domain.Assessment{})
	body := row.Body
	body.Evidence, listed.Submission = nil, &body
	if listed.TriagedAt == nil {
		listed.Title, listed.Category, listed.Operation, listed.Agent = body.Title, body.Category, body.Surface, body.Agent.Name()
	}
	listed.Version = listed.version().Showing(version.View{Extent: domain.ExtentFull, Evidence: len(row.Body.Evidence)}).String()
	return ReportDetail{
		Report: listed, ReceiptID: domain.ReceiptID(row.ID), Origin: row.Origin, Blame: body.Blame,
		OwnStatus: row.Status, RejectionReason: row.RejectionReason, CriticalReason: assessment.CriticalReason,
		ScoreParts: orEmpty(assessment.Parts), Hints: orEmpty(assessment.Hints),
		Similar: orEmpty(row.Resembles), Steps: orEmpty(row.Steps), Opinion: row.Opinion, Gateway: row.Gateway,
		Evidence: orEmpty(row.Body.Evidence), EvidenceRequest: stillOpen(row.EvidenceRequest),
	}
}
