package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/embedded/temporal/blob"
)

// alertWords are in the title of every critical report, and so in its alert.
const alertWords = "returns 500"

// knownTexts are what each place must hold: a search that cannot see them proves nothing. The quotes show a decoded payload.
var knownTexts = map[string]string{
	"Postgres": canary, "GitHub": canary, "Slack": alertWords, "Temporal": `{"id":"fb_`, "logs": "database system is ready",
	"the webhook": alertWords,
}

// hidden is what no place may hold.
func (s *site) hidden() secrets {
	return append(newSecrets(s.seed),
		secret{kind: "routing key", value: pagerdutytest.RoutingKey},
		secret{kind: "token in the webhook's URL", value: webhooktest.Token},
		secret{kind: "webhook's secret", value: strings.TrimPrefix(webhooktest.Secret, "whsec_")},
	)
}

// searchOf returns the one search of a place.
func (s *site) searchOf(place string) *search {
	if s.searches[place] == nil {
		s.searches[place] = newSearch(s.hidden(), canary, knownTexts[place])
	}
	return s.searches[place]
}

// checkSecrets searches everything that was stored, logged or published.
func (c *checker) checkSecrets(ctx context.Context) (found findings, err error) {
	s := c.site
	if err := errors.Join(s.searchDatabases(ctx), s.searchLogs()); err != nil {
		return nil, fmt.Errorf("search for secrets: %w", err)
	}
	fmt.Fprint(s.searchOf("Slack"), s.slackText())
	fmt.Fprint(s.searchOf("GitHub"), s.githubServer.Calls())
	fmt.Fprint(s.searchOf("PagerDuty"), s.pageText())
	fmt.Fprint(s.searchOf("the webhook"), s.hook.Requests())

	size := 0
	for place, searched := range s.searches {
		size += searched.size
		for _, secret := range s.hidden() {
			if searched.found(secret) {
				found.add(noLeak, "the %s is in %s", secret.kind, place)
			}
		}
	}
	for _, place := range []string{"Temporal", "logs"} {
		if s.searchOf(place).seen[canary] {
			found.add(noLeak, "an agent's text is in %s", place)
		}
	}
	for place, known := range knownTexts {
		if !s.searchOf(place).seen[known] && (s.paged || place != "the webhook") {
			found.add(noLeak, "the search of %s is blind: it does not find %q", place, known)
		}
	}
	c.note("%d MB were searched for secrets", size>>20)
	return found, nil
}

func (s *site) searchLogs() error {
	postgresLogs, _ := filepath.Glob(filepath.Join(s.dataDir(), "postgres", "*.log")) // The pattern is well formed.
	for _, path := range postgresLogs {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		fmt.Fprint(s.searchOf("logs"), string(text))
	}
	for _, p := range s.processes {
		fmt.Fprint(s.searchOf("logs"), p.Output())
	}
	return nil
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

// searchDatabases reads every value in every database of the cluster, as "Postgres" or "Temporal". Histories
// are protocol buffers around JSON, so their bytes show their payloads.
func (s *site) searchDatabases(ctx context.Context) error {
	var databases []string
	if err := s.withDatabase(ctx, "", func(conn *pgx.Conn) (err error) {
		rows, _ := conn.Query(ctx, "SELECT datname FROM pg_database WHERE NOT datistemplate")
		databases, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	}); err != nil {
		return err
	}
	for _, database := range databases {
		if err := s.withDatabase(ctx, database, func(conn *pgx.Conn) error {
			return dumpTables(ctx, conn, s.searchOf("Postgres"), s.searchOf("Temporal"))
		}); err != nil {
			return err
		}
	}
	return nil
}

func dumpTables(ctx context.Context, conn *pgx.Conn, own, temporal io.Writer) error {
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
			values, err := expandedValues(rows)
			if err != nil {
				return fmt.Errorf("expand a row of %s: %w", table, err)
			}
			_, _ = into.Write(bytes.Join(values, []byte{'\n'})) // A search cannot fail.
		}
		if err := rows.Err(); err != nil {
			return fmt.Errorf("read %s: %w", table, err)
		}
	}
	return nil
}

// expandedValues undoes the compression of Temporal's blobs, each of which is followed by its encoding.
func expandedValues(rows pgx.Rows) (values [][]byte, err error) {
	values = slices.Clone(rows.RawValues())
	for i, column := range rows.FieldDescriptions() {
		if column.Name == "data_encoding" {
			values[i-1], _, err = blob.Expand(values[i-1], string(values[i]))
		}
	}
	return values, err
}
