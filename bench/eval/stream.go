package main

import (
	"context"
	"fmt"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/triage"
)

// newDatabase returns the URL of a database that holds no reports.
type newDatabase func() (string, error)

// stream sends the samples one at a time through intake and triage, and tallies where they went.
// The labels reach only the tally.
func stream(ctx context.Context, create newDatabase, samples []sample, depth int) (*tally, error) {
	url, err := create()
	if err != nil {
		return nil, fmt.Errorf("create a database: %w", err)
	}
	db, err := store.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	cfg := config.NewLive(config.Default())
	service, triage := intake.New(db, cfg, notify.NewHub(db.Pool)), triage.New(db, cfg, route.New(cfg))

	t := newTally(depth)
	for i, s := range samples {
		accepted, err := service.Submit(ctx, intake.Request{Submission: s.report, Source: domain.CustomerSource(fmt.Sprint(i)), Via: domain.ViaHTTP})
		if err != nil {
			return nil, fmt.Errorf("submit report %d: %w", i+1, err)
		}
		if err := triage.Triage(ctx, accepted.ID); err != nil {
			return nil, fmt.Errorf("triage report %d: %w", i+1, err)
		}
		report, err := db.GetReportRow(ctx, accepted.ID)
		if err != nil {
			return nil, fmt.Errorf("read report %d: %w", i+1, err)
		}
		t.add(s.group, *report.ProblemID, report.Resembles)
	}
	return t, nil
}
