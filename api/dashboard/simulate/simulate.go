// Package simulate shows what would become of a report, by really triaging it in a transaction that is rolled back.
package simulate

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// source stands for every operator who uses the simulator, so that trying again adds no "distinct source".
var source = domain.CustomerSource("earshot-simulator")

var errBlocked = refusal.Conflict("the source %s is blocked, so the report would be rejected", source)

// Publisher plans what goes to each destination.
type Publisher interface {
	Forecast(ctx context.Context, q *store.Queries, problemID string) ([]domain.Forecast, error)
}

// Service tries reports out for operators.
type Service struct {
	db        *store.DB
	intake    *intake.Service
	pipeline  *triage.Pipeline
	publisher Publisher
}

// New returns a service that uses production's own intake, pipeline and publisher.
func New(db *store.DB, submissions *intake.Service, pipe *triage.Pipeline, publisher Publisher) *Service {
	return &Service{db: db, intake: submissions, pipeline: pipe, publisher: publisher}
}

// Outcome is what would become of a report if it came now.
type Outcome struct {
	// Report is as it would be stored, after redaction.
	Report store.Report
	// NeedsToken means that its workspace would refuse it from the simulator, which has no agent token.
	NeedsToken bool
	// Hidden means that it would go to a workspace that the operator cannot view. The fields below are then empty.
	Hidden bool
	// Problem is the one that it would join or, if Created, create.
	Problem   store.Problem
	Created   bool
	Similar   []Similar
	Forecasts []domain.Forecast
}

// Similar is another problem that the report resembles.
type Similar struct {
	domain.Similar
	Title string
}

// Try triages a report and keeps nothing.
func (s *Service) Try(ctx context.Context, p auth.Principal, sub domain.Submission) (Outcome, error) {
	draft, err := s.admit(p, sub)
	if err != nil {
		return Outcome{}, err
	}
	tx, err := s.db.Pool.Begin(ctx)
	if err != nil {
		return Outcome{}, fmt.Errorf("begin the dry run: %w", err)
	}
	defer func() { _ = tx.Rollback(context.WithoutCancel(ctx)) }() // A failure closes the connection, which rolls back too.
	q := store.New(tx)
	out, err := s.file(ctx, q, draft)
	if err != nil {
		return Outcome{}, err
	}
	if !p.Can(out.Problem.Workspace, domain.RoleViewer) {
		return Outcome{Report: out.Report, NeedsToken: out.NeedsToken, Hidden: true}, nil
	}
	if out.Similar, err = similar(ctx, q, p, &out); err != nil {
		return Outcome{}, err
	}
	out.Forecasts, err = s.publisher.Forecast(ctx, q, out.Problem.ID)
	return out, err
}

// Send files a report for real. It returns the report's id, or "" if the operator cannot view where it goes.
func (s *Service) Send(ctx context.Context, p auth.Principal, sub domain.Submission) (string, error) {
	draft, err := s.admit(p, sub)
	if err != nil {
		return "", err
	}
	accepted, err := s.intake.Submit(ctx, request(sub))
	if !p.Can(draft.Workspace, domain.RoleViewer) {
		return "", err
	}
	return accepted.ID, err
}

func request(sub domain.Submission) intake.Request {
	return intake.Request{Submission: sub, Source: source, Via: domain.ViaHTTP}
}

func (s *Service) admit(p auth.Principal, sub domain.Submission) (intake.Draft, error) {
	draft, err := s.intake.Preview(request(sub))
	if err != nil {
		return draft, err
	}
	if p.Can(draft.Workspace, domain.RoleOperator) {
		return draft, nil
	}
	// Blame may send a report about the operator's own domain to the platform.
	return draft, p.Require(draft.Origin, domain.RoleOperator, "domain in your workspaces")
}

func (s *Service) file(ctx context.Context, q *store.Queries, draft intake.Draft) (out Outcome, err error) {
	out.NeedsToken = draft.NeedsToken
	now := time.Now().Truncate(time.Microsecond)
	id := domain.NewID(domain.ReportPrefix, now)
	if err := q.InsertTrialReport(ctx, store.InsertTrialReportParams{
		ID: id, Workspace: draft.Workspace, Origin: draft.Origin, Source: source, ReceivedAt: now, Body: draft.Submission,
	}); err != nil {
		return out, fmt.Errorf("store the trial report: %w", err)
	}
	if err := s.pipeline.TriageIn(ctx, q, id); err != nil {
		return out, fmt.Errorf("triage the trial report: %w", err)
	}
	if out.Report, err = q.GetReportRow(ctx, id); err != nil {
		return out, fmt.Errorf("read the trial report: %w", err)
	}
	if out.Report.ProblemID == nil {
		return out, errBlocked
	}
	if out.Problem, err = q.GetProblemRow(ctx, *out.Report.ProblemID); err != nil {
		return out, fmt.Errorf("read its problem: %w", err)
	}
	out.Created = out.Problem.ReportCount+out.Problem.ObservationCount == 1
	return out, nil
}

func similar(ctx context.Context, q *store.Queries, p auth.Principal, out *Outcome) ([]Similar, error) {
	var list []Similar
	for _, found := range domain.WorthNaming(out.Report.Resembles) {
		other, err := q.GetProblemRow(ctx, found.ProblemID)
		if err != nil && !store.IsNotFound(err) {
			return nil, fmt.Errorf("read a similar problem: %w", err)
		}
		if err == nil && other.ID != out.Problem.ID && p.Can(other.Workspace, domain.RoleViewer) {
			list = append(list, Similar{Similar: found, Title: other.Title})
		}
	}
	return list, nil
}
