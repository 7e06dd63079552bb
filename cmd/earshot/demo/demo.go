// Package demo fills an empty installation with a week of three fictional products' troubles. Every report
// goes through the real intake and pipeline, and every decision through the real commands, in order of time.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"earshot/api/mcp/calls"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/trends"
	"earshot/internal/triage"
)

var (
	oncall  = auth.Grant("oncall", domain.AllWorkspaces, domain.RoleOperator)
	deploys = auth.Grant("deploys", domain.AllWorkspaces, domain.RoleOperator)
)

type seeder struct {
	db       *store.DB
	cfg      *config.Live
	intake   *intake.Service
	pipeline *triage.Pipeline
	commands *command.Service
	calls    *calls.Recorder
	random   *rand.Rand
	now      time.Time
	steps    []step
}

type step struct {
	at  time.Time
	run func(ctx context.Context, at time.Time) error
}

// Seed plays the week into a database whose settings are Config. No worker may run meanwhile.
func Seed(ctx context.Context, db *store.DB, cfg *config.Live, hub *notify.Hub) error {
	w, err := readWeek()
	if err != nil {
		return err
	}
	pipe := triage.New(db, cfg, route.New(cfg))
	s := &seeder{
		db: db, cfg: cfg, intake: intake.New(db, cfg, hub), pipeline: pipe, commands: command.New(db, cfg, hub, pipe),
		random: rand.New(rand.NewPCG(1, 2)), now: time.Now(),
	}
	if s.calls, err = calls.NewRecorder(ctx, db, hub, func(name string) string { return name }); err != nil {
		return err
	}
	for _, repo := range w.PublicRepositories {
		if err := db.SetRepositoryPublic(ctx, repo, true); err != nil {
			return fmt.Errorf("describe a repository: %w", err)
		}
	}
	s.plan(w)
	for _, step := range s.steps {
		if err := step.run(ctx, step.at); err != nil {
			return fmt.Errorf("play the demo's week: %w", err)
		}
	}
	if err := s.calls.Flush(ctx); err != nil {
		return err
	}
	return trends.Fold(ctx, db, s.now)
}

func (s *seeder) plan(w *week) {
	for _, r := range w.Releases {
		s.add(r.At, func(ctx context.Context, at time.Time) error {
			_, err := s.commands.Run(ctx, deploys, command.Command{Action: command.AddRelease, At: at, Workspace: r.Workspace, Version: r.Version})
			return err
		})
	}
	for _, f := range w.Faults {
		for _, b := range f.Bursts {
			report := func(ctx context.Context, at time.Time) error { return s.report(ctx, f, at) }
			// A report opens each burst, so that observations and decisions find its problem.
			s.add(b.From, report)
			for range b.Reports - 1 {
				s.add(s.within(b), report)
			}
			for range b.Observations {
				s.add(s.within(b), func(ctx context.Context, at time.Time) error { return s.observe(ctx, f, at) })
			}
		}
		for _, d := range f.Decisions {
			s.add(d.At, func(ctx context.Context, at time.Time) error { return s.decide(ctx, f, d, at) })
		}
		if f.Tool != nil {
			s.recordSuccesses(f)
		}
	}
	slices.SortStableFunc(s.steps, func(a, b step) int { return a.at.Compare(b.at) })
}

func (s *seeder) add(age time.Duration, run func(context.Context, time.Time) error) {
	s.steps = append(s.steps, step{s.now.Add(-age), run})
}

// within returns an age in the burst, likelier near its start, as when a fault is fresh.
func (s *seeder) within(b burst) time.Duration {
	share := s.random.Float64() * (0.4 + 0.6*s.random.Float64())
	if s.random.IntN(3) == 0 {
		share = s.random.Float64()
	}
	return b.From - time.Duration(share*float64(b.From-b.To))
}

func (s *seeder) decide(ctx context.Context, f *fault, d decision, at time.Time) error {
	if d.Do == "answer" {
		ask := command.Command{Action: command.AskReport, ID: f.first, Message: d.Text, Types: []domain.EvidenceType{f.Evidence[0].Type}}
		if _, err := s.commands.Commit(ctx, oncall, ask); err != nil {
			return err
		}
		entry, err := s.db.LastPendingAsk(ctx, f.first)
		if err != nil {
			return err
		}
		if _, err := s.pipeline.RequestEvidence(ctx, f.first, entry.ID); err != nil {
			return err
		}
		if _, err := s.intake.Attach(ctx, f.first, f.Evidence); err != nil {
			return err
		}
		return s.pipeline.Triage(ctx, f.first)
	}
	problemID, err := s.db.ProblemOfReport(ctx, f.first)
	if err != nil {
		return fmt.Errorf("find the problem of %s: %w", f.Surface, err)
	}
	cmd := command.Command{Action: command.Action(command.SubjectProblem + "." + d.Do), ID: problemID, At: at, FixedIn: d.FixedIn}
	switch cmd.Action {
	case command.SetWorkaround:
		cmd.Text = d.Text
	case command.Snooze:
		cmd.Until = "7d"
	default:
		cmd.Reason = d.Text
	}
	_, err = s.commands.Run(ctx, oncall, cmd)
	return err
}
