package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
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
		about: "A cap or a public repository keeps these from Slack or GitHub. Accepting one publishes it.",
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
	// Unused means that nothing has ever been reported, so the page teaches the first step at PublicURL.
	Unused    bool
	PublicURL string
}

func (d *dashboard) newListing(c echo.Context, who auth.Principal, v view) (*listing, error) {
	l := &listing{view: v, Who: who, Values: c.QueryParams(), Workspaces: d.workspaces(who, domain.RoleViewer), PublicURL: d.Config.Get().Env.PublicURL}
	// A search, or a link to a storm, is for things whose status is not known.
	sought := l.Values.Get("q") != "" || l.Values.Get("storm") != ""
	if l.Tab = strings.ToLower(strings.TrimSpace(l.Values.Get("status"))); l.Tab == "" && sought {
		l.Tab = "all"
	}
	l.Tab = cmp.Or(l.Tab, v.tab)

	meant := c.Request().URL.Query()
	l.Values.Del("cursor")
	meant.Del("full")
	meant.Set(v.fixed[0], v.fixed[1])
	switch meant.Set("status", l.Tab); l.Tab {
	case snoozedTab:
		meant.Del("status")
		meant.Set("snoozed", "true")
	case "open", "reviewed":
		meant.Add("snoozed", cmp.Or(meant.Get("snoozed"), "false"))
	}
	var err error
	l.Filter, err = query.ParseFilter(meant, time.Now().UTC())
	if v.fixed[0] == "" && l.Filter.Workspace == "" && !sought && l.Filter.Problem == "" && !onlyPlatform(who) {
		l.Filter.Except = domain.PlatformWorkspace
	}
	return l, err
}

// settle keeps the filters on the page when one of them is refused, so that it can be corrected.
func (d *dashboard) settle(c echo.Context, l *listing, rows int, err error) (frame, int, error) {
	f := frame{Title: l.title, Section: l.path, Who: l.Who}
	if refused := refusal.As(err); refused != nil {
		l.Refused = sentence(refused.Message)
		return f, refused.Status(), nil
	}
	if err == nil && rows == 0 {
		var used bool
		used, err = d.Queries.HasProblems(c.Request().Context(), l.Who)
		l.Unused = !used && l.fixed[0] == ""
	}
	return f, http.StatusOK, err
}

func (d *dashboard) showProblems(v view) handler {
	return func(c echo.Context, who auth.Principal) error {
		if v == inboxView && onlyPlatform(who) {
			return c.Redirect(http.StatusSeeOther, relink(platformView.path, c.QueryParams()))
		}
		ctx := c.Request().Context()
		var page query.Page[query.Problem]
		l, err := d.newListing(c, who, v)
		if err == nil {
			page, err = d.Queries.Problems(ctx, who, l.Filter)
		}
		f, status, err := d.settle(c, l, len(page.Data), err)
		if err != nil {
			return err
		}
		weeks, err := d.Queries.Activity(ctx, page.Data, time.Now())
		if err != nil {
			return err
		}
		l.Next = page.NextCursor
		return d.renderFramed(c, status, f, problemList(l, page.Data, weeks))
	}
}

func (d *dashboard) showReports(c echo.Context, who auth.Principal) error {
	var page query.Page[query.Report]
	l, err := d.newListing(c, who, reportsView)
	if err == nil {
		page, err = d.Queries.Reports(c.Request().Context(), who, l.Filter)
	}
	f, status, err := d.settle(c, l, len(page.Data), err)
	if err != nil {
		return err
	}
	l.Next = page.NextCursor
	return d.renderFramed(c, status, f, reportList(l, page.Data))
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
	return relink(reportsView.path, l.Values, "status", l.Tab, "sort", "", l.fixed[0], l.fixed[1],
		"assignee", "", "team", "", "priority", "")
}

// formFields are the filters that have a control. The others are kept in hidden fields.
var formFields = []string{"q", "workspace", "critical", "category", "priority", "sort", "agent", "operation", "from", "to"}

func (l *listing) hiddenFilters() []string {
	return slices.DeleteFunc(query.FilterNames(), func(name string) bool { return l.Values.Get(name) == "" || slices.Contains(formFields, name) })
}

// chips are the filters in force whose control is folded away, or that have none.
func (l *listing) chips() []string {
	names := []string{"agent", "operation", "source", "problem", "storm", "resolution", "held", "snoozed", "latent", "assignee", "team"}
	return slices.DeleteFunc(names, func(name string) bool { return l.Values.Get(name) == "" })
}

func (l *listing) isFiltered() bool {
	return slices.ContainsFunc(query.FilterNames(), func(name string) bool { return name != "status" && name != "sort" && l.Values.Get(name) != "" })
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
