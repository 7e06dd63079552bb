package command

import (
	"cmp"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

// decidesOn lists what must be as the operator saw it. Counts are in no aspect, so duplicates never refuse a command.
func decidesOn(cmd *Command) []version.Aspect {
	switch cmd.Action {
	case RetryProblem, DismissSuggestion, EraseReport, Note:
		return nil
	case Assign:
		return []version.Aspect{version.Assignee}
	case Edit:
		var aspects []version.Aspect
		if cmd.Title != nil || cmd.ReportID != "" {
			aspects = append(aspects, version.Text)
		}
		if cmd.Priority != nil {
			aspects = append(aspects, version.Priority)
		}
		return aspects
	case SetWorkaround:
		if cmd.Public != nil && *cmd.Public {
			// This publishes an operator's title too.
			return []version.Aspect{version.Workaround, version.Text}
		}
		return []version.Aspect{version.Workaround}
	case AskProblem, AskReport, Unsnooze, Reopen:
		return []version.Aspect{version.Status, version.Report}
	case RejectProblem, Resolve, Ignore, Snooze, SetProblemStatus, Merge:
		// These silence a problem, which whoever saw it as harmless must not do once it is critical.
		return []version.Aspect{version.Status, version.Text, version.Criticality}
	case RejectReport, RestoreReport, SetReportStatus, MarkDuplicate, SplitReport:
		return []version.Aspect{version.Report, version.Grouping}
	default:
		return []version.Aspect{version.Status, version.Text, version.Report, version.Grouping}
	}
}

// version returns how the command's report or problem now stands.
func (r *run) version() version.Version {
	var p *store.Problem
	if r.problem != nil {
		p = &r.problem.Problem
	}
	if r.report == nil {
		return version.Of(p)
	}
	return version.OfReport(r.report.ID, r.report.Status, r.report.RejectedAt != nil, p)
}

// checkVersion refuses a command whose subject is no longer as it was shown, and notes how much of it was.
func (r *run) checkVersion() error {
	if !r.cmd.Action.InBulk() || r.cmd.Action.isUndo() {
		return nil
	}
	given := r.cmd.shownVersion()
	if given == "" {
		r.seen = version.View{Extent: cmp.Or(r.cmd.Extent, domain.ExtentFull)}
		return nil
	}
	shown, err := version.Parse(given)
	if err != nil {
		return refusal.Invalid("version: %v", err)
	}
	// A report's version may bind a command on its problem, but says nothing of the problem's text, nor the reverse.
	if r.cmd.Action == AcceptProblem && !shown.Has(version.Text) || r.report != nil && !shown.Has(version.Report) {
		return refusal.Invalid("version: is not a %s's", r.cmd.Action.Subject())
	}
	r.seen, r.shown, r.before = shown.View, &shown, r.version()
	aspects := decidesOn(&r.cmd)
	if r.report != nil && r.problem != nil && slices.Contains(r.cmd.batch.changed, r.problem.ID) {
		// The command on an earlier report of this problem has checked its status, and may have changed it.
		aspects = slices.DeleteFunc(aspects, func(a version.Aspect) bool { return a == version.Status })
	}
	return conflict("it", shown.Changed(r.version(), aspects), r.problem)
}

// checkTarget does the same for the problem that is to receive reports.
func (r *run) checkTarget(target *problem.Change) error {
	given := r.cmd.versionOf(target.ID)
	if given == "" || slices.Contains(r.cmd.batch.changed, target.ID) {
		return nil
	}
	shown, err := version.Parse(given)
	if err != nil {
		return refusal.Invalid("versions: that of %s %v", target.ID, err)
	}
	changed := shown.Changed(version.Of(&target.Problem), []version.Aspect{version.Status, version.Text})
	return conflict(target.ID, changed, target)
}

func (c *Command) shownVersion() string { return cmp.Or(c.Version, c.versionOf(c.ID)) }

func (c *Command) versionOf(id string) string {
	for key, given := range c.Versions {
		if normaliseName(key) == id {
			return given
		}
	}
	return ""
}

func conflict(subject string, changed []version.Aspect, p *problem.Change) error {
	if len(changed) == 0 {
		return nil
	}
	var news []string
	for _, aspect := range changed {
		news = append(news, describeChange(aspect, p))
	}
	return refusal.Conflict("%s has changed since you saw it: %s. Look at it again", subject, strings.Join(news, "; "))
}

// describeChange quotes no agent, since a refusal may be shown anywhere.
func describeChange(aspect version.Aspect, p *problem.Change) string {
	switch aspect {
	case version.Text:
		return "the problem has another title or account"
	case version.Status:
		return "the problem is now " + describeStatus(p)
	case version.Criticality:
		if p.Criticality == domain.NotCritical {
			return "the problem is no longer critical"
		}
		return "the problem is now critical"
	case version.Workaround:
		return "someone changed the workaround"
	case version.Assignee:
		return "the problem is now assigned to " + cmp.Or(p.Assignee, "nobody")
	case version.Priority:
		return "its priority is now " + string(p.PriorityInForce())
	case version.Grouping:
		return "the report is now in " + p.ID
	default:
		return "someone rejected or restored the report, or set its status"
	}
}

func describeStatus(p *problem.Change) string {
	status := cmp.Or(string(p.Resolution), string(p.Status))
	if p.FixedIn != "" {
		status += " in " + p.FixedIn
	}
	if p.Snooze != nil {
		status += " and snoozed"
	}
	if p.LastAction != "" {
		status += " (" + p.LastAction + ")"
	}
	return status
}
