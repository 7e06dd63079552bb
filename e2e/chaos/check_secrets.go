package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/webhook/webhooktest"

	"github.com/jackc/pgx/v5"
)

// alertWords are in the title of every critical report, and so in its alert.
const alertWords = "returns 500"

// checkSecrets searches everything that was stored, logged or published.
func (c *checker) checkSecrets(ctx context.Context) (found findings, err error) {
	places, err := c.site.dump(ctx)
	if err != nil {
		return nil, fmt.Errorf("dump Postgres: %w", err)
	}
	postgresLogs, _ := filepath.Glob(filepath.Join(c.site.dataDir(), "postgres", "*.log")) // The pattern is well formed.
	for _, path := range postgresLogs {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		places["logs"] += string(text)
	}
	for _, p := range c.site.processes {
		places["logs"] += p.Output()
	}
	places["Slack"], places["GitHub"] = c.site.slackText(), fmt.Sprint(c.site.githubServer.Calls())
	places["PagerDuty"], places["the webhook"] = c.site.pageText(), fmt.Sprint(c.site.hook.Requests())
	credentials := secrets{
		{kind: "routing key", value: pagerdutytest.RoutingKey}, {kind: "token in the webhook's URL", value: webhooktest.Token},
		{kind: "webhook's secret", value: strings.TrimPrefix(webhooktest.Secret, "whsec_")},
	}

	size := 0
	for place, text := range places {
		size += len(text)
		for _, kind := range slices.Concat(c.secrets, credentials).in(text) {
			found.add(noLeak, "the %s is in %s", kind, place)
		}
	}
	for _, place := range []string{"Temporal", "logs"} {
		if strings.Contains(places[place], canary) {
			found.add(noLeak, "an agent's text is in %s", place)
		}
	}
	// A search that cannot see what must be there proves nothing. The quotes show a decoded payload.
	for place, known := range map[string]string{
		"Postgres": canary, "GitHub": canary, "Slack": alertWords, "Temporal": `{"id":"fb_`, "logs": "database system is ready",
	} {
		if !strings.Contains(places[place], known) {
			found.add(noLeak, "the search of %s is blind: it does not find %q", place, known)
		}
	}
	if c.site.paged && !strings.Contains(places["the webhook"], alertWords) {
		found.add(noLeak, "the search of the webhook is blind")
	}
	c.note("%d MB were searched for secrets", size>>20)
	return found, nil
}

func (s *site) pageText() string {
	var text strings.Builder
	for _, event := range s.pager.Events() {
		fmt.Fprintln(&text, event.Payload.Summary, string(event.Payload.Details))
	}
	return text.String()
}

func (s *site) slackText() string {
	var text strings.Builder
	for _, m := range s.slackServer.All() {
		fmt.Fprintln(&text, m.Text, string(m.Blocks), m.Metadata)
		for _, edit := range m.Edits {
			fmt.Fprintln(&text, edit.Text, string(edit.Blocks), edit.Metadata)
		}
	}
	return text.String()
}

// dump returns every value in every database of the cluster, as "Postgres" and "Temporal". Histories
// are protocol buffers around JSON, so their bytes show their payloads.
func (s *site) dump(ctx context.Context) (map[string]string, error) {
	var databases []string
	if err := s.withDatabase(ctx, "", func(conn *pgx.Conn) (err error) {
		rows, _ := conn.Query(ctx, "SELECT datname FROM pg_database WHERE NOT datistemplate")
		databases, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	}); err != nil {
		return nil, err
	}
	var own, temporal bytes.Buffer
	for _, database := range databases {
		if err := s.withDatabase(ctx, database, func(conn *pgx.Conn) error { return dumpTables(ctx, conn, &own, &temporal) }); err != nil {
			return nil, err
		}
	}
	return map[string]string{"Postgres": own.String(), "Temporal": s.dropped.String() + temporal.String()}, nil
}

func dumpTables(ctx context.Context, conn *pgx.Conn, own, temporal *bytes.Buffer) error {
	rows, _ := conn.Query(ctx, `SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, table := range tables {
		into := own
		if strings.HasPrefix(table, "temporal") {
			into = temporal
		}
		// The binary format gives bytea as it is, where text would give hex.
		rows, _ := conn.Query(ctx, "SELECT * FROM "+table, pgx.QueryResultFormats{pgx.BinaryFormatCode})
		for rows.Next() {
			into.Write(bytes.Join(rows.RawValues(), []byte{'\n'}))
		}
		if err := rows.Err(); err != nil {
			return fmt.Errorf("read %s: %w", table, err)
		}
	}
	return nil
}
