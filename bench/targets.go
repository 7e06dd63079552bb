package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/bench/workload"
	"earshot/internal/domain"
)

const (
	// logBytes is near the most that one piece of evidence may hold.
	logBytes = 60 << 10
	// bulkSize is the most that one bulk command takes.
	bulkSize = 500
)

// target is what one try acts on. Each of its fields stands for its name in braces.
type target struct {
	Problem, Other, Report, Duplicate, Stray string
	Operation, Source, Agent, Word, Day      string
	// Largest is the problem with the most reports, and Member one of them.
	Largest, Member string
	// Many is a JSON list of problems' ids, and Log a long JSON string of requests and their replies.
	Many string
	Log  string `db:"-"`
}

func (t target) fill(call string, escape func(string) string) string {
	return strings.NewReplacer(
		"{problem}", t.Problem, "{other}", t.Other, "{report}", t.Report, "{duplicate}", t.Duplicate, "{stray}", t.Stray,
		"{operation}", escape(t.Operation), "{source}", t.Source, "{agent}", t.Agent, "{word}", t.Word, "{day}", t.Day,
		"{largest}", t.Largest, "{member}", t.Member, "{receipt}", domain.ReceiptID(t.Report), "{many}", t.Many, "{log}", t.Log,
	).Replace(call)
}

// targetsSQL picks open problems of middling size from all over the database, two for each try.
const targetsSQL = `
WITH chosen AS (
    SELECT id, operation, agents[1] AS agent, first_seen, row_number() OVER () - 1 AS n FROM (
        SELECT * FROM problems WHERE status = 'open' AND snooze IS NULL AND workspace = 'default' AND report_count BETWEEN 10 AND 500
        ORDER BY random() LIMIT 2 * $1
    ) p
), largest AS (SELECT id FROM problems ORDER BY report_count DESC LIMIT 1)
SELECT p.id, o.id, r.ids[1], r.ids[2], r.ids[3], p.operation, r.source, p.agent, r.word, p.first_seen::date::text, largest.id,
       (SELECT id FROM reports WHERE problem_id = largest.id AND rejected_at IS NULL ORDER BY id OFFSET 10 + p.n LIMIT 1),
       (SELECT json_agg(id)::text FROM (
           SELECT id FROM problems WHERE status = 'open' AND snooze IS NULL AND id NOT IN (SELECT id FROM chosen) LIMIT $2) many)
FROM chosen p JOIN chosen o ON o.n = p.n + $1, largest, LATERAL (
    SELECT array_agg(id ORDER BY id) AS ids, max(source) AS source, max(substring(title FROM '([a-z]{8})_')) AS word
    FROM reports WHERE problem_id = p.id AND rejected_at IS NULL
) r`

func (w *world) chooseTargets(ctx context.Context) ([]target, error) {
	rows, err := w.db.Query(ctx, targetsSQL, tries, bulkSize)
	if err != nil {
		return nil, fmt.Errorf("choose problems: %w", err)
	}
	targets, err := pgx.CollectRows(rows, pgx.RowToStructByPos[target])
	if err != nil || len(targets) < tries {
		return nil, errors.Join(errors.New("the database has too few problems to act on"), err)
	}
	stream := workload.NewStream(workload.API{NoOutages: true}, 0, 1)
	for i := range targets {
		var log strings.Builder
		for log.Len() < logBytes {
			log.WriteString(stream.Report(stream.Next()).Evidence[0].Content + "\n\n")
		}
		quoted, _ := json.Marshal(log.String()) // Any string can be encoded.
		targets[i].Log = string(quoted)
	}
	return targets, nil
}
