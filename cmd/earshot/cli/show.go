package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// readOne is a command that reads one report or problem. It gives read that one's path.
func (a *app) readOne(subject, name, summary string, read func(cmd *cobra.Command, path string) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: summary, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeIDs(subject),
		RunE: func(cmd *cobra.Command, args []string) error {
			return read(cmd, "/"+subject+"s/"+url.PathEscape(strings.TrimSpace(args[0])))
		},
	}
}

func showOne[T any](a *app, subject string, draw func(*sheet, T)) *cobra.Command {
	return a.readOne(subject, "show", "Show a "+subject+" with its timeline", func(cmd *cobra.Command, path string) error {
		return show(cmd, a, http.MethodGet, path, nil, draw)
	})
}

// brief prints the server's Markdown as it is, which holds no control character.
func (a *app) brief() *cobra.Command {
	const summary = "Print one Markdown page from which an engineer or a coding agent can start"
	return a.readOne(command.SubjectProblem, "brief", summary, func(cmd *cobra.Command, path string) error {
		return a.ops(cmd.Context(), http.MethodGet, path+"/brief", nil, cmd.OutOrStdout())
	})
}

// rule prints the verdict as a comment, so that all of its output can go into the config file.
func (a *app) rule() *cobra.Command {
	const summary = "Make a route from a problem, and count the recent problems that it matches"
	return a.readOne(command.SubjectProblem, "rule", summary, func(cmd *cobra.Command, path string) error {
		return show(cmd, a, http.MethodGet, path+"/rule", nil, func(s *sheet, rule query.Rule) {
			s.row("# " + rule.Verdict())
			s.text.WriteString(rule.YAML)
		})
	})
}

func drawProblem(s *sheet, p query.ProblemDetail) {
	s.row("Problem", p.ID)
	s.field("Version", p.Version)
	s.field("Title", p.Title)
	s.field("Operation", p.Operation)
	s.field("Workspace", p.Workspace)
	s.field("Status", problemState(p.Problem))
	s.field("Priority", string(p.Priority))
	s.field("Assignee", p.Assignee)
	s.field("Team", p.Team)
	s.field("Last action", p.LastAction)
	s.field("Merged into", p.MergedInto)
	if p.AwaitingRelease {
		p.FixedIn = "the next release"
	}
	s.field("Fixed in", p.FixedIn)
	drawCritical(s, p.CriticalFields, p.CriticalReason)
	s.row("Seen", fmt.Sprintf("%s to %s (reports: %d, observations: %d, sources: %d)",
		clock(p.FirstSeen), clock(p.LastSeen), p.ReportCount, p.ObservationCount, p.SourceCount))
	s.field("Agents", strings.Join(p.Agents, ", "))
	if p.CustomerCount > 0 {
		s.row("Customers", fmt.Sprint(p.CustomerCount))
	}
	for _, request := range p.Requests {
		s.field("Request", strings.TrimSpace(request.ID+" "+request.URL))
	}
	s.field("Shown report", p.ShownReportID)
	s.field("Best report", p.BestReportID)
	s.field("Route", p.Route.Reason)
	s.field("Owners", strings.Join(p.Owners, ", "))
	s.field("Suspect release", deref(p.Suspect).Version)
	s.field("Workaround", p.Workaround)
	if p.Public {
		s.field("Public", "listed as a known issue")
	}
	s.field("Agents are told", p.Explanation)
	s.field("Asking for", deref(p.EvidenceRequest).Message)
	drawAccount(s, p.Account, p.Gateway, p.Account.Evidence)
	for _, other := range p.FurtherAccounts {
		s.quote("Further account", other.Title+"\n"+other.Summary)
	}

	s.heading("Deliveries")
	for _, d := range p.Deliveries {
		s.row(d.Destination, d.State, cmp.Or(d.URL, d.Target), d.Reason)
	}
	if len(p.Suggestions) > 0 {
		s.heading("May be the same as")
	}
	for _, other := range p.Suggestions {
		s.row(other.ProblemID, decimal(&other.Score), other.Title)
	}
	drawTimeline(s, p.Timeline)
}

func drawReport(s *sheet, r query.ReportDetail) {
	s.row("Report", r.ID)
	s.field("Version", r.Version)
	s.field("Title", r.Title)
	s.field("Operation", r.Operation)
	s.field("Workspace", r.Workspace)
	s.field("Status", reportState(r.Report))
	s.field("Rejected for", r.RejectionReason)
	s.field("Problem", deref(r.ProblemID))
	s.field("Grouped because", r.GroupingReason)
	drawCritical(s, r.CriticalFields, r.CriticalReason)
	var parts []string
	for _, part := range r.ScoreParts {
		parts = append(parts, fmt.Sprintf("%s %.2f/%.2f", part.Name, part.Earned, part.Max))
	}
	if r.Score != nil {
		s.row("Score", fmt.Sprintf("%.2f (%s)", *r.Score, strings.Join(parts, ", ")))
	}
	severity := cmp.Or(deref(r.Submission).Severity, "not given")
	s.row("Claims", fmt.Sprintf("%s, severity %s, blames %s", r.Category, severity, r.Blame))
	s.row("From", fmt.Sprintf("%s at %s, by %s", r.Agent, r.Source, r.Via))
	s.field("Asking for", deref(r.EvidenceRequest).Message)
	drawAccount(s, deref(r.Submission), r.Gateway, r.Evidence)
	drawTimeline(s, r.Timeline)
}

// drawAccount prints all the text that accepting can publish.
func drawAccount(s *sheet, said domain.Submission, call *domain.GatewayRecord, evidence []domain.Evidence) {
	s.field("Surface", said.Surface)
	s.field("Domain", said.Domain)
	s.field("Product", said.Product)
	s.field("Tool", deref(said.Tool).Name)
	if call != nil {
		s.row("Recorded", fmt.Sprintf("%s: %s, status %d, after %d ms", call.Tool, call.Outcome, call.Status(), call.LatencyMS))
		s.field("Call", strings.TrimSpace(call.Method+" "+call.Path))
		s.field("Deployment", call.Deployment)
		s.field("Error code", call.ErrorCode)
		s.field("Request id", call.RequestID)
		s.field("Trace id", call.TraceID)
	}
	s.quote("Expected", deref(said.Tool).Expected)
	s.quote("Actual", deref(said.Tool).Actual)
	s.quote("Summary", said.Summary)
	s.quote("Hypothesis", said.Hypothesis)
	for _, e := range evidence {
		s.quote(fmt.Sprintf("Evidence (%s)", e.Type), e.Content)
	}
}

func drawCritical(s *sheet, fields query.CriticalFields, reason string) {
	if fields.Critical {
		s.row("Critical", fields.CriticalBasis+": "+reason)
	}
}

func drawTimeline(s *sheet, timeline []query.Entry) {
	s.heading("Timeline")
	for _, e := range timeline {
		s.row(clock(e.At), e.Kind, e.Actor, e.Detail)
	}
}
