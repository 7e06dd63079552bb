package dashboard

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

func (d *dashboard) showRoutes(c echo.Context, who auth.Principal) error {
	var shown []*config.Workspace
	for _, workspace := range d.Config.Get().AllWorkspaces() {
		unused := workspace.Name == domain.PlatformWorkspace && d.isSingleWorkspace() && len(workspace.Routes) == 0
		if who.Can(workspace.Name, domain.RoleViewer) && !unused {
			shown = append(shown, workspace)
		}
	}
	return d.renderPage(c, who, "/routes", "Routes", routesContent(shown))
}

func (d *dashboard) showTokens(c echo.Context, who auth.Principal) error {
	tokens, err := d.Queries.Tokens(c.Request().Context(), who, "")
	if err != nil {
		return err
	}
	workspaces := d.workspaces(who, domain.RoleAdmin)
	if who.Can(domain.AllWorkspaces, domain.RoleAdmin) {
		workspaces = append(workspaces, domain.AllWorkspaces)
	}
	return d.renderPage(c, who, "/tokens", "Tokens", tokensContent(tokens, workspaces))
}

// createToken answers with the secret, which the page keeps until it is dismissed.
func (d *dashboard) createToken(c echo.Context, who auth.Principal) error {
	form := c.Request().PostForm
	result, err := d.Commands.Run(c.Request().Context(), who, command.Command{
		Action: command.CreateToken, Name: form.Get("name"), Role: form.Get("role"), Workspace: form.Get("workspace"),
	})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, newToken(result.Token))
}

// phrases gathers the parts of a description that apply.
type phrases []string

func (p *phrases) add(set bool, format string, args ...any) {
	if set {
		*p = append(*p, fmt.Sprintf(format, args...))
	}
}

func addValues[T ~string](p *phrases, name string, values []T) {
	p.add(len(values) > 0, "%s: %s", name, strings.Join(domain.Names(values), ", "))
}

func conditions(m config.Match) (p phrases) {
	addValues(&p, "domain", m.Domain)
	addValues(&p, "method", m.Method)
	addValues(&p, "path", m.Path)
	addValues(&p, "tool", m.Tool)
	addValues(&p, "category", m.Category)
	addValues(&p, "severity", m.Severity)
	addValues(&p, "criticality", m.Criticality)
	addValues(&p, "agent", m.Agent)
	addValues(&p, "status", m.Status)
	addValues(&p, "error_code", m.ErrorCode)
	addValues(&p, "text", m.Text)
	p.add(m.Critical != nil, "critical: %s", flagValue(m.Critical))
	return p
}

func slackRules(t domain.Route) (p phrases) {
	p.add(t.Preview, "preview only")
	p.add(t.Alert.When == domain.AlertAlways, "always alerts")
	p.add(t.Alert.When == domain.AlertNever, "no alerts")
	p.add(t.Page.Service != "" && t.Alert.When != domain.AlertNever, "pages %s", t.Page.Service)
	p.add(t.Alert.Mention != "", "mentions %s", t.Alert.Mention)
	p.add(t.Alert.VerifiedOnly, "verified failures only")
	p.add(t.Alert.MinSources > 1, "from %d sources", t.Alert.MinSources)
	p.add(t.Alert.DailyCap > 0, "at most %d a day", t.Alert.DailyCap)
	return p
}

func githubRules(t domain.Route) (p phrases) {
	p.add(t.Preview, "preview only")
	addValues(&p, "labels", t.Labels)
	addValues(&p, "assignees", t.Assignees)
	p.add(t.Issue.When == domain.IssueAccepted, "only once accepted")
	p.add(t.Issue.When == domain.IssueNever, "no issues")
	p.add(t.Issue.MinScore > 0, "from a score of %.2g", t.Issue.MinScore)
	p.add(t.Issue.MinSources > 0, "from %d sources", t.Issue.MinSources)
	p.add(t.Issue.DailyCap > 0, "at most %d a day", t.Issue.DailyCap)
	p.add(t.Issue.PublicText, "unaccepted text may be public")
	return p
}
