package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

func (r *run) assign(context.Context) error {
	p, name := r.problem, strings.TrimPrefix(r.cmd.Assignee, "@")
	// With its @, even "me" is somebody's login.
	switch strings.ToLower(r.cmd.Assignee) {
	case domain.Me:
		name = r.who.Handle()
	case domain.Nobody:
		name = ""
	}
	if strings.EqualFold(p.Assignee, name) {
		return nil
	}
	p.Assignee = name
	if name == "" {
		r.decide(domain.EventAssigned, "Unassigned", "Unassigned.")
	} else {
		r.decide(domain.EventAssigned, "Assigned", "Assigned to "+name+".")
	}
	return nil
}

// note adds to the timeline, and so to the brief. It is sent nowhere.
func (r *run) note(ctx context.Context) error {
	if r.cmd.Text == "" {
		return refusal.Invalid("text: must not be empty")
	}
	latest, err := r.q.ListNotes(ctx, r.problem.ID, 1)
	if err != nil {
		return fmt.Errorf("read the latest note: %w", err)
	}
	if len(latest) == 0 || latest[0].Actor != r.who.Name || latest[0].Detail != r.cmd.Text {
		r.record(r.problem, domain.EventNoted, r.cmd.Text)
	}
	return nil
}

func (r *run) edit(ctx context.Context) error {
	if r.cmd.Title == nil && r.cmd.Priority == nil && r.cmd.ReportID == "" {
		return refusal.Invalid("give a title, a priority or a report_id")
	}
	var changes []string
	for _, edit := range []func(context.Context) (string, error){r.editPriority, r.editShown, r.editTitle} {
		change, err := edit(ctx)
		if err != nil {
			return err
		}
		if change != "" {
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 {
		r.decide(domain.EventEdited, "Edited", strings.Join(changes, " "))
	}
	return nil
}

func (r *run) editPriority(context.Context) (change string, err error) {
	if r.cmd.Priority == nil {
		return "", nil
	}
	priority := domain.Priority(normaliseName(string(*r.cmd.Priority)))
	switch {
	case priority != "" && !slices.Contains(domain.Priorities, priority):
		return "", refusal.Invalid("priority: must be urgent, high, normal or low, or empty for the route's")
	case priority == r.problem.Priority:
		return "", nil
	}
	r.problem.Priority = priority
	if priority == "" {
		return "The priority follows the route again.", nil
	}
	return fmt.Sprintf("The priority is now %s.", priority), nil
}

// editShown approves no text: a public repository shows the chosen report only once it is accepted.
func (r *run) editShown(ctx context.Context) (change string, err error) {
	p := r.problem
	if r.cmd.ReportID == "" || p.TextFrozen && r.cmd.ReportID == p.ShownID {
		return "", nil
	}
	report, err := r.q.GetReportRow(ctx, r.cmd.ReportID)
	if err != nil && !store.IsNotFound(err) {
		return "", fmt.Errorf("read the chosen report: %w", err)
	}
	if report.ProblemID == nil || *report.ProblemID != p.ID || report.RejectedAt != nil {
		return "", refusal.Invalid("report_id: must be a report of this problem that is not rejected")
	}
	p.ShowReport(&report)
	return "Another report now speaks for it.", nil
}

// editTitle leaves the title out of the timeline, since it may quote an agent whose report is later erased.
func (r *run) editTitle(ctx context.Context) (change string, err error) {
	p, title := r.problem, r.cmd.Title
	switch {
	case title == nil, *title == p.Title, *title == "" && !p.TitleEdited:
		return "", nil
	case *title == "" && p.Shown() == "":
		return "", refusal.Invalid("title: must not be empty, since the problem has no report to take one from")
	case *title == "":
		p.TitleEdited, p.TitleUnread = false, false
		return "The title is its report's again.", p.Retitle(ctx)
	}
	p.Title, p.TitleEdited, p.TitleUnread = *title, true, r.cmd.Unattended
	return "The title was changed.", nil
}
