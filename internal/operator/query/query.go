// Package query reads what operators see, for the API and the dashboard alike. Every method takes
// the principal, and shows nothing of a workspace that it cannot view.
package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/customer"
	"earshot/internal/store"
)

// Service answers operators' questions.
type Service struct {
	db  *store.DB
	cfg *config.Live
}

// New returns a service on the database.
func New(db *store.DB, cfg *config.Live) *Service { return &Service{db: db, cfg: cfg} }

// stored lets an operator name a customer by an id of which only the hash is kept.
func (s *Service) stored(source domain.Source) domain.Source {
	return customer.Stored(source, s.cfg.Get().Redact.Patterns, s.db)
}

// Page is part of a list. NextCursor is nil on the last page.
type Page[T any] struct {
	Data       []T     `json:"data"`
	NextCursor *string `json:"next_cursor"`
}

// pageOf cuts rows, of which one more than the limit was asked for, down to a page.
func pageOf[T any](rows []T, limit int, cursor func(T) string) Page[T] {
	if len(rows) <= limit {
		return Page[T]{Data: orEmpty(rows)}
	}
	return Page[T]{Data: rows[:limit], NextCursor: new(cursor(rows[limit-1]))}
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func convert[From, To any](rows []From, fn func(From) To) []To {
	list := make([]To, len(rows))
	for i, row := range rows {
		list[i] = fn(row)
	}
	return list
}

// scope returns the workspaces to read: the one named, or else all in which the principal has the role.
func scope(p auth.Principal, workspace string, role domain.Role) ([]string, error) {
	if workspace != "" && workspace != domain.AllWorkspaces {
		return []string{workspace}, p.Require(workspace, role, "workspace")
	}
	if names := p.Workspaces(role); len(names) > 0 {
		return names, nil
	}
	return nil, p.Require(domain.AllWorkspaces, role, "workspace")
}

// where gathers the conditions of a query with optional filters. Values only ever travel as arguments.
type where struct {
	conditions []string
	args       pgx.NamedArgs
}

func newWhere() *where { return &where{args: pgx.NamedArgs{}} }

func (w *where) clone() *where {
	return &where{conditions: slices.Clone(w.conditions), args: maps.Clone(w.args)}
}

// add requires a condition in which each "?" stands for the value.
func (w *where) add(condition string, value any) {
	name := fmt.Sprintf("a%d", len(w.args))
	w.args[name] = value
	w.conditions = append(w.conditions, "("+strings.ReplaceAll(condition, "?", "@"+name)+")")
}

// addText is add for a filter that is unset when empty.
func (w *where) addText(condition, value string) {
	if value != "" {
		w.add(condition, value)
	}
}

func (w *where) addIDs(column string, ids []string) {
	if ids != nil {
		w.add(column+" = ANY (?)", ids)
	}
}

// addFlag requires a condition to hold, or not to, if the flag is set.
func (w *where) addFlag(condition string, flag *bool) {
	switch {
	case flag == nil:
	case *flag:
		w.add(condition, nil)
	default:
		w.add("NOT ("+condition+")", nil)
	}
}

func (w *where) addScope(column string, workspaces []string) {
	switch {
	case len(workspaces) > 1:
		w.add(column+" = ANY (?)", workspaces)
	case workspaces[0] != domain.AllWorkspaces:
		// Only equality lets an index on (workspace, id) give the order too.
		w.add(column+" = ?", workspaces[0])
	}
}

func (w *where) String() string {
	if len(w.conditions) == 0 {
		return "true"
	}
	return strings.Join(w.conditions, " AND ")
}

// collect plans the query afresh each time, since the best plan depends on how common the values are.
func collect[T any](ctx context.Context, db *store.DB, sql string, w *where, scan pgx.RowToFunc[T]) ([]T, error) {
	rows, err := db.Pool.Query(ctx, sql, pgx.QueryExecModeCacheDescribe, w.args)
	if err != nil {
		return nil, fmt.Errorf("query: %w", err)
	}
	return pgx.CollectRows(rows, scan)
}
