package query

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem/version"
	"earshot/internal/publish"
	"earshot/internal/store"
)

var errReportDeleted = refusal.Conflict("this problem's report has just been deleted: read it again")

// ProblemDetail is all that is known of a problem. Its reports are a list of their own.
type ProblemDetail struct {
	Problem
	CriticalReason string `json:"critical_reason"`
	// FailedCalls is the part of ObservationCount that the gateway recorded, and that no agent sent.
	FailedCalls int64 `json:"failed_calls"`
	// Explanation is what agents are told of why it is ignored.
	Explanation string     `json:"explanation"`
	HandedOver  bool       `json:"handed_over"`
	LastAction  string     `json:"last_action"`
	AcceptedAt  *time.Time `json:"accepted_at"`
	ResolvedAt  *time.Time `json:"resolved_at"`
	// AwaitingRelease means that it is fixed, but new reports will not reopen it until the next release.
	AwaitingRelease bool `json:"awaiting_release"`
	// FirstReportID and BestReportID are empty while it has only observations.
	FirstReportID string `json:"first_report_id"`
	BestReportID  string `json:"best_report_id"`
	// ShownReportID is the report that Account comes from. It is the best one until the problem's text is frozen.
	ShownReportID string `json:"shown_report_id"`
	// Account and FurtherAccounts are agents' text. Accepting with Version approves Account and its evidence.
	Account         domain.Submission       `json:"account"`
	FurtherAccounts []domain.Submission     `json:"further_accounts"`
	Gateway         *domain.GatewayRecord   `json:"gateway"`
	EvidenceRequest *domain.EvidenceRequest `json:"evidence_request"`
	// Requests are its latest calls that have an id, and CustomerCount how many of its sources are customers.
	Requests      []domain.Request `json:"requests"`
	CustomerCount int64            `json:"customer_count"`
	Suspect       *domain.Suspect  `json:"suspect"`
	Suggestions   []Suggestion     `json:"suggestions"`
	Deliveries    []Delivery       `json:"deliveries"`
	Timeline      []Entry          `json:"timeline"`

	// Attachments were sent later, to its other reports.
	Attachments []domain.Evidence `json:"-"`
}

// Suggestion is another problem that may be the same one.
type Suggestion struct {
	ProblemID    string        `json:"problem_id"`
	Title        string        `json:"title"`
	Status       domain.Status `json:"status"`
	ReportCount  int64         `json:"report_count"`
	BestReportID string        `json:"best_report_id"`
	Score        float64       `json:"score"`
	Reason       string        `json:"reason"`
}

// Problem returns one problem. A merged one is returned as it is, and names its survivor.
func (s *Service) Problem(ctx context.Context, p auth.Principal, id string) (ProblemDetail, error) {
	if !domain.IsID(domain.ProblemPrefix, id) {
		return ProblemDetail{}, refusal.NotFound("problem")
	}
	w := newWhere()
	w.add("p.id = ?", id)
	listed, err := s.problems(ctx, w, newestFirst, 1)
	if err != nil {
		return ProblemDetail{}, err
	}
	row, err := s.problemRow(ctx, p, id)
	if err != nil || len(listed) == 0 {
		return ProblemDetail{}, cmp.Or(err, refusal.NotFound("problem"))
	}
	d := ProblemDetail{
		Problem: listed[0], CriticalReason: row.CriticalReason, HandedOver: row.HandedOver, LastAction: row.LastAction,
		Explanation: row.Explanation,
		AcceptedAt:  row.AcceptedAt, ResolvedAt: row.ResolvedAt, AwaitingRelease: row.FixedFrom != nil && row.FixedFrom.After(time.Now()),
		FirstReportID: row.FirstReportID, BestReportID: row.BestID, EvidenceRequest: stillOpen(row.EvidenceRequest), Suspect: row.Suspect,
	}
	if err := s.addAccount(ctx, &d, row); err != nil {
		return d, err
	}
	if err := s.addRequests(ctx, &d, &row); err != nil {
		return d, err
	}
	return d, s.addRelated(ctx, &d)
}

// addAccount takes the version from the same reads as the text, so that it never stands for more than is shown.
func (s *Service) addAccount(ctx context.Context, d *ProblemDetail, row store.Problem) error {
	row.BestID, row.ShownID, row.Title = d.BestID, d.ShownID, d.Title
	card, err := publish.Card(ctx, s.db.Queries, &row)
	if store.IsNotFound(err) {
		return errReportDeleted
	}
	if err != nil {
		return err
	}
	d.ShownReportID, d.Account, d.FurtherAccounts = row.Shown(), card.Report, orEmpty(card.Further)
	d.Gateway, d.Attachments = card.Gateway, card.Attachments
	d.Version = d.version().Showing(version.View{Extent: domain.ExtentFull, Evidence: len(d.Account.Evidence)}).String()
	return nil
}

func (s *Service) addRelated(ctx context.Context, d *ProblemDetail) error {
	suggestions, err := s.db.SuggestionsOf(ctx, d.ID, d.Workspace)
	if err != nil {
		return fmt.Errorf("read suggestions: %w", err)
	}
	deliveries, err := s.db.DeliveriesShownWith(ctx, d.ID)
	if err != nil {
		return fmt.Errorf("read deliveries: %w", err)
	}
	events, err := s.db.TimelineOfProblem(ctx, d.ID, maxTimeline)
	if err != nil {
		return fmt.Errorf("read timeline: %w", err)
	}
	if d.FailedCalls, err = s.db.CountFailedCalls(ctx, d.ID); err != nil {
		return fmt.Errorf("count failed calls: %w", err)
	}
	d.Suggestions = convert(suggestions, func(row store.SuggestionsOfRow) Suggestion { return Suggestion(row) })
	d.Deliveries, d.Timeline = convert(deliveries, deliveryOf), timeline(events)
	return nil
}

func stillOpen(request *domain.EvidenceRequest) *domain.EvidenceRequest {
	if !request.OpenAt(time.Now()) {
		return nil
	}
	return request
}
