package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// isControl reports whether a character could move a terminal's cursor, start an escape sequence or reorder a line.
func isControl(r rune) bool {
	return domain.IsHidden(r) || unicode.In(r, unicode.Zl, unicode.Zp)
}

// replaceControls replaces each control character, but for line breaks and tabs.
func replaceControls(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// line replaces control characters and puts text on one line.
func line(text string) string { return strings.Join(strings.Fields(replaceControls(text)), " ") }

// writeJSON also escapes the control characters that JSON itself would let through.
func writeJSON(w io.Writer, value any, indent string) error {
	var encoded, escaped bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode JSON: %w", err)
	}
	for _, r := range encoded.String() {
		if isControl(r) && r != '\n' {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&escaped, `\u%04x`, unit)
			}
		} else {
			escaped.WriteRune(r)
		}
	}
	_, err := escaped.WriteTo(w)
	return err
}

// print writes the value as JSON, or else what draw makes of it.
func (a *app) print(cmd *cobra.Command, value any, draw func(*sheet)) error {
	if a.json {
		return writeJSON(cmd.OutOrStdout(), value, "  ")
	}
	var s sheet
	draw(&s)
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, s.text.String()); err != nil {
		return err
	}
	return table.Flush()
}

// sheet is output for people. No control character gets onto it.
type sheet struct {
	text strings.Builder
}

// row adds a line whose cells line up with those of its neighbours. Put text of unknown width last.
func (s *sheet) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = line(fmt.Sprint(cell)); texts[i] == "" {
			texts[i] = "-"
		}
	}
	s.text.WriteString(strings.Join(texts, "\t") + "\n")
}

// field adds a named value, unless it is empty.
func (s *sheet) field(name, value string) {
	if strings.TrimSpace(value) != "" {
		s.row(name, value)
	}
}

func (s *sheet) heading(title string) { s.text.WriteString("\n" + line(title) + "\n") }

// quote adds an agent's text behind a margin, so that none of its lines can pass for Earshot's.
func (s *sheet) quote(title, text string) {
	if text == "" {
		return
	}
	s.heading(title)
	for part := range strings.SplitSeq(strings.ReplaceAll(replaceControls(text), "\t", "    "), "\n") {
		s.text.WriteString("  | " + part + "\n")
	}
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func deref[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

func decimal(score *float64) string {
	if score == nil {
		return ""
	}
	return fmt.Sprintf("%.2f", *score)
}

func problemState(p query.Problem) string {
	switch {
	case p.Resolution != "":
		return string(p.Resolution)
	case p.Snooze != nil:
		return string(p.Status) + ",snoozed"
	case p.Held:
		return string(p.Status) + ",held"
	default:
		return string(p.Status)
	}
}

func reportState(r query.Report) string {
	switch {
	case r.Rejected:
		return "rejected"
	case r.TriagedAt == nil:
		return "untriaged"
	default:
		return string(r.Status)
	}
}
