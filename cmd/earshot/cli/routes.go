package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/route"
	"earshot/internal/score"
)

// routeTestFlags holds the flags of `earshot routes test`.
type routeTestFlags struct {
	config, codeOwners, files                         string
	workspace, surface, domain, tool, category, agent string
	severity, blame, text, errorCode                  string
	status                                            string
	expect                                            []string
	json                                              bool
}

// RoutesCommand is `earshot routes`.
func RoutesCommand() *cobra.Command {
	var t routeTestFlags
	test := &cobra.Command{
		Use:   "test [REPORT.json]",
		Short: "Show where a report would go, and why",
		Long: "Show where a report would go, and why. It needs no server and sends nothing.\n" +
			"The report is a feedback body in a file (- for standard input), flags, or a file that flags amend.",
		Example: `  earshot routes test --surface "POST /v1/payments" --expect payments
  earshot routes test report.json --codeowners .github/CODEOWNERS --expect team=@acme/orders`,
		Args: cobra.MaximumNArgs(1),
		RunE: t.run,
	}
	flags := test.Flags()
	flags.StringVar(&t.config, "config", "", "the configuration file (default $EARSHOT_CONFIG)")
	flags.StringVar(&t.codeOwners, "codeowners", "", "the repository's CODEOWNERS file")
	flags.StringVar(&t.files, "files", "", "a file that lists the repository's files as git ls-files does, for stack frames")
	flags.StringVar(&t.workspace, "workspace", "", "the workspace that a deployment or token fixes (default: by domain)")
	flags.StringVar(&t.surface, "surface", "", `what the report is about, such as "POST /v1/payments"`)
	flags.StringVar(&t.domain, "domain", "", "the report's domain")
	flags.StringVar(&t.tool, "tool", "", "the MCP tool that it is about")
	flags.StringVar(&t.category, "category", "", "its category (default bug)")
	flags.StringVar(&t.severity, "severity", "", "its severity (default medium)")
	flags.StringVar(&t.blame, "blame", "", "api, runtime or unknown (default api)")
	flags.StringVar(&t.agent, "agent", "", "the agent, as vendor/product")
	flags.StringVar(&t.text, "text", "", "what the agent says, such as the status or the error that it got")
	flags.StringVar(&t.status, "status", "", "the HTTP status that the gateway recorded, or timeout")
	flags.StringVar(&t.errorCode, "error-code", "", "the error code that the gateway recorded")
	flags.StringArrayVar(&t.expect, "expect", nil, "fail unless this route matches, or KEY=VALUE holds for a key of the output (repeatable)")
	flags.BoolVar(&t.json, "json", false, "print JSON")
	return Group("routes", "Try the routing rules", test)
}

func (t *routeTestFlags) run(cmd *cobra.Command, args []string) error {
	cfg, err := config.LoadRules(func(name string) string {
		if name == "EARSHOT_CONFIG" && t.config != "" {
			return t.config
		}
		return os.Getenv(name)
	})
	if err != nil {
		return err
	}
	if cfg.Env.ConfigPath == "" {
		cmd.PrintErrln("No --config or EARSHOT_CONFIG, so there are no routes.")
	}
	sub, err := t.report(cmd, args)
	if err != nil {
		return err
	}
	in, err := t.caseOf(cfg, sub)
	if err != nil {
		return err
	}
	repo, err := t.repository()
	if err != nil {
		return err
	}
	for _, fault := range repo.Faults() {
		cmd.PrintErrln("CODEOWNERS, " + fault + ".")
	}
	routing := route.Route(cfg, in)
	verdict := routeVerdict{
		Workspace: in.Workspace, Criticality: cmp.Or(in.Criticality.Basis(), config.NotCritical),
		Route: routing.Decide(repo), Skipped: routing.Skipped,
	}
	return errors.Join(verdict.print(cmd.OutOrStdout(), t.json), verdict.check(t.expect))
}

func (t *routeTestFlags) report(cmd *cobra.Command, args []string) (domain.Submission, error) {
	// Where flags stand for the report, these fill the fields that it must have.
	sub := domain.Submission{
		Agent: domain.Agent{Vendor: "unknown", Product: "unknown"}, Domain: "unknown", Title: "Routing test",
		Category: domain.CategoryBug, Severity: domain.SeverityMedium,
	}
	if len(args) > 0 {
		body, err := readInput(cmd, args[0])
		if err == nil {
			sub, err = protocol.ParseFeedback(body)
		}
		if err != nil {
			return sub, fmt.Errorf("read the report: %w", err)
		}
	}
	if sub.Surface = cmp.Or(t.surface, sub.Surface, t.tool); sub.Surface == "" {
		return sub, errors.New("give a report file, --surface or --tool")
	}
	sub.Domain = cmp.Or(t.domain, sub.Domain)
	sub.Summary = cmp.Or(t.text, sub.Summary)
	sub.Category = cmp.Or(domain.Category(t.category), sub.Category)
	sub.Severity = cmp.Or(domain.Severity(t.severity), sub.Severity)
	sub.Blame = cmp.Or(domain.Blame(t.blame), sub.Blame)
	if t.agent != "" {
		sub.Agent = parseAgent(t.agent)
	}
	return protocol.Normalize(sub)
}

func (t *routeTestFlags) caseOf(cfg *config.Config, sub domain.Submission) (route.Case, error) {
	origin := cfg.Origin(sub.Domain)
	if t.workspace != "" {
		if origin = cfg.Workspace(strings.ToLower(t.workspace)); origin == nil {
			return route.Case{}, fmt.Errorf("the configuration has no workspace %q", t.workspace)
		}
	}
	record, err := t.record()
	if err != nil {
		return route.Case{}, err
	}
	in := route.Case{Workspace: domain.WorkspaceByBlame(origin.Name, record.Blame(sub.Blame)), Report: sub, Gateway: record}
	in.Criticality, _ = score.Criticality(sub, in.Gateway)
	return in, nil
}

// record returns the gateway's record that the flags describe, or nil.
func (t *routeTestFlags) record() (*domain.GatewayRecord, error) {
	record := &domain.GatewayRecord{Tool: t.tool, Outcome: domain.OutcomeToolError, ErrorCode: t.errorCode}
	status, _ := strconv.Atoi(t.status)
	switch {
	case t.status == "" || t.status == "0":
		if t.tool == "" && t.errorCode == "" {
			return nil, nil
		}
	case strings.EqualFold(t.status, string(config.StatusTimeout)):
		record.Outcome = domain.OutcomeTimeout
	case status < 200 || status > 599:
		return nil, errors.New("--status must be from 200 to 599, or timeout")
	case status < 300:
		record.Outcome, record.StatusCode = domain.OutcomeOK, &status
	default:
		record.Outcome, record.StatusCode = domain.OutcomeHTTPError, &status
	}
	return record, nil
}

func (t *routeTestFlags) repository() (*route.Repository, error) {
	read := func(path string) (string, error) {
		if path == "" {
			return "", nil
		}
		data, err := os.ReadFile(path)
		return string(data), err
	}
	codeOwners, ownersErr := read(t.codeOwners)
	list, listErr := read(t.files)
	if err := errors.Join(ownersErr, listErr); err != nil {
		return nil, fmt.Errorf("read the repository: %w", err)
	}
	files := strings.FieldsFunc(list, func(r rune) bool { return r == '\n' || r == '\r' })
	return route.NewRepository(codeOwners, files), nil
}
