package ops

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

func (a *API) readRoutes() []route {
	const viewer, admin = domain.RoleViewer, domain.RoleAdmin
	q := a.Queries
	test := wholeRoute("/doctor/send-test", "Check the installation, and write a test to each channel and repository", admin, a.Doctor.SendTest)
	test.method = http.MethodPost
	return []route{
		wholeRoute("/me", "Who holds this token", viewer, func(_ context.Context, p auth.Principal) (auth.Principal, error) { return p, nil }),
		workspaceRoute("/status", "The backlog, waiting and failed deliveries, and pauses", q.Status),
		workspaceRoute("/parked", "Parked deliveries and jobs, with their causes", q.Parked),
		pageRoute("/reports", "List reports, newest first", viewer, query.FilterNames(query.ProblemFilters...), q.Reports),
		idRoute("/reports/{id}", "One report, with its evidence and timeline", q.Report),
		pageRoute("/problems", "List problems, by priority and rank or newest first", viewer, query.FilterNames("full"), q.Problems),
		idRoute("/problems/{id}", "One problem, with its deliveries and timeline", q.Problem),
		{
			method: http.MethodGet, path: "/problems/{id}/brief", role: viewer, data: reflect.TypeFor[markdown](),
			summary: "One page from which an engineer or a coding agent can start on a problem",
			handle: func(r request) (any, error) {
				text, err := a.brief(r.Request().Context(), r.who, r.Param("id"))
				return markdown(text), err
			},
		},
		idRoute("/problems/{id}/rule", "A route made from the problem, and how many recent problems it matches", q.Rule),
		pageRoute("/releases", "List releases", viewer, []string{"workspace", "from", "to", "limit", "cursor"}, q.Releases),
		pageRoute("/audit", "What operators did, latest first", admin, []string{"workspace", "limit", "cursor"}, q.Audit),
		onePageRoute("/tokens", "List tokens, without their secrets", admin, q.Tokens),
		onePageRoute("/sources/blocked", "List blocked sources", viewer, q.Blocks),
		wholeRoute("/doctor", "Check the database, Temporal and the destinations", admin, a.Doctor.Check),
		test,
	}
}

func itemRoute[T any](path, summary string, role domain.Role, read func(context.Context, request) (T, error)) route {
	return route{
		method: http.MethodGet, path: path, summary: summary, role: role, data: reflect.TypeFor[T](),
		handle: func(r request) (any, error) {
			data, err := read(r.Request().Context(), r)
			return item[T]{data}, err
		},
	}
}

func wholeRoute[T any](path, summary string, role domain.Role, read func(context.Context, auth.Principal) (T, error)) route {
	return itemRoute(path, summary, role, func(ctx context.Context, r request) (T, error) { return read(ctx, r.who) })
}

func idRoute[T any](path, summary string, read func(context.Context, auth.Principal, string) (T, error)) route {
	return itemRoute(path, summary, domain.RoleViewer, func(ctx context.Context, r request) (T, error) {
		return read(ctx, r.who, strings.ToLower(r.Param("id")))
	})
}

func workspaceRoute[T any](path, summary string, read func(context.Context, auth.Principal, string) (T, error)) route {
	built := itemRoute(path, summary, domain.RoleViewer, func(ctx context.Context, r request) (T, error) {
		return read(ctx, r.who, r.filter.Workspace)
	})
	built.params = []string{"workspace"}
	return built
}

func pageRoute[T any](path, summary string, role domain.Role, params []string, read func(context.Context, auth.Principal, query.Filter) (query.Page[T], error)) route {
	return route{
		method: http.MethodGet, path: path, summary: summary, role: role, params: params, data: reflect.TypeFor[T](), list: true,
		handle: func(r request) (any, error) { return read(r.Request().Context(), r.who, r.filter) },
	}
}

// onePageRoute serves a list that is short enough to need no cursor.
func onePageRoute[T any](path, summary string, role domain.Role, read func(context.Context, auth.Principal, string) ([]T, error)) route {
	return pageRoute(path, summary, role, []string{"workspace"}, func(ctx context.Context, p auth.Principal, f query.Filter) (query.Page[T], error) {
		rows, err := read(ctx, p, f.Workspace)
		return query.Page[T]{Data: rows}, err
	})
}
