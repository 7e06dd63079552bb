package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

// view is one of the lists. They share their filters.
type view struct {
	path, title, about string
	// fixed is the part of the filter that makes it this view, as a name and a value.
	fixed [2]string
	// tab is shown when the URL names no status.
	tab string
}

var (
	inboxView = view{path: "/", title: "Inbox", tab: "open"}
	heldView  = view{
		path: "/held", title: "Held", fixed: [2]string{"held", "true"}, tab: "all",
		about: "A cap or a public repository keeps these from being sent. Accepting one publishes it.",
	}
	platformView = view{
		path: "/platform", title: "Platform", fixed: [2]string{"workspace", domain.PlatformWorkspace}, tab: "open",
		about: "Blamed on Earshot's gateway or on nobody, or about a domain that no workspace claims.",
	}
	reportsView = view{path: "/reports", title: "Reports", tab: "all"}
)

const snoozedTab = "snoozed"

var tabs = []string{"open", "reviewed", snoozedTab, "resolved", "all"}

// listing is what the lists of problems and of reports have in common.
type listing struct {
	view
	Who auth.Principal
	// Values is the URL's query without its cursor, and Filter what it means.
	Values     url.Values
	Filter     query.Filter
	Tab        string
	Workspaces []string
	Refused    string
	Next       *string
	// Displaced are the rows on the reader's screen that still belong in the list, but no longer on this page.
	Displaced []string
	// FirstStep is the command to teach while nothing has ever been reported.
	FirstStep string
	// OnPlatform is how many problems await triage there, which an empty inbox must not hide.
	OnPlatform int64
}

func (d *dashboard) newListing(c echo.Context, who auth.Principal, v view) (*listing, error) {
	l := &listing{view: v, Who: who, Values: c.QueryParams(), Workspaces: d.choices(who, domain.RoleViewer)}
	// A search, or a link to a storm, is for things whose status is not known.
	sought := l.Values.Get("q") != "" || l.Values.Get("storm") != ""
	status := strings.ToLower(strings.TrimSpace(l.Values.Get("status")))
	search := query.Filter{Q: strings.TrimSpace(l.Values.Get("q"))}
	l.Tab = cmp.Or(status, v.tab)
	if status == "" && sought || search.SeeksID() {
		l.Tab = "all"
	}

	meant := c.Request().URL.Query()
	l.Values.Del("cursor")
	meant.Del("full")
	meant.Set(v.fixed[0], v.fixed[1])
	meant.Set("status", l.Tab)
	switch l.Tab {
	case snoozedTab:
		meant.Del("status")
		meant.Set("snoozed", "true")
	case "open", "reviewed":
		meant.Add("snoozed", cmp.Or(meant.Get("snoozed"), "false"))
	}
	var err error
	l.Filter, err = query.ParseFilter(meant, time.Now().UTC())
	l.Filter.OrMarked = l.Tab == "open"
	if v.fixed[0] == "" && l.Filter.Workspace == "" && !sought && l.Filter.Problem == "" && !onlyPlatform(who) {
		l.Filter.Except = domain.PlatformWorkspace
	}
	return l, err
}

// showList reads a page of a list, and renders it. A refused filter stays on the page, so that it can be corrected.
func showList[Row any](
	d *dashboard, c echo.Context, who auth.Principal, v view,
	read func(context.Context, auth.Principal, query.Filter) (query.Page[Row], error),
	idOf func(Row) string, content func(*listing, []Row) (templ.Component, error),
) error {
	ctx, status := c.Request().Context(), http.StatusOK
	var page query.Page[Row]
	l, err := d.newListing(c, who, v)
	if err == nil {
		page, err = read(ctx, who, l.Filter)
	}
	if err == nil && len(page.Data) == 0 {
		if l.Filter.Cursor != "" {
			// The last page has been cleared, but the ones before it have not.
			return c.Redirect(http.StatusSeeOther, l.with())
		}
		err = d.explainEmpty(ctx, l)
	}
	l.Next = page.NextCursor
	if missing := missingRows(c, page.Data, idOf); err == nil && len(missing) > 0 {
		var displaced query.Page[Row]
		f := l.Filter
		f.IDs, f.Cursor, f.Limit = missing, "", query.MaxLimit
		displaced, err = read(ctx, who, f)
		for _, row := range displaced.Data {
			l.Displaced = append(l.Displaced, idOf(row))
		}
	}
	if refused := refusal.As(err); refused != nil {
		l.Refused, status = sentence(refused.Message), refused.Status()
	} else if err != nil {
		return err
	}
	list, err := content(l, page.Data)
	if err != nil {
		return err
	}
	return d.renderFramed(c, status, frame{Title: l.title, Section: l.path, Who: who}, list)
}

// missingRows returns the ids that an open page says it shows, and that are not among the rows.
func missingRows[Row any](c echo.Context, rows []Row, idOf func(Row) string) []string {
	return slices.DeleteFunc(strings.Fields(c.Request().Header.Get("Earshot-Rows")), func(id string) bool {
		isID := domain.IsID(domain.ProblemPrefix, id) || domain.IsID(domain.ReportPrefix, id)
		return !isID || slices.ContainsFunc(rows, func(row Row) bool { return idOf(row) == id })
	})
}

func (d *dashboard) explainEmpty(ctx context.Context, l *listing) error {
	if err := d.checkWorkspace(l.Filter.Workspace); err != nil || l.fixed[0] != "" {
		return err
	}
	used, err := d.Queries.HasProblems(ctx, l.Who)
	if err != nil {
		return err
	}
	if !used {
		l.FirstStep = d.firstStep(l.Who)
	}
	queues, err := d.Queries.Queues(ctx, l.Who)
	l.OnPlatform = queues.Platform
	return err
}

// firstStep is a command that files a report where the principal will see it.
func (d *dashboard) firstStep(who auth.Principal) string {
	cfg, host := d.Config.Get(), d.sampleDomain(who, domain.RoleViewer)
	curl := "curl -sS '" + cfg.Env.PublicURL + protocol.FeedbackPath + "'"
	if cfg.Origin(host).RequireToken {
		curl += ` -H "Authorization: Bearer $AGENT_TOKEN"`
	}
	return curl + " -d '" + strings.Replace(protocol.SampleReport, protocol.SampleDomain, host, 1) + "'"
}

func (d *dashboard) showProblems(v view) handler {
	return func(c echo.Context, who auth.Principal) error {
		if v == inboxView && onlyPlatform(who) {
			return c.Redirect(http.StatusSeeOther, relink(platformView.path, c.QueryParams()))
		}
		return showList(d, c, who, v, d.Queries.Problems, func(p query.Problem) string { return p.ID },
			func(l *listing, problems []query.Problem) (templ.Component, error) {
				weeks, err := d.Queries.Activity(c.Request().Context(), problems, time.Now())
				return problemList(l, problems, weeks), err
			})
	}
}

func (d *dashboard) showReports(c echo.Context, who auth.Principal) error {
	return showList(d, c, who, reportsView, d.Queries.Reports, func(r query.Report) string { return r.ID },
		func(l *listing, reports []query.Report) (templ.Component, error) { return reportList(l, reports), nil })
}

// showFilterSuggestions completes the filters that need an exact value.
func (d *dashboard) showFilterSuggestions(c echo.Context, who auth.Principal) error {
	const days, most = 30, 100
	lists := map[query.Dimension][]query.Leader{}
	for _, by := range []query.Dimension{query.ByAgent, query.ByOperation} {
		leaders, err := d.Queries.Leaders(c.Request().Context(), who, "", days, by, most)
		if err != nil {
			return err
		}
		lists[by] = leaders
	}
	return render(c, http.StatusOK, filterSuggestions(lists))
}

// with links to this list with some filters changed.
func (l *listing) with(pairs ...string) string { return relink(l.path, l.Values, pairs...) }

// otherList links to the same filters in the other kind of list.
func (l *listing) otherList() string {
	if l.view == reportsView {
		return relink(inboxView.path, l.Values, "status", l.Tab)
	}
	pairs := []string{"status", l.Tab}
	for _, name := range query.ProblemFilters {
		pairs = append(pairs, name, "")
	}
	return relink(reportsView.path, l.Values, append(pairs, l.fixed[0], l.fixed[1])...)
}

// formFields are the filters that have a control. The others are kept in hidden fields.
var formFields = []string{"q", "workspace", "critical", "category", "priority", "sort", "agent", "operation", "from", "to"}

func (l *listing) hiddenFilters() []string {
	return slices.DeleteFunc(query.FilterNames(formFields...), l.isUnset)
}

// chips are the filters in force whose control is folded away, or that have none.
func (l *listing) chips() []string {
	names := []string{"agent", "operation", "source", "problem", "storm", "resolution", "held", "snoozed", "latent", "assignee", "team"}
	return slices.DeleteFunc(names, l.isUnset)
}

func (l *listing) isUnset(filter string) bool { return l.Values.Get(filter) == "" }

func (l *listing) isFiltered() bool {
	return slices.ContainsFunc(query.FilterNames("status", "sort"), func(name string) bool { return !l.isUnset(name) })
}

// showsWorkspace is false when every row would name the same one.
func (l *listing) showsWorkspace() bool {
	if l.Filter.Workspace != "" && l.Filter.Workspace != domain.AllWorkspaces {
		return false
	}
	return len(slices.DeleteFunc(slices.Clone(l.Workspaces), func(name string) bool { return name == l.Filter.Except })) > 1
}

func owner(route domain.Route) string {
	return cmp.Or(route.Team, strings.Join(route.Owners, ", "), route.Name, strings.Join(route.Assignees, ", "))
}

func titleOf(title, operation string) string { return cmp.Or(title, operation, "Untitled") }
