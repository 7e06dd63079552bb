// Package journal puts back the rows that a command changed. A trigger records them, column by column, so a new command
// or a new column needs no code here.
package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/internal/store"
)

// Row is one row that a command changed.
type Row struct {
	Table string
	key   store.Columns
	// original is nil if the command inserted the row, and changes is nil if it deleted the row.
	original, changes store.Columns
	// current is nil if the row does not exist.
	current store.Columns
}

// Load returns the rows that a command changed, and locks them.
func Load(ctx context.Context, q *store.Queries, commandID int64) ([]Row, error) {
	stored, err := q.ListChangedRows(ctx, commandID)
	if err != nil {
		return nil, fmt.Errorf("read what the command changed: %w", err)
	}
	rows := make([]Row, len(stored))
	for i, s := range stored {
		row := Row{Table: s.TableName, key: s.Key, original: s.Original, changes: s.Changes}
		sql := fmt.Sprintf("SELECT to_jsonb(t) - 'body' FROM %s t WHERE %s FOR NO KEY UPDATE", row.table(), row.hasKey())
		err := q.Conn().QueryRow(ctx, sql, row.key).Scan(&row.current)
		if err != nil && !store.IsNotFound(err) {
			return nil, fmt.Errorf("read a row of %s: %w", row.Table, err)
		}
		rows[i] = row
	}
	return rows, nil
}

// Inserted reports whether the command made the row.
func (r *Row) Inserted() bool { return r.original == nil }

// ID returns the key of a problem or a report.
func (r *Row) ID() string { return text(r.key["id"]) }

// Was returns a text column as it was before the command.
func (r *Row) Was(column string) string { return text(r.original[column]) }

// Changed reports whether the command changed any of the columns.
func (r *Row) Changed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !bytes.Equal(r.left(name), r.original[name]) })
}

// ChangedSince reports whether anything else has changed any of the columns since the command.
func (r *Row) ChangedSince(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !bytes.Equal(r.left(name), r.current[name]) })
}

// left returns a column as the command left it.
func (r *Row) left(column string) json.RawMessage {
	if value, changed := r.changes[column]; changed {
		return value
	}
	return r.original[column]
}

// Conflict names a column that has changed since the command in a way that rules out restoring the row, if one has.
func (r *Row) Conflict() (column string) {
	rule := r.rule()
	if rule.overwrite || r.Inserted() {
		return ""
	}
	for _, name := range slices.Concat(rule.watched, r.changedColumns()) {
		if r.ChangedSince(name) && !slices.Contains(rule.derived, name) {
			return name
		}
	}
	return ""
}

func (r *Row) changedColumns() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.changes)), func(name string) bool {
		return !r.Changed(name) || slices.Contains(r.rule().kept, name)
	})
}

// Restore puts the row back as it was. Check every row for a conflict first.
func (r *Row) Restore(ctx context.Context, q *store.Queries) error {
	sql, args := r.restoration()
	if sql == "" {
		return nil
	}
	if _, err := q.Conn().Exec(ctx, sql, args...); err != nil {
		return fmt.Errorf("restore a row of %s: %w", r.Table, err)
	}
	return nil
}

func (r *Row) restoration() (sql string, args []any) {
	rule := r.rule()
	switch {
	case r.Inserted() && rule.uninsert == "":
		return "", nil
	case r.Inserted():
		return rule.uninsert + " WHERE " + r.hasKey(), []any{r.key}
	case r.current == nil:
		return fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM jsonb_populate_record(NULL::%[1]s, $1)",
			r.table(), quoted(r.allColumns())), []any{r.original}
	}
	names := slices.DeleteFunc(r.changedColumns(), func(name string) bool { return r.ChangedSince(name) })
	if rule.overwrite {
		names = r.allColumns()
	}
	if len(names) == 0 {
		return "", nil
	}
	return fmt.Sprintf("UPDATE %s SET (%s) = (SELECT %[2]s FROM jsonb_populate_record(NULL::%[1]s, $2))%[3]s WHERE %[4]s",
		r.table(), quoted(names), rule.alsoSet, r.hasKey()), []any{r.key, r.original}
}

func (r *Row) allColumns() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.original)), func(name string) bool {
		return slices.Contains(r.rule().kept, name)
	})
}

func (r *Row) table() string { return quoted([]string{r.Table}) }

// hasKey is the condition that finds the row, given its key as the first argument.
func (r *Row) hasKey() string {
	return fmt.Sprintf("(%s) = (SELECT %[1]s FROM jsonb_populate_record(NULL::%s, $1))",
		quoted(slices.Sorted(maps.Keys(r.key))), r.table())
}

func quoted(names []string) string {
	identifiers := make([]string, len(names))
	for i, name := range names {
		identifiers[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(identifiers, ", ")
}

func text(value json.RawMessage) (s string) {
	_ = json.Unmarshal(value, &s) // A missing column reads as empty.
	return s
}
