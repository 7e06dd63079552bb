package dashboard

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
)

// TemporalPath is where Temporal's own UI is served.
const TemporalPath = "/temporal"

// showTemporal is for admins of every workspace, since Temporal shows and stops the workflows of all.
func (d *dashboard) showTemporal(c echo.Context, who auth.Principal) error {
	if !who.Can(domain.AllWorkspaces, domain.RoleAdmin) {
		return refusal.Forbidden("only an admin of all workspaces may open Temporal")
	}
	if c.Path() == TemporalPath {
		return c.Redirect(http.StatusSeeOther, TemporalPath+"/")
	}
	return d.Temporal(c.Response(), c.Request())
}
