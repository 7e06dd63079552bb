// Package seed fills a database as twelve weeks of triage would have, in a fraction of the time.
//
// Each problem's first few reports are redacted, scored and indexed by the product's own functions. The
// rest repeat those, under ids, times and sources of their own. Slack and GitHub were in preview until now.
package seed

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"earshot/activities/delivery"
	"earshot/activities/destinations"
	"earshot/bench/workload"
	"earshot/internal/config"
	"earshot/internal/intake"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/trends"
)

// Plan says what to store. Its problems are the API's first faults, in order.
type Plan struct {
	API               workload.API
	Problems, Reports int
}

var (
	//go:embed stage.sql
	stageSQL string
	//go:embed spread.sql
	spreadSQL string
)

// Fill migrates and fills an empty database.
func Fill(ctx context.Context, databaseURL string, plan Plan) error {
	cfg, err := config.Load(func(string) string { return "" })
	if err != nil {
		return err
	}
	db, err := store.Open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	live := config.NewLive(cfg)
	history, err := invent(plan, intake.New(db, live, nil), time.Now())
	if err != nil {
		return err
	}
	if err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error { return history.store(ctx, tx) }); err != nil {
		return err
	}
	if err := preview(ctx, db, live); err != nil {
		return err
	}
	if err := trends.Fold(ctx, db, time.Now()); err != nil {
		return err
	}
	if _, err := db.Pool.Exec(ctx, "VACUUM ANALYZE"); err != nil {
		return fmt.Errorf("vacuum: %w", err)
	}
	return nil
}

func (h history) store(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, stageSQL); err != nil {
		return fmt.Errorf("stage: %w", err)
	}
	for _, table := range h.tables() {
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{table.name}, table.columns, pgx.CopyFromRows(table.rows)); err != nil {
			return fmt.Errorf("copy %s: %w", table.name, err)
		}
	}
	if _, err := tx.Exec(ctx, spreadSQL); err != nil {
		return fmt.Errorf("spread the reports: %w", err)
	}
	return nil
}

// preview has one critical problem routed and rendered, and lends the result to all that would have one.
func preview(ctx context.Context, db *store.DB, cfg *config.Live) error {
	var model string
	if err := db.Pool.QueryRow(ctx, "SELECT max(id) FROM problems WHERE criticality > 0 AND status = 'open'").Scan(&model); err != nil {
		return fmt.Errorf("find a critical problem: %w", err)
	}
	if _, err := delivery.New(db, cfg, route.New(cfg), destinations.All(db, destinations.Clients{})...).Plan(ctx, model); err != nil {
		return err
	}
	if _, err := db.Pool.Exec(ctx, `
		WITH routed AS (UPDATE problems SET route = (SELECT route FROM problems WHERE id = $1) || route)
		UPDATE deliveries d SET content = m.content, reason = m.reason FROM deliveries m
		WHERE m.subject_id = $1 AND m.destination = d.destination AND d.state = 'preview'`, model); err != nil {
		return fmt.Errorf("copy previews: %w", err)
	}
	return nil
}
