package dashboard

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

const (
	reportsPerPage = 10
	// comparedSuggestions is how many look-alikes are shown side by side. The duplicate dialog has the rest.
	comparedSuggestions = 3
)

type problemPage struct {
	query.ProblemDetail
	// Best is nil while the problem has only observations.
	Best            *query.ReportDetail
	Week            query.Activity
	Reports         query.Page[query.Report]
	Paged           bool
	SuggestionCards []suggestionCard
	CanAct          bool
	Workflow        workflow
	// Recipients are the workspaces that it can be handed to.
	Recipients      []string
	SingleWorkspace bool
	// MergedFrom is the problem that was asked for, if that one was merged into this.
	MergedFrom string
}

// card is the problem as a comparison with another shows it.
func (p *problemPage) card() domain.Card {
	return domain.Card{
		ProblemID: p.ID, Status: p.Status, Resolution: p.Resolution, Reports: p.ReportCount, Operation: p.Operation,
		Report: p.Account,
	}
}

// nextStep says what the problem needs of a person.
func (p *problemPage) nextStep() string {
	switch {
	case len(p.Marks) > 0:
		return markWords[p.Marks[0]].next
	case p.AwaitingRelease:
		return "Ship the fix. Until the next production release, reports do not reopen it."
	case p.Status == domain.StatusResolved:
		return "Nothing. It is " + string(p.Resolution) + "."
	case p.Snooze != nil:
		return "Nothing until it wakes."
	case p.EvidenceRequest != nil:
		return "Wait for the evidence. The problem returns to the inbox when that arrives."
	case p.Held:
		return "It is held back. Accept it to publish it."
	case p.AcceptedAt == nil:
		return "Accept it if it is real. Otherwise ask for evidence, or reject it."
	case p.Assignee == "":
		return "Take it, or assign it to whoever will fix it."
	case p.Workaround == "":
		return "Fix it, then resolve it. A workaround would help agents meanwhile."
	}
	return "Fix it, then resolve it."
}

// shownWorkspace is empty where naming it would say nothing.
func (p *problemPage) shownWorkspace() string {
	if p.SingleWorkspace && p.Workspace != domain.PlatformWorkspace {
		return ""
	}
	return p.Workspace
}

type suggestionCard struct {
	query.Suggestion
	Card domain.Card
}

func (d *dashboard) showProblem(c echo.Context, who auth.Principal) error {
	ctx := c.Request().Context()
	detail, err := d.Queries.Problem(ctx, who, strings.ToLower(c.Param("id")))
	if err != nil {
		return err
	}
	if detail.MergedInto != "" {
		return c.Redirect(http.StatusSeeOther, link(problemPath(detail.MergedInto), "merged", detail.ID))
	}
	page := &problemPage{ProblemDetail: detail, CanAct: who.Can(detail.Workspace, domain.RoleOperator), Paged: c.QueryParam("cursor") != ""}
	if from := c.QueryParam("merged"); domain.IsID(domain.ProblemPrefix, from) {
		page.MergedFrom = from
	}
	page.Workflow = d.workflowOf(who, detail.ID, problemSteps(&detail))
	page.SingleWorkspace, page.Recipients = d.isSingleWorkspace(), d.recipients(&detail)
	if page.Reports, err = d.Queries.Reports(ctx, who, query.Filter{Problem: detail.ID, Limit: reportsPerPage, Cursor: c.QueryParam("cursor")}); err != nil {
		return err
	}
	if err := d.addAccounts(ctx, who, page); err != nil {
		return err
	}
	weeks, err := d.Queries.Activity(ctx, []query.Problem{detail.Problem}, time.Now())
	if err != nil {
		return err
	}
	page.Week = weeks[detail.ID]
	return d.renderPage(c, who, homeOf(detail.Workspace).path, titleOf(detail.Title, detail.Operation), problemContent(page))
}

// addAccounts leaves out what was erased or handed away since the problem was read.
func (d *dashboard) addAccounts(ctx context.Context, who auth.Principal, page *problemPage) error {
	if best, err := d.Queries.Report(ctx, who, page.BestReportID); err == nil {
		page.Best = &best
	} else if refusal.As(err) == nil {
		return err
	}
	for _, s := range page.Suggestions[:min(len(page.Suggestions), comparedSuggestions)] {
		if card, err := d.Queries.Card(ctx, who, s.ProblemID); err == nil {
			page.SuggestionCards = append(page.SuggestionCards, suggestionCard{s, card})
		} else if refusal.As(err) == nil {
			return err
		}
	}
	return nil
}

func (d *dashboard) recipients(p *query.ProblemDetail) []string {
	switch {
	case p.Workspace != domain.PlatformWorkspace && d.isSingleWorkspace():
		return nil
	case p.Workspace != domain.PlatformWorkspace:
		return []string{domain.PlatformWorkspace}
	case p.Origin != domain.PlatformWorkspace:
		return []string{p.Origin}
	}
	// The platform places the problems of a domain that nobody claims, even in workspaces that it cannot view.
	return d.Config.Get().WorkspaceNames()
}

func homeOf(workspace string) view {
	if workspace == domain.PlatformWorkspace {
		return platformView
	}
	return inboxView
}

func (d *dashboard) showReport(c echo.Context, who auth.Principal) error {
	report, err := d.Queries.Report(c.Request().Context(), who, strings.ToLower(c.Param("id")))
	if err != nil {
		return err
	}
	steps := d.workflowOf(who, report.ID, reportSteps(&report))
	content := reportContent(&report, steps, who.Can(report.Workspace, domain.RoleOperator), d.isSingleWorkspace())
	return d.renderPage(c, who, reportsView.path, titleOf(report.Title, report.Operation), content)
}
