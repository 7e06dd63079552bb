// Package simulate shows what would become of a report, by really triaging it in a transaction that is rolled back.
package simulate

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/refusal"
	"earshot/internal/publish"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// source stands for every operator who uses the simulator, so that trying again adds no "distinct source".
var source = domain.CustomerSource("earshot-simulator")

var errBlocked = refusal.Conflict("the source %s is blocked, so the report would be rejected", source)

// Service tries reports out for operators.
type Service struct {
	db       *store.DB
	cfg      *config.Live
	intake   *intake.Service
	pipeline *triage.Pipeline
}

// New returns a service that uses production's own intake and pipeline.
func New(db *store.DB, cfg *config.Live, submissions *intake.Service, pipe *triage.Pipeline) *Service {
	return &Service{db: db, cfg: cfg, intake: submissions, pipeline: pipe}
}

// Outcome is what triage made of a report. Caps, storms and pauses, which depend on the moment, are left out.
type Outcome struct {
	// Report is as it would be stored, after redaction.
	Report store.Report
	// Problem is the one that it joined or, if Created, the one that it would found.
	Problem store.Problem
	Created bool
	Similar []Similar
	Slack   Verdict
	GitHub  Verdict
	Others  []Other
}

// Similar is another problem that the report resembles.
type Similar struct {
	domain.Similar
	Title string
}

// Verdict says whether a destination would be written to, why, and with what.
type Verdict struct {
	Writes bool
	Why    string
	Card   domain.Card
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
	before, out, err := s.file(ctx, q, draft)
	if err != nil {
		return Outcome{}, err
	}
	if err := p.Require(out.Problem.Workspace, domain.RoleViewer, "workspace"); err != nil {
		return Outcome{}, err
	}
	if out.Similar, err = similar(ctx, q, p, &out); err != nil {
		return Outcome{}, err
	}
	if out.Others, err = s.others(ctx, q, &out.Problem); err != nil {
		return Outcome{}, err
	}
	return out, s.decide(ctx, q, &out, before)
}

// Send files a report for real, and returns its id.
func (s *Service) Send(ctx context.Context, p auth.Principal, sub domain.Submission) (string, error) {
	if _, err := s.admit(p, sub); err != nil {
		return "", err
	}
	accepted, err := s.intake.Submit(ctx, request(sub))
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
	return draft, p.Require(draft.Workspace, domain.RoleOperator, "domain in your workspaces")
}

// file also returns a time from just before the report, to tell its events from earlier ones.
func (s *Service) file(ctx context.Context, q *store.Queries, draft intake.Draft) (before time.Time, out Outcome, err error) {
	now := time.Now().Truncate(time.Microsecond)
	id := domain.NewID(domain.ReportPrefix, now)
	if err := q.InsertTrialReport(ctx, store.InsertTrialReportParams{
		ID: id, Workspace: draft.Workspace, Origin: draft.Origin, Source: source, ReceivedAt: now, Body: draft.Submission,
	}); err != nil {
		return now, out, fmt.Errorf("store the trial report: %w", err)
	}
	if err := s.pipeline.TriageIn(ctx, q, id); err != nil {
		return now, out, fmt.Errorf("triage the trial report: %w", err)
	}
	if out.Report, err = q.GetReportRow(ctx, id); err != nil {
		return now, out, fmt.Errorf("read the trial report: %w", err)
	}
	if out.Report.ProblemID == nil {
		return now, out, errBlocked
	}
	if out.Problem, err = q.GetProblemRow(ctx, *out.Report.ProblemID); err != nil {
		return now, out, fmt.Errorf("read its problem: %w", err)
	}
	out.Created = out.Problem.ReportCount+out.Problem.ObservationCount == 1
	return now, out, nil
}

func similar(ctx context.Context, q *store.Queries, p auth.Principal, out *Outcome) ([]Similar, error) {
	var list []Similar
	for _, found := range out.Report.Resembles {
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

func (s *Service) decide(ctx context.Context, q *store.Queries, out *Outcome, since time.Time) error {
	problem := &out.Problem
	card, err := publish.Card(ctx, q, problem)
	if err != nil {
		return err
	}
	card.URL, card.Marker = publish.ProblemURL(s.cfg.Get().Env.PublicURL, problem.ID), publish.Marker(s.db, problem.ID)
	news, err := q.ListNews(ctx, problem.ID)
	if err != nil {
		return fmt.Errorf("read the problem's news: %w", err)
	}
	var earlier int64
	for _, event := range news {
		if event.At.Before(since) {
			earlier = max(earlier, event.ID)
		}
	}
	if !out.Created {
		// A route that always alerts did so when the problem opened.
		earlier = max(earlier, publish.OpeningID)
	}
	alert, why := publish.Alert(problem, news, earlier, time.Now())
	if alert != nil {
		card.Alert, why = new(publish.Item(alert)), alert.Detail
	} else if when := problem.Route.Alert.When; !out.Created && when != domain.AlertNever &&
		(problem.Criticality > domain.NotCritical || when == domain.AlertAlways) {
		why = "No new alert: a problem alerts once, and a duplicate only changes its counts."
	}
	out.Slack = Verdict{Writes: alert != nil, Why: why, Card: card}
	out.GitHub, err = issueVerdict(ctx, q, problem, card)
	return err
}

func issueVerdict(ctx context.Context, q *store.Queries, problem *store.Problem, card domain.Card) (Verdict, error) {
	v := Verdict{Card: card}
	v.Writes, v.Why = publish.Issue(problem)
	public, err := q.IsPublicRepository(ctx, problem.Route.Repo)
	if err != nil {
		return v, fmt.Errorf("read the repository's visibility: %w", err)
	}
	if !public || publish.AllowsUnreadText(problem.Route, problem.Route.Repo) {
		return v, nil
	}
	if v.Writes && problem.AcceptedAt == nil {
		v.Writes, v.Why = false, publish.HeldAsPublic
	}
	v.Card, err = publish.ForPublic(ctx, q, problem, card)
	return v, err
}
