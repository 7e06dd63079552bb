package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/triage"
)

// MaxBulk is how many reports or problems one bulk command takes.
const MaxBulk = 500

// applyWait is how long a command waits for a workflow to apply a request for evidence.
const applyWait = 2 * time.Second

// Service runs commands. An error that an operator should read is a *refusal.Error.
type Service struct {
	db       *store.DB
	cfg      *config.Live
	hub      *notify.Hub
	pipeline *triage.Pipeline
}

// New returns a service on the database.
func New(db *store.DB, cfg *config.Live, hub *notify.Hub, pipe *triage.Pipeline) *Service {
	return &Service{db: db, cfg: cfg, hub: hub, pipeline: pipe}
}

// Outcome is what a bulk command did with one id: it has a result or a refusal.
type Outcome struct {
	ID      string         `json:"id"`
	Result  *Result        `json:"result,omitempty"`
	Refusal *refusal.Error `json:"refusal,omitempty"`
}

// batch is what the commands of one bulk request share.
type batch struct {
	undoID string
	// splitInto gives, for each problem that a report was split from, the problem that the next ones join.
	splitInto map[string]string
	// changed are the problems that the request itself has changed, so that the versions it was given are stale.
	changed []string
}

func (b *batch) note(r *run) {
	b.changed = append(b.changed, r.touchedIDs()...)
	if r.splitFrom != "" {
		b.splitInto[r.splitFrom] = r.problem.ID
	}
}

// Run carries out a command. Running it again is harmless.
func (s *Service) Run(ctx context.Context, p auth.Principal, cmd Command) (Result, error) {
	r, err := s.commit(ctx, p, cmd)
	if err != nil {
		return Result{}, err
	}
	err = r.finish(ctx, time.Now().Add(applyWait))
	return r.result, err
}

// Commit is Run without its wait for a report's workflow, for that workflow itself to call.
func (s *Service) Commit(ctx context.Context, p auth.Principal, cmd Command) (Result, error) {
	r, err := s.commit(ctx, p, cmd)
	if err != nil {
		return Result{}, err
	}
	return r.result, nil
}

// RunIn is Run inside the caller's transaction, for commands on a problem. It waits for nothing.
// A refusal comes before any write, so the caller may go on to commit.
func (s *Service) RunIn(ctx context.Context, q *store.Queries, p auth.Principal, cmd Command) error {
	if cmd.Action.Subject() != SubjectProblem {
		return fmt.Errorf("%s cannot run inside a transaction", cmd.Action)
	}
	_, err := s.apply(ctx, q, p, cmd)
	return err
}

// RunAll carries out a command on each of several reports or problems, each in its own transaction,
// so that one refusal stops no other. After any other error, the ones before it stay applied.
func (s *Service) RunAll(ctx context.Context, p auth.Principal, cmd Command, ids []string) ([]Outcome, error) {
	if !cmd.Action.InBulk() {
		return nil, refusal.Invalid("only commands on reports and problems run in bulk")
	}
	if len(ids) == 0 || len(ids) > MaxBulk {
		return nil, refusal.Invalid("ids: give 1 to %d", MaxBulk)
	}
	if cmd.Version != "" && len(ids) > 1 {
		return nil, refusal.Invalid("version: belongs to one id; for several, give versions")
	}
	outcomes := make([]Outcome, len(ids))
	var runs []*run
	cmd.batch = batch{undoID: domain.NewID(undoPrefix, time.Now()), splitInto: map[string]string{}}
	inOrder := slices.All(ids)
	if cmd.Action.isUndo() {
		// Each command may have built on the one before it.
		inOrder = slices.Backward(ids)
	}
	for i, id := range inOrder {
		cmd.ID = id
		r, err := s.commit(ctx, p, cmd)
		outcomes[i] = Outcome{ID: id, Refusal: refusal.As(err)}
		if err == nil {
			cmd.batch.note(r)
			outcomes[i].Result, runs = &r.result, append(runs, r)
		} else if outcomes[i].Refusal == nil {
			return nil, err
		}
	}
	deadline := time.Now().Add(applyWait)
	for _, r := range runs {
		if err := r.finish(ctx, deadline); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (s *Service) commit(ctx context.Context, p auth.Principal, cmd Command) (r *run, err error) {
	if err := s.triageFirst(ctx, p, cmd); err != nil {
		return nil, err
	}
	err = s.db.InTx(ctx, func(q *store.Queries) error {
		r, err = s.apply(ctx, q, p, cmd)
		return err
	})
	return r, err
}

// triageFirst lets an operator act on a report that is still in the backlog, when the action needs its problem.
func (s *Service) triageFirst(ctx context.Context, p auth.Principal, cmd Command) error {
	id := normaliseName(cmd.ID)
	if !slices.Contains([]Action{AcceptReport, MarkDuplicate, SplitReport}, cmd.Action) || !domain.IsID(domain.ReportPrefix, id) {
		return nil
	}
	workspace, err := s.db.WorkspaceOfUntriaged(ctx, id)
	if store.IsNotFound(err) || err == nil && !p.Can(workspace, domain.RoleOperator) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read report: %w", err)
	}
	if err := s.pipeline.Triage(ctx, id); err != nil {
		return fmt.Errorf("triage report: %w", err)
	}
	// Triage finished the entry that would have started the report's workflow.
	_, err = triage.Enqueue(ctx, s.db.Queries, workspace, domain.JobWake, id, nil)
	return err
}

func (s *Service) apply(ctx context.Context, q *store.Queries, p auth.Principal, cmd Command) (*run, error) {
	specs := Specs()
	i := slices.IndexFunc(specs, func(spec Spec) bool { return spec.Action == cmd.Action })
	if i < 0 {
		return nil, refusal.NotFound("command")
	}
	cmd.ID = normaliseName(cmd.ID)
	r := s.newRun(q, p, specs[i].Role, cmd)
	if !cmd.Action.isUndo() {
		if err := r.lockSubject(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.normalise(); err != nil {
		return nil, err
	}
	if err := r.checkVersion(); err != nil {
		return nil, err
	}
	if err := r.checkUnattended(ctx); err != nil {
		return nil, err
	}
	if err := r.beginJournal(ctx); err != nil {
		return nil, err
	}
	if err := specs[i].handle(r, ctx); err != nil {
		// The caller's transaction may go on after a refusal.
		if refusal.As(err) != nil && r.commandID != 0 {
			err = cmp.Or(r.q.DropCommand(ctx, r.commandID), err)
		}
		return nil, err
	}
	return r, r.save(ctx)
}
