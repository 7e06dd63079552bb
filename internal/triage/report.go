package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// newReport is a locked report that is being triaged.
type newReport struct {
	*store.Report
	item    *item
	routing domain.Routed
}

// fileNew triages reports in the order of their arrival. It gives nil for one that is not new or must be filed alone.
func (p *Pipeline) fileNew(ctx context.Context, q *store.Queries, batch []filing) ([]*filed, error) {
	now := time.Now()
	reports, err := p.lockNew(ctx, q, batch, now)
	if err != nil || len(reports) == 0 {
		return make([]*filed, len(batch)), err
	}
	var items []*item
	for _, r := range reports {
		if r.RejectedAt == nil {
			items = append(items, r.item)
		}
	}
	changed, err := p.place(ctx, q, items)
	if err != nil {
		return nil, err
	}
	reports = slices.DeleteFunc(reports, func(r newReport) bool { return r.item.postponed })
	var ids []string
	byID := map[string]*filed{}
	for _, r := range reports {
		if err := p.join(ctx, q, r, now); err != nil {
			return nil, err
		}
		if err := writeReport(ctx, q, r.Report, searchWords(r.Body)); err != nil {
			return nil, err
		}
		ids = append(ids, r.ID)
		byID[r.ID] = &filed{Filed: filedOf(r.Report, r.item.problem), took: now.Sub(r.ReceivedAt)}
	}
	done := make([]*filed, len(batch))
	for i, f := range batch {
		done[i] = byID[f.id]
	}
	return done, problem.SaveArrivals(ctx, q, changed, ids...)
}

// lockNew locks the reports that are not triaged yet, and fills in what each says by itself.
func (p *Pipeline) lockNew(ctx context.Context, q *store.Queries, batch []filing, now time.Time) ([]newReport, error) {
	verdicts := map[string]domain.Verdicts{}
	for _, f := range batch {
		verdicts[f.id] = f.verdicts
	}
	rows, err := q.LockUntriagedReports(ctx, slices.Collect(maps.Keys(verdicts)))
	if err != nil {
		return nil, fmt.Errorf("lock reports: %w", err)
	}
	reports := make([]newReport, len(rows))
	for i := range rows {
		r := &rows[i].Report
		it, v := p.describeReport(r), rescoreIfRecorded(r, verdicts[r.ID])
		it.proposed = &v.Match
		r.TriagedAt, r.Workspace = &now, it.pool.Workspace
		r.Title, r.Agent, r.Category, r.Operation = r.Body.Title, r.Body.Agent.Name(), r.Body.Category, it.operation
		p.recordSteps(r, v.Steps, now)
		r.Opinion = v.Opinion
		assess(r, v.Score)
		if r.Assessment.AuthFailure {
			it.authError = authErrorOf(r.Body.AsFiled(), it.doc.Status, it.doc.Vague)
		}
		if rows[i].Blocked && r.RejectedAt == nil {
			r.RejectedAt, r.RejectionReason = &now, domain.BlockedReason
		}
		reports[i] = newReport{r, it, v.Routing}
	}
	return reports, nil
}

// join adds a report to the problem that it was given, if any.
func (p *Pipeline) join(ctx context.Context, q *store.Queries, r newReport, now time.Time) error {
	change, found := r.item.problem, r.item.found
	if change == nil {
		return nil
	}
	r.ProblemID, r.Workspace, r.GroupingReason, r.Resembles = &change.ID, change.Workspace, found.Reason, found.Similar
	// A problem is whatever its first report is about.
	r.SureMatch = found.Sure || change.FirstReportID == ""
	noteOpinion(change, r.Report, found)
	change.AddReport(r.Report)
	first := change.FirstReportID == r.ID
	if first {
		change.SuspectSince, change.Route = &r.ReceivedAt, r.routing.Route
	}
	adjust(change, r.Steps)
	// The proposed route knows nothing of a hand-over, or of what the team's steps said after it.
	if first && (change.Workspace != r.routing.Workspace || len(r.Steps) > 0) {
		if err := p.route(ctx, q, change, r.Body, r.Gateway); err != nil {
			return err
		}
	}
	if err := noteErrorCode(ctx, q, change, r.Gateway); err != nil {
		return err
	}
	p.askOnArrival(r.Report, change, now)
	if err := p.learn(ctx, q, r.item); err != nil {
		return err
	}
	if err := suggestSameFault(ctx, q, change, *r.item.proposed); err != nil {
		return err
	}
	return suggestMerges(ctx, q, change, found)
}

func assess(r *store.Report, scored domain.Scored) {
	applyOpinion(&scored.Assessment, r.Opinion)
	overrule(&scored.Assessment, r.Steps)
	r.Assessment, r.AssessedEvidence = &scored.Assessment, int32(scored.Evidence)
	r.Score, r.Criticality = scored.Assessment.Score, scored.Assessment.Criticality
	r.CallUnscored = r.CallUnscored && !scored.Recorded
}

func (p *Pipeline) route(ctx context.Context, q *store.Queries, problem *problem.Change, body domain.Submission, gw *domain.GatewayRecord) (err error) {
	problem.Route, err = p.router.RouteProblem(ctx, q, &problem.Problem, body, gw)
	if err != nil {
		return fmt.Errorf("route problem: %w", err)
	}
	return nil
}

// saveReport stores a report that was triaged before and its problem, which may be nil.
func saveReport(ctx context.Context, q *store.Queries, r *store.Report, change *problem.Change) (domain.Filed, error) {
	if err := writeReport(ctx, q, r, ""); err != nil {
		return domain.Filed{}, err
	}
	var changed []*problem.Change
	if change != nil {
		changed = append(changed, change)
	}
	return filedOf(r, change), problem.SaveArrivals(ctx, q, changed, r.ID)
}

func writeReport(ctx context.Context, q *store.Queries, r *store.Report, words string) error {
	jobs := []string{string(domain.JobTriage)}
	// A record or evidence that came while the report was being scored still needs its signal.
	if !r.CallUnscored {
		jobs = append(jobs, string(domain.JobWake))
	}
	if int(r.AssessedEvidence) >= len(r.Body.Evidence) {
		jobs = append(jobs, string(domain.JobEvidenceAttached))
	}
	var due *time.Time
	if r.EvidenceRequest != nil {
		due = &r.EvidenceRequest.ExpiresAt
	}
	if err := q.SaveTriage(ctx, store.SaveTriageParams{
		ID: r.ID, Jobs: jobs, Words: words, Workspace: r.Workspace, TriagedAt: r.TriagedAt, ProblemID: r.ProblemID,
		Title: r.Title, Agent: r.Agent, Category: r.Category, Operation: r.Operation,
		Score: r.Score, Criticality: r.Criticality, Assessment: r.Assessment, AssessedEvidence: r.AssessedEvidence,
		GroupingReason: r.GroupingReason, Resembles: r.Resembles, Steps: r.Steps, Opinion: r.Opinion, SureMatch: r.SureMatch,
		RequestIds: callid.Shown(r.Body, r.Gateway), RejectedAt: r.RejectedAt, RejectionReason: r.RejectionReason,
		EvidenceRequest: r.EvidenceRequest, EvidenceDueAt: due, CallUnscored: r.CallUnscored, Now: time.Now(),
	}); err != nil {
		return fmt.Errorf("update report: %w", err)
	}
	if due != nil && r.ReplyTo != "" {
		return q.Notify(ctx, []string{notify.EvidenceRequests})
	}
	return nil
}

// searchWords is the text that a report is found by. Punctuation goes, or Postgres would keep a path as one word.
func searchWords(s domain.Submission) string {
	text := s.Title + " " + s.Surface + " " + s.Summary
	if s.Tool != nil {
		text += " " + s.Tool.Name + " " + s.Tool.Expected + " " + s.Tool.Actual
	}
	return strings.Map(func(r rune) rune {
		if domain.IsWordBreak(r) {
			return ' '
		}
		return r
	}, text)
}
