package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/atomicfile"
	"earshot/internal/operator/query"
)

// exporter writes a whole list a page at a time, so that its size costs no memory.
type exporter struct {
	*app
	params url.Values
	csv    bool
}

func (a *app) export() *cobra.Command {
	var format, output string
	only := filtersExcept("sort")
	cmd := &cobra.Command{
		Use: "export [reports|problems]", Short: "Write reports or problems as JSON Lines or CSV",
		ValidArgs: []string{"reports", "problems"}, Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	only.addTo(cmd)
	cmd.Flags().StringVar(&format, "format", "", "jsonl or csv; by default from the file's name, else jsonl")
	cmd.Flags().StringVarP(&output, "output", "o", "", "The file to write; standard output by default")
	offerChoices(cmd, "format")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		e := exporter{app: a, csv: strings.EqualFold(cmp.Or(format, strings.TrimPrefix(filepath.Ext(output), ".")), "csv")}
		if !e.csv && format != "" && !strings.EqualFold(format, "jsonl") {
			return fail(exitUsage, "--format: must be jsonl or csv")
		}
		if e.params, err = only.read(cmd); err != nil {
			return err
		}
		write := func(w io.Writer) error { return e.write(cmd.Context(), w, len(args) == 1 && args[0] == "problems") }
		if output == "" || output == "-" {
			return write(cmd.OutOrStdout())
		}
		if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
			return fail(exitUsage, "--output: %s is not a regular file; redirect standard output instead", output)
		}
		return atomicfile.Write(output, os.Rename, func(file *os.File) error { return write(file) })
	}
	return cmd
}

func (e exporter) write(ctx context.Context, w io.Writer, problems bool) error {
	e.params.Set("limit", "")
	if problems {
		// Ranks shift while the pages are read, and ids do not.
		e.params.Set("sort", string(query.SortNewest))
		return exportList(ctx, e, w, "/problems", problemColumns)
	}
	e.params.Set("full", "true")
	return exportList(ctx, e, w, "/reports", reportColumns)
}

// column is a cell of a CSV row, with the name of its column.
type column struct{ name, text string }

func exportList[T any](ctx context.Context, e exporter, w io.Writer, path string, columns func(T) []column) error {
	buffer := bufio.NewWriter(w)
	table := csv.NewWriter(buffer)
	writeRow := func(row T) error { return writeJSON(buffer, row, "") }
	if e.csv {
		var blank T
		if err := table.Write(cells(columns(blank), func(c column) string { return c.name })); err != nil {
			return err
		}
		writeRow = func(row T) error {
			return table.Write(cells(columns(row), func(c column) string { return textCell(c.text) }))
		}
	}
	if _, err := walk(ctx, e.app, path, e.params, 0, func(page []T) error {
		for _, row := range page {
			if err := writeRow(row); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	table.Flush()
	return errors.Join(table.Error(), buffer.Flush())
}

func cells(columns []column, text func(column) string) []string {
	texts := make([]string, len(columns))
	for i, c := range columns {
		texts[i] = text(c)
	}
	return texts
}

// textCell keeps a spreadsheet from taking text for a formula, by the apostrophe that marks text there.
func textCell(text string) string {
	text = replaceControls(text)
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func reportColumns(r query.Report) []column {
	said := deref(r.Submission)
	return []column{
		{"id", r.ID}, {"received_at", stamp(r.ReceivedAt)}, {"workspace", r.Workspace}, {"status", string(r.Status)},
		{"rejected", strconv.FormatBool(r.Rejected)}, {"problem_id", deref(r.ProblemID)}, {"duplicate", strconv.FormatBool(r.Duplicate)},
		{"critical", strconv.FormatBool(r.Critical)}, {"critical_basis", r.CriticalBasis}, {"score", decimal(r.Score)},
		{"category", string(r.Category)}, {"severity", string(said.Severity)}, {"blame", string(said.Blame)},
		{"agent", r.Agent}, {"source", string(r.Source)}, {"domain", said.Domain}, {"operation", r.Operation},
		{"title", r.Title}, {"summary", said.Summary}, {"hypothesis", said.Hypothesis}, {"evidence_count", strconv.Itoa(len(said.Evidence))},
	}
}

func problemColumns(p query.Problem) []column {
	return []column{
		{"id", p.ID}, {"workspace", p.Workspace}, {"status", string(p.Status)}, {"resolution", string(p.Resolution)},
		{"critical", strconv.FormatBool(p.Critical)}, {"critical_basis", p.CriticalBasis}, {"score", decimal(&p.Score)},
		{"report_count", fmt.Sprint(p.ReportCount)}, {"observation_count", fmt.Sprint(p.ObservationCount)}, {"source_count", fmt.Sprint(p.SourceCount)},
		{"first_seen", stamp(p.FirstSeen)}, {"last_seen", stamp(p.LastSeen)}, {"category", string(p.Category)},
		{"operation", p.Operation}, {"title", p.Title}, {"route", p.RouteName}, {"owners", strings.Join(p.Owners, " ")},
		{"issue_url", deref(p.IssueURL)}, {"workaround", p.Workaround}, {"fixed_in", p.FixedIn},
		{"priority", string(p.Priority)}, {"assignee", p.Assignee}, {"team", p.Team},
	}
}
