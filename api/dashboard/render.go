package dashboard

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

// frame is what surrounds every page.
type frame struct {
	Title string
	// Section is the path of the navigation's current entry.
	Section         string
	Who             auth.Principal
	Queues          query.Queues
	SingleWorkspace bool
}

// render goes through a buffer, so that a failure never leaves half a page.
func render(c echo.Context, status int, component templ.Component) error {
	var page bytes.Buffer
	if err := component.Render(c.Request().Context(), &page); err != nil {
		return fmt.Errorf("render: %w", err)
	}
	_ = c.HTMLBlob(status, rebase(c.Request(), page.Bytes())) // It fails only when the browser has gone.
	return nil
}

func (d *dashboard) renderPage(c echo.Context, who auth.Principal, section, title string, content templ.Component) error {
	return d.renderFramed(c, http.StatusOK, frame{Title: title, Section: section, Who: who}, content)
}

func (d *dashboard) renderFramed(c echo.Context, status int, f frame, content templ.Component) (err error) {
	if f.Queues, err = d.Queries.Queues(c.Request().Context(), f.Who); err != nil {
		return err
	}
	f.SingleWorkspace = d.isSingleWorkspace()
	return render(c, status, framed(f, content))
}

// workspaces names the configured workspaces in which the principal has a role, the platform last.
func (d *dashboard) workspaces(who auth.Principal, role domain.Role) []string {
	var names []string
	for _, workspace := range d.Config.Get().AllWorkspaces() {
		if who.Can(workspace.Name, role) {
			names = append(names, workspace.Name)
		}
	}
	return names
}

// isSingleWorkspace is true of one workspace with no gateway. Pages then leave out what is about several.
func (d *dashboard) isSingleWorkspace() bool {
	workspaces := d.Config.Get().Workspaces
	return len(workspaces) == 1 && len(workspaces[0].Deployments) == 0
}

// choices names the workspaces that are worth choosing among.
func (d *dashboard) choices(who auth.Principal, role domain.Role) []string {
	names := d.workspaces(who, role)
	if d.isSingleWorkspace() && len(names) > 1 {
		return names[:1]
	}
	return names
}

// showsPlatform is true even with one workspace once a report that blames the runtime awaits someone there.
func (f frame) showsPlatform() bool {
	needed := !f.SingleWorkspace || f.Queues.Platform > 0 || f.Section == platformView.path || onlyPlatform(f.Who)
	return needed && f.Who.Can(domain.PlatformWorkspace, domain.RoleViewer)
}

// checkWorkspace refuses a mistyped name, which would otherwise look like a quiet workspace.
func (d *dashboard) checkWorkspace(name string) error {
	if name != "" && name != domain.AllWorkspaces && d.Config.Get().Workspace(name) == nil {
		return refusal.NotFound("workspace")
	}
	return nil
}

func hasRole(who auth.Principal, role domain.Role) bool { return len(who.Workspaces(role)) > 0 }

// onlyPlatform reports whether the platform's queue is all that the principal can view.
func onlyPlatform(who auth.Principal) bool {
	return slices.Equal(who.Workspaces(domain.RoleViewer), []string{domain.PlatformWorkspace})
}
