package dashboard

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

const listedParked = 50

type healthPage struct {
	Who auth.Principal
	query.Status
	Parked query.Parked
	Blocks []query.Block
	// Switches are the workspaces, or all of them together, that the principal can pause.
	Switches []string
	// Retryable are those whose parked work it can retry.
	Retryable []string
}

func (d *dashboard) showHealth(c echo.Context, who auth.Principal) (err error) {
	ctx := c.Request().Context()
	page := &healthPage{
		Who: who, Switches: d.workspaces(who, domain.RoleAdmin), Retryable: who.Workspaces(domain.RoleOperator),
	}
	if who.Can(domain.AllWorkspaces, domain.RoleAdmin) {
		page.Switches = slices.Insert(page.Switches, 0, domain.AllWorkspaces)
	}
	if page.Status, err = d.Queries.Status(ctx, who, ""); err != nil {
		return err
	}
	if d.isSingleWorkspace() {
		// One switch is enough, unless a narrower pause is waiting to be lifted.
		widest := slices.Clone(page.Switches[:min(len(page.Switches), 1)])
		page.Switches = slices.DeleteFunc(page.Switches, func(name string) bool {
			return !slices.Contains(widest, name) && !page.isPaused(name)
		})
	}
	if page.Parked, err = d.Queries.Parked(ctx, who, ""); err != nil {
		return err
	}
	if page.Blocks, err = d.Queries.Blocks(ctx, who, ""); err != nil {
		return err
	}
	return d.renderPage(c, who, "/health", "Health", healthContent(page))
}

func (p *healthPage) isPaused(workspace string) bool {
	return slices.ContainsFunc(p.Pauses, func(pause query.Pause) bool { return pause.Workspace == workspace })
}

// showChecks is apart from its page because it waits for outside services.
func (d *dashboard) showChecks(c echo.Context, who auth.Principal) error {
	checkup, err := d.Doctor.Check(c.Request().Context(), who)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, findings(checkup.Findings))
}

func workspaceName(name string) string {
	if name == domain.AllWorkspaces {
		return "All workspaces"
	}
	return name
}
