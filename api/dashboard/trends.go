package dashboard

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

const (
	maxBars        = 170
	listedReleases = 10
)

type trendsPage struct {
	query.Trends
	Values     url.Values
	Days       int
	Workspace  string
	Workspaces []string
	// Releasable are the workspaces for which the principal can record a release.
	Releasable []string
	// Production and Elsewhere divide the releases by where they went.
	Production, Elsewhere []query.Release
	SingleWorkspace       bool
}

// chart is what chart.js draws. Times are Unix seconds, and each list has a value for every step from Start.
type chart struct {
	Start        int64           `json:"start"`
	Step         int64           `json:"step"`
	Reports      []int64         `json:"reports"`
	Claimed      []int64         `json:"claimed"`
	Verified     []int64         `json:"verified"`
	Observations []int64         `json:"observations"`
	Releases     []releaseMarker `json:"releases"`
	// Inbox is the list that a drag adds its window to.
	Inbox string `json:"inbox"`
}

type releaseMarker struct {
	At   int64  `json:"at"`
	Name string `json:"name"`
}

func (d *dashboard) showTrends(c echo.Context, who auth.Principal) error {
	days, err := strconv.Atoi(cmp.Or(strings.TrimSpace(c.QueryParam("days")), "7"))
	if err != nil {
		return refusal.Invalid("days: must be a whole number")
	}
	page := &trendsPage{
		Values: c.QueryParams(), Days: days, Workspace: strings.ToLower(strings.TrimSpace(c.QueryParam("workspace"))),
		Workspaces: d.choices(who, domain.RoleViewer), Releasable: d.choices(who, domain.RoleOperator), SingleWorkspace: d.isSingleWorkspace(),
	}
	if page.Trends, err = d.Queries.Trends(c.Request().Context(), who, page.Workspace, days, time.Now()); err != nil {
		return err
	}
	if err := d.checkWorkspace(page.Workspace); err != nil && len(page.Hours) == 0 {
		return err
	}
	for _, release := range page.Releases {
		if release.Environment == domain.Production {
			page.Production = append(page.Production, release)
		} else {
			page.Elsewhere = append(page.Elsewhere, release)
		}
	}
	return d.renderPage(c, who, "/trends", "Trends", trendsContent(page))
}

// into links to a list with the page's workspace, every status, and more filters.
func (p *trendsPage) into(v view, pairs ...string) string {
	return relink(v.path, url.Values{"status": {"all"}, "workspace": {cmp.Or(p.Workspace, domain.AllWorkspaces)}}, pairs...)
}

func (p *trendsPage) chart() chart {
	span, step := time.Duration(p.Days)*day, day
	for _, finer := range []time.Duration{6 * time.Hour, time.Hour} {
		if span/finer <= maxBars {
			step = finer
		}
	}
	bars := int(span / step)
	c := chart{
		Start: p.Since.Unix(), Step: int64(step.Seconds()), Inbox: p.into(inboxView), Releases: []releaseMarker{},
		Reports: make([]int64, bars), Claimed: make([]int64, bars), Verified: make([]int64, bars), Observations: make([]int64, bars),
	}
	for _, hour := range p.Hours {
		i := min(int(hour.Hour.Sub(p.Since)/step), bars-1)
		c.Reports[i] += hour.Reports
		c.Claimed[i] += hour.Claimed
		c.Verified[i] += hour.Verified
		c.Observations[i] += hour.Observations
	}
	for _, release := range p.Production {
		c.Releases = append(c.Releases, releaseMarker{At: release.ReleasedAt.Unix(), Name: domain.Shorten(visible(release.Version), 24)})
	}
	return c
}

func spanName(days int) string {
	if days == 1 {
		return "24 hours"
	}
	return count(days, "day")
}
