package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"earshot/api/mcp/feedback"
	"earshot/internal/config"
	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/triage"
)

// newDatabase returns the URL of a database that holds no reports.
type newDatabase func() (string, error)

// site is Earshot's intake and triage on one database.
type site struct {
	db       *store.DB
	intake   *intake.Service
	tool     *feedback.Service
	pipeline *triage.Pipeline
	commands *command.Service
}

// stream sends the samples one at a time through intake and triage, and tallies where they went.
// The labels reach only the tally, and a judge that is a stand-in. The judge may be nil.
func (e evaluation) stream(ctx context.Context, samples []sample, j *judge) (*tally, error) {
	url, err := e.create()
	if err != nil {
		return nil, fmt.Errorf("create a database: %w", err)
	}
	db, err := store.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	cfg, hub := config.NewLive(config.Default()), notify.NewHub(db.Pool)
	s := site{db: db, intake: intake.New(db, cfg, hub), pipeline: triage.New(db, cfg, route.New(cfg))}
	if s.tool, err = feedback.New(ctx, db, cfg, hub, s.intake); err != nil {
		return nil, err
	}

	s.commands = command.New(db, cfg, hub, s.pipeline)
	s.pipeline.UseIndex(dedupe.New(e.model, e.weights))
	if j != nil {
		s.pipeline.UseLanguageModel(j.client)
	}

	t := newTally()
	for i, sample := range samples {
		if j != nil && j.labels != nil {
			j.labels.expect(sample)
		}
		report, err := s.file(ctx, sample, domain.CustomerSource(fmt.Sprint(i)))
		if err != nil {
			return nil, fmt.Errorf("report %d: %w", i+1, err)
		}
		t.countOpinion(report.Opinion)
		t.add(sample.group, *report.ProblemID, report.Resembles)
		if err := s.regroup(ctx, t); err != nil {
			return nil, fmt.Errorf("after report %d: %w", i+1, err)
		}
	}
	return t, nil
}

// regroup has the second thoughts that a worker would, and tells the tally of each merge.
func (s site) regroup(ctx context.Context, t *tally) error {
	rounds := 0
	for more := true; more; rounds++ {
		var err error
		if more, err = s.commands.Regroup(ctx); err != nil {
			return err
		}
	}
	if rounds == 1 {
		return nil
	}
	rows, _ := s.db.Pool.Query(ctx, "SELECT id, merged_into FROM problems WHERE merged_into <> ''")
	var from, into string
	_, err := pgx.ForEachRow(rows, []any{&from, &into}, func() error {
		t.merge(from, into)
		return nil
	})
	return err
}

// file submits and triages one sample, and returns it as it is then stored.
func (s site) file(ctx context.Context, sample sample, source domain.Source) (store.Report, error) {
	id, err := s.submit(ctx, sample, source)
	if err != nil {
		return store.Report{}, fmt.Errorf("submit: %w", err)
	}
	if err := s.pipeline.Triage(ctx, id); err != nil {
		return store.Report{}, fmt.Errorf("triage: %w", err)
	}
	return s.db.GetReportRow(ctx, id)
}

func (s site) submit(ctx context.Context, sample sample, source domain.Source) (id string, err error) {
	if sample.toolArguments == nil {
		accepted, err := s.intake.Submit(ctx, intake.Request{Submission: sample.report, Source: source, Via: domain.ViaHTTP})
		return accepted.ID, err
	}
	caller := feedback.Caller{ID: string(source), Source: source, Agent: domain.Agent{Vendor: "eval", Product: "tool"}}
	result := s.tool.Give(ctx, feedback.Scope{}, caller, sample.toolArguments)
	answer, err := json.Marshal(result)
	if err != nil || result.IsError {
		return "", fmt.Errorf("give_feedback answered %s", answer)
	}
	var filed struct{ StructuredContent feedback.Filed }
	err = json.Unmarshal(answer, &filed)
	return filed.StructuredContent.FeedbackID, err
}
