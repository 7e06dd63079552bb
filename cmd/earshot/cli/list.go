package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

const titleWidth = 80

// listing describes a command that prints a list as a table.
type listing[T any] struct {
	use, summary, path string
	filters            filters
	// paged lists take --limit.
	paged  bool
	header []any
	// row starts with the id, if there is one.
	row func(T) []any
}

func (l listing[T]) command(a *app) *cobra.Command {
	var limit int
	var idsOnly bool
	cmd := &cobra.Command{Use: l.use, Short: l.summary, RunE: func(cmd *cobra.Command, _ []string) error {
		params, err := l.filters.read(cmd)
		if err != nil {
			return err
		}
		if limit < 0 {
			return fail(exitUsage, "--limit: must be 0 or more")
		}
		if l.paged {
			params.Set("limit", "")
		}
		rows := []T{}
		more, err := walk(cmd.Context(), a, l.path, params, limit, func(page []T) error { rows = append(rows, page...); return nil })
		if err != nil {
			return err
		}
		err = a.print(cmd, rows, func(s *sheet) { l.draw(s, rows, idsOnly) })
		if more {
			cmd.PrintErrf("There are more than these %d. --limit 0 lists all.\n", len(rows))
		}
		return err
	}}
	l.filters.addTo(cmd)
	if l.paged {
		cmd.Flags().IntVar(&limit, "limit", query.DefaultLimit, "How many to list; 0 for all")
	}
	if l.header[0] == "ID" {
		cmd.Flags().BoolVar(&idsOnly, "ids", false, "Print only ids, to pipe into a command")
	}
	return cmd
}

func (l listing[T]) draw(s *sheet, rows []T, idsOnly bool) {
	if !idsOnly {
		s.row(l.header...)
	}
	for _, row := range rows {
		cells := l.row(row)
		if idsOnly {
			cells = cells[:1]
		}
		s.row(cells...)
	}
}

func (a *app) listProblems() *cobra.Command {
	return listing[query.Problem]{
		use: "list", summary: "List problems, by priority and rank", path: "/problems", filters: filtersExcept(), paged: true,
		header: []any{"ID", "WORKSPACE", "STATUS", "CRITICAL", "REPORTS", "SOURCES", "LAST SEEN", "PRIORITY", "ASSIGNEE", "TITLE"},
		row: func(p query.Problem) []any {
			return []any{
				p.ID, p.Workspace, problemState(p), p.CriticalBasis, p.ReportCount, p.SourceCount, clock(p.LastSeen),
				p.Priority, p.Assignee, domain.Shorten(p.Title, titleWidth),
			}
		},
	}.command(a)
}

func (a *app) listReports() *cobra.Command {
	return listing[query.Report]{
		use: "list", summary: "List reports, newest first", path: "/reports", filters: filtersExcept(query.ProblemFilters...), paged: true,
		header: []any{"ID", "WORKSPACE", "STATUS", "CRITICAL", "SCORE", "RECEIVED", "TITLE"},
		row: func(r query.Report) []any {
			return []any{r.ID, r.Workspace, reportState(r), r.CriticalBasis, decimal(r.Score), clock(r.ReceivedAt), domain.Shorten(r.Title, titleWidth)}
		},
	}.command(a)
}

func (a *app) listReleases() *cobra.Command {
	return listing[query.Release]{
		use: "list", summary: "List releases", path: "/releases", filters: filters{"workspace", "from", "to"}, paged: true,
		header: []any{"RELEASED", "WORKSPACE", "ENVIRONMENT", "VERSION", "COMMIT"},
		row: func(r query.Release) []any {
			return []any{clock(r.ReleasedAt), r.Workspace, r.Environment, r.Version, r.Commit}
		},
	}.command(a)
}

func (a *app) listTokens() *cobra.Command {
	return listing[query.Token]{
		use: "list", summary: "List tokens, without their secrets", path: "/tokens", filters: filters{"workspace"},
		header: []any{"ID", "WORKSPACE", "ROLE", "CREATED", "REVOKED", "NAME"},
		row: func(t query.Token) []any {
			var revoked string
			if t.RevokedAt != nil {
				revoked = clock(*t.RevokedAt)
			}
			return []any{t.ID, t.Workspace, t.Role, clock(t.CreatedAt), revoked, t.Name}
		},
	}.command(a)
}

func (a *app) listBlocks() *cobra.Command {
	return listing[query.Block]{
		use: "list", summary: "List blocked sources", path: "/sources/blocked", filters: filters{"workspace"},
		header: []any{"SOURCE", "WORKSPACE", "BLOCKED", "REASON"},
		row:    func(b query.Block) []any { return []any{b.Source, b.Workspace, clock(b.BlockedAt), b.Reason} },
	}.command(a)
}

func (a *app) listAudit() *cobra.Command {
	return listing[query.Entry]{
		use: "audit", summary: "List what operators did, latest first", path: "/audit", filters: filters{"workspace"}, paged: true,
		header: []any{"AT", "WORKSPACE", "ACTOR", "KIND", "PROBLEM", "DETAIL"},
		row: func(e query.Entry) []any {
			return []any{clock(e.At), e.Workspace, e.Actor, e.Kind, e.ProblemID, e.Detail}
		},
	}.command(a)
}

// completeIDs offers the ids of the first reports or problems, each with its title.
func (a *app) completeIDs(subject string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// With no server there is simply nothing to offer.
		rows, _ := fetch[[]struct{ ID, Title, Name string }](cmd.Context(), a, http.MethodGet, "/"+subject+"s", nil)
		var ids []cobra.Completion
		for _, row := range rows {
			ids = append(ids, fmt.Sprintf("%s\t%s", row.ID, domain.Shorten(line(row.Title+row.Name), titleWidth)))
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}
