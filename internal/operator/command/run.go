package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/problem/version"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/triage"
)

// run is one command inside its transaction. Handlers change the locked rows in memory, and save stores them.
type run struct {
	*Service
	q    *store.Queries
	who  auth.Principal
	role domain.Role
	cmd  Command
	now  time.Time
	// seen is how much of the subject's text the operator had on their screen.
	seen version.View
	// shown is the version that the command was given, if any, and before is the subject's when it began.
	shown  *version.Version
	before version.Version

	// report is nil unless the command is about one. problem is nil while that report has none.
	report  *store.Report
	problem *problem.Change
	// touched are the problems to save.
	touched []*problem.Change
	// waiting gives, for each problem that was open when locked, the report whose workflow awaits an operator.
	waiting map[string]string
	// asked is the outbox entry that carries a request for evidence to the workflow of askedReport.
	asked       int64
	askedReport string
	// commandID is the command's row in the table commands, or 0 if it cannot be undone.
	commandID int64
	// splitFrom is the problem that a report was split from.
	splitFrom string
	// unmerged means that the report took its old problem with it.
	unmerged bool
	result   Result
}

func (s *Service) newRun(q *store.Queries, who auth.Principal, role domain.Role, cmd Command) *run {
	// Postgres keeps microseconds, and times are compared with stored ones.
	now := cmp.Or(cmd.At, time.Now()).Truncate(time.Microsecond)
	return &run{Service: s, q: q, who: who, role: role, cmd: cmd, now: now, waiting: map[string]string{}}
}

func (r *run) lockSubject(ctx context.Context) error {
	if !r.cmd.Action.InBulk() {
		return nil
	}
	if err := r.lockInOrder(ctx); err != nil {
		return err
	}
	if r.cmd.Action.Subject() == SubjectReport {
		return r.lockReport(ctx)
	}
	var err error
	if r.problem, err = r.lockProblem(ctx, r.cmd.ID); err != nil {
		return err
	}
	if r.problem.MergedInto != "" && r.cmd.Action != Merge && r.cmd.Action != RetryProblem {
		return refusal.Conflict("this problem was merged into %s: act on that one", r.problem.MergedInto)
	}
	return nil
}

// lockInOrder takes both problems of a command that has two, so that opposite commands cannot deadlock.
func (r *run) lockInOrder(ctx context.Context) error {
	other := normaliseName(cmp.Or(r.cmd.Into, r.cmd.ProblemID))
	if !domain.IsID(domain.ProblemPrefix, other) || !domain.IsID(domain.ProblemPrefix, r.cmd.ID) && !domain.IsID(domain.ReportPrefix, r.cmd.ID) {
		return nil
	}
	if err := r.q.LockProblemsInOrder(ctx, []string{r.cmd.ID, other}); err != nil {
		return fmt.Errorf("lock problems: %w", err)
	}
	return nil
}

func (r *run) lockReport(ctx context.Context) error {
	if !domain.IsID(domain.ReportPrefix, r.cmd.ID) {
		return refusal.NotFound(SubjectReport)
	}
	report, change, err := problem.LockReport(ctx, r.q, r.cmd.ID)
	if store.IsNotFound(err) {
		return refusal.NotFound(SubjectReport)
	}
	if err != nil {
		return err
	}
	r.report, r.problem = &report, change
	r.noteWaiting(change)
	return r.who.Require(report.Workspace, r.role, SubjectReport)
}

func (r *run) lockProblem(ctx context.Context, id string) (*problem.Change, error) {
	change, err := refusal.Find(ctx, SubjectProblem, domain.ProblemPrefix, id,
		func(ctx context.Context, id string) (*problem.Change, error) { return problem.Lock(ctx, r.q, id) })
	if err != nil {
		return nil, err
	}
	r.noteWaiting(change)
	return change, r.who.Require(change.Workspace, r.role, SubjectProblem)
}

func (r *run) noteWaiting(problem *problem.Change) {
	if problem != nil && problem.Status == domain.StatusOpen && problem.FirstReportID != "" {
		r.waiting[problem.ID] = problem.FirstReportID
	}
}

// touch has a problem saved when the command ends.
func (r *run) touch(problem *problem.Change) {
	if !slices.Contains(r.touched, problem) {
		r.touched = append(r.touched, problem)
	}
}

// record notes a change in a problem's timeline, which is also the audit log.
func (r *run) record(change *problem.Change, kind domain.EventKind, detail string) {
	event := problem.Event{Kind: kind, Actor: r.who.Name, Detail: r.withReason(detail), At: r.now}
	if r.report != nil && change == r.problem {
		event.ReportID = r.report.ID
	}
	change.Record(event)
	r.touch(change)
	r.result.Changed = true
}

// decide records a decision about the command's problem, which its posts show as "<done> by <actor>".
func (r *run) decide(kind domain.EventKind, done, detail string) {
	r.problem.LastAction = done + " by " + r.who.Name
	r.record(r.problem, kind, detail)
}

// audit records a change that belongs to no problem.
func (r *run) audit(ctx context.Context, workspace string, kind domain.EventKind, detail string) error {
	event := store.AddEventParams{Workspace: workspace, At: r.now, Kind: kind, Actor: r.who.Name, Detail: r.withReason(detail)}
	if r.report != nil {
		event.ReportID = r.report.ID
	}
	r.result.Changed = true
	if err := r.q.AddEvent(ctx, event); err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return r.q.Notify(ctx, []string{notify.Workspace(workspace)})
}

func (r *run) withReason(detail string) string {
	if r.cmd.Reason == "" {
		return detail
	}
	return strings.TrimSpace(detail + " Reason: " + r.cmd.Reason)
}

// save stores the problems that changed, and ends the waits that the change has answered.
func (r *run) save(ctx context.Context) error {
	if err := r.clearMarks(ctx); err != nil {
		return err
	}
	for _, problem := range r.touched {
		if err := problem.Save(ctx); err != nil {
			return err
		}
		first := r.waiting[problem.ID]
		itsReport := r.report != nil && r.report.ID == first
		if first == "" || problem.Status == domain.StatusOpen && !itsReport {
			continue
		}
		if _, err := triage.Enqueue(ctx, r.q, problem.Workspace, domain.JobWake, first, nil); err != nil {
			return err
		}
	}
	r.describe()
	return r.endJournal(ctx)
}

func (r *run) describe() {
	if r.problem != nil {
		r.result.ID, r.result.Workspace, r.result.Status = r.problem.ID, r.problem.Workspace, r.problem.Status
		r.result.ProblemID = cmp.Or(r.problem.MergedInto, r.problem.ID)
	}
	if r.shown != nil {
		r.result.Version = r.shown.After(r.before, r.version()).String()
	}
	if r.report == nil {
		return
	}
	if r.report.RejectedAt != nil {
		r.result.Status = domain.StatusResolved
	}
	r.result.ID, r.result.Workspace = r.report.ID, r.report.Workspace
	r.result.Status = cmp.Or(r.report.Status, r.result.Status, domain.StatusOpen)
}

// finish does what must follow the commit.
func (r *run) finish(ctx context.Context, deadline time.Time) error {
	if r.cmd.Action == Block {
		return r.rejectBlocked(ctx)
	}
	if r.cmd.Action == EraseSource {
		return r.eraseTriaged(ctx)
	}
	if r.asked != 0 {
		return r.awaitAsk(ctx, deadline)
	}
	return nil
}
