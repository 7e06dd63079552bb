package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/operator/when"
)

// toastContent is what a toast says of a command.
type toastContent struct {
	Message string
	// Refused explains the part of a bulk command that was not carried out.
	Refused string
	// Changed are the reports or problems that it changed. Undo and UndoID are the command that puts them back, if any.
	Changed []command.Outcome
	Undo    command.Action
	UndoID  string
	// Open is a page that the command made.
	Open string
}

// done words each action's success. Those on reports and problems are followed by how many.
var done = map[command.Action]string{
	command.AcceptProblem: "Accepted", command.RejectProblem: "Rejected", command.AskProblem: "Requested evidence for",
	command.Resolve: "Resolved", command.Reopen: "Reopened", command.Ignore: "Ignored", command.Snooze: "Snoozed",
	command.Unsnooze: "Woke", command.SetProblemStatus: "Set the status of", command.Merge: "Merged",
	command.DismissSuggestion: "Dismissed a suggestion for", command.SetWorkaround: "Saved the workaround of",
	command.Reassign: "Handed over", command.RetryProblem: "Retrying the deliveries of",
	command.Assign: "Set the assignee of", command.Note: "Added a note to", command.Edit: "Edited",
	command.AcceptReport: "Accepted", command.RejectReport: "Rejected", command.RestoreReport: "Restored",
	command.AskReport: "Requested evidence for", command.MarkDuplicate: "Moved", command.SplitReport: "Split off",
	command.SetReportStatus: "Set the status of", command.UndoProblem: undone, command.UndoReport: undone,
	command.Pause: "Writes are paused.", command.Resume: "Writes have resumed.", command.RetryParked: "Trying again.",
	command.Block: "The source is blocked.", command.Unblock: "The source is unblocked.",
	command.AddRelease: "The release is recorded.", command.RevokeToken: "The token is revoked.",
}

const undone = "Undone."

// versionField, followed by an id, names the form field that holds the version that the page showed.
const versionField = "version."

func commandOf(form url.Values) (command.Command, error) {
	cmd := command.Command{
		Action: command.Action(form.Get("command")), ID: form.Get("id"), Reason: form.Get("reason"), Message: form.Get("message"),
		Into: form.Get("other"), ProblemID: form.Get("other"), Status: domain.Status(form.Get("status")),
		UntilSpike: form.Get("until_spike") == "true", Text: form.Get("text"),
		Destination: domain.Destination(form.Get("destination")), Workspace: form.Get("workspace"),
		Source:   form.Get("source"),
		Assignee: form.Get("assignee"), ReportID: form.Get("report_id"), UndoID: form.Get("undo_id"),
	}
	cmd.Version, cmd.Commit, cmd.Environment = form.Get("release"), form.Get("commit"), form.Get("environment")
	cmd.Until, cmd.ReleasedAt = inReadersZone(form, "until", when.Future), inReadersZone(form, "released_at", when.Start)
	if form.Has("title") {
		cmd.Title = new(form.Get("title"))
	}
	if form.Has("public") {
		cmd.Public = new(slices.Contains(form["public"], "true"))
	}
	if form.Has("priority") {
		cmd.Priority = new(domain.Priority(form.Get("priority")))
	}
	for _, kind := range form["types"] {
		cmd.Types = append(cmd.Types, domain.EvidenceType(kind))
	}
	cmd.Versions = map[string]string{}
	for name := range form {
		if id, isVersion := strings.CutPrefix(name, versionField); isVersion {
			cmd.Versions[id] = form.Get(name)
		}
	}
	if done[cmd.Action] == "" {
		return cmd, refusal.NotFound("command")
	}
	var err error
	if cmd.Count, err = strconv.ParseInt(cmp.Or(form.Get("count"), "0"), 10, 64); err != nil {
		return cmd, refusal.Invalid("count: must be a whole number")
	}
	return cmd, nil
}

// inReadersZone reads a time in the zone in which the page shows times. What it cannot read is left for the
// command to refuse.
func inReadersZone(form url.Values, field string, read func(string, time.Time) (time.Time, error)) string {
	zone, err := time.LoadLocation(form.Get("zone"))
	if err != nil {
		zone = time.UTC
	}
	at, err := read(form.Get(field), time.Now().In(zone))
	if err != nil {
		return form.Get(field)
	}
	return stamp(at)
}

func (d *dashboard) runCommand(c echo.Context, who auth.Principal) error {
	ctx, form := c.Request().Context(), c.Request().PostForm
	cmd, err := commandOf(form)
	if err != nil {
		return err
	}
	if cmd.Action.InBulk() {
		content, err := d.runOnEach(ctx, who, cmd, form["id"])
		if err != nil {
			return err
		}
		return render(c, http.StatusOK, toast(content))
	}
	if _, err := d.Commands.Run(ctx, who, cmd); err != nil {
		return err
	}
	return render(c, http.StatusOK, toast(toastContent{Message: done[cmd.Action]}))
}

func (d *dashboard) runOnEach(ctx context.Context, who auth.Principal, cmd command.Command, ids []string) (toastContent, error) {
	if len(ids) == 0 || len(ids) > command.MaxBulk {
		return toastContent{}, refusal.Invalid("select from 1 to %d rows", command.MaxBulk)
	}
	results, err := d.Commands.RunAll(ctx, who, cmd, ids)
	if err != nil {
		return toastContent{}, err
	}
	var content toastContent
	var refusals []*refusal.Error
	for _, r := range results {
		if r.Refusal != nil {
			refusals = append(refusals, r.Refusal)
		} else if r.Result.Changed {
			content.Changed = append(content.Changed, r)
			content.Undo, content.UndoID = actionOn(cmd.Action.Subject(), "undo"), r.Result.UndoID
		}
	}
	if len(refusals) == len(results) {
		return toastContent{}, refusals[0]
	}
	if len(refusals) > 0 {
		content.Refused = fmt.Sprintf("%d refused: %s.", len(refusals), refusals[0].Message)
	}
	switch {
	case len(content.Changed) == 0:
		content.Message = "Nothing needed to change."
	case done[cmd.Action] == undone && len(refusals) == 0:
		content.Message = undone
	case done[cmd.Action] == undone:
		content.Message = "Undone for " + count(len(content.Changed), cmd.Action.Subject()) + "."
	default:
		content.Message = done[cmd.Action] + " " + count(len(content.Changed), cmd.Action.Subject()) + "."
	}
	if cmd.Action == command.SplitReport && results[0].Result != nil {
		content.Open = problemPath(results[0].Result.ProblemID)
	}
	return content, nil
}

// showCandidates offers what a report or problem may duplicate: first what triage suggests, then the rest by rank.
func (d *dashboard) showCandidates(c echo.Context, who auth.Principal) error {
	const most = 8
	ctx := c.Request().Context()
	own, err := d.Queries.Problem(ctx, who, c.QueryParam("problem"))
	if err != nil {
		return err
	}
	f, err := query.ParseFilter(url.Values{"q": {c.QueryParam("q")}}, own.LastSeen)
	if err != nil {
		return err
	}
	var candidates []query.Problem
	if f.Q == "" {
		for _, s := range own.Suggestions {
			suggestion, err := d.Queries.Problems(ctx, who, query.Filter{Problem: s.ProblemID})
			if err != nil {
				return err
			}
			candidates = append(candidates, suggestion.Data...)
		}
	}
	suggested := len(candidates)
	f.Workspace, f.Limit = own.Workspace, most+1
	found, err := d.Queries.Problems(ctx, who, f)
	if err != nil {
		return err
	}
	for _, p := range found.Data {
		if p.ID != own.ID && len(candidates) < most && !slices.ContainsFunc(candidates, func(listed query.Problem) bool { return listed.ID == p.ID }) {
			candidates = append(candidates, p)
		}
	}
	return render(c, http.StatusOK, candidateList(candidates, suggested))
}
