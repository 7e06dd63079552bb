package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// reportFlags holds the flags of `earshot report`.
type reportFlags struct {
	protocol.Feedback
	agent, file, token string
	evidence           []string
	wait               int
}

func (a *app) report() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use: "report", Short: "File a report, as an agent would",
		Example: `  earshot report --domain api.example.com --surface "POST /v1/orders" --title "Returns 500 for EUR" --evidence http_summary=@call.txt`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.file(cmd, &f) },
	}
	for _, flag := range []struct {
		value              *string
		name, preset, help string
	}{
		{&f.Subject.Surface, "surface", "", "What misbehaved, such as POST /v1/orders"},
		{&f.Subject.Domain, "domain", "", "The API's domain, which picks the workspace"},
		{&f.Content.Title, "title", "", "The fault, in a line"},
		{&f.Content.Summary, "summary", "", "What was expected, and what happened"},
		{&f.Signal.Category, "category", string(domain.CategoryBug), "The kind of trouble"},
		{&f.Signal.Severity, "severity", string(domain.SeverityMedium), "critical, high, medium or low"},
		{&f.Signal.Blame, "blame", "", "api, runtime or unknown"},
		{&f.agent, "agent", "earshot/cli", "Who reports, as vendor/product"},
		{&f.token, "token", "", "An agent's token; default EARSHOT_AGENT_TOKEN, or none"},
	} {
		cmd.Flags().StringVar(flag.value, flag.name, flag.preset, flag.help)
		offerChoices(cmd, flag.name)
	}
	cmd.Flags().Float64Var(&f.Signal.Confidence, "confidence", 0.9, "How sure the reporter is, from 0 to 1")
	cmd.Flags().StringArrayVar(&f.evidence, "evidence", nil, "TYPE=TEXT, or TYPE=@FILE; may be repeated")
	cmd.Flags().StringVar(&f.file, "file", "", "Send this JSON body instead; - for standard input")
	cmd.Flags().IntVar(&f.wait, "wait", 10, "Seconds to wait for triage")
	cmd.MarkFlagsOneRequired("title", "file")
	cmd.MarkFlagsRequiredTogether("title", "surface", "domain")
	for _, name := range []string{"title", "summary", "category", "severity", "blame", "agent", "confidence", "evidence"} {
		cmd.MarkFlagsMutuallyExclusive("file", name)
	}
	return cmd
}

func (a *app) file(cmd *cobra.Command, f *reportFlags) error {
	body, err := f.body(cmd)
	if err != nil {
		return err
	}
	s, err := a.locate()
	if err != nil {
		return err
	}
	s.token = strings.TrimSpace(cmp.Or(f.token, a.getenv("EARSHOT_AGENT_TOKEN")))
	var answer struct {
		Receipt domain.Receipt `json:"receipt"`
	}
	if err := s.call(cmd.Context(), http.MethodPost, fmt.Sprintf("%s?wait=%d", protocol.FeedbackPath, f.wait), body, &answer); err != nil {
		return err
	}
	return a.print(cmd, answer.Receipt, func(s *sheet) { drawReceipt(s, answer.Receipt) })
}

func (f *reportFlags) body(cmd *cobra.Command) (any, error) {
	if f.file != "" {
		return readInput(cmd, f.file)
	}
	agent := parseAgent(f.agent)
	f.Reporter.Vendor, f.Reporter.Product = agent.Vendor, agent.Product
	for _, flag := range f.evidence {
		kind, content, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fail(exitUsage, "--evidence: write TYPE=TEXT or TYPE=@FILE, where TYPE is one of %s", strings.Join(choices["types"], ", "))
		}
		if path, isFile := strings.CutPrefix(content, "@"); isFile {
			text, err := readInput(cmd, path)
			if err != nil {
				return nil, err
			}
			content = string(text)
		}
		f.Evidence = append(f.Evidence, protocol.Evidence{Type: kind, Content: content})
	}
	return f.Feedback, nil
}

// readInput reads a file, or with "-" standard input, and no more of it than a report can hold.
func readInput(cmd *cobra.Command, path string) ([]byte, error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fail(exitUsage, "%w", err)
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(in, protocol.MaxBodyBytes+1))
	if err == nil && len(text) > protocol.MaxBodyBytes {
		return nil, fail(exitUsage, "%s is larger than a report may be, which is %d bytes", path, protocol.MaxBodyBytes)
	}
	return text, err
}

func drawReceipt(s *sheet, r domain.Receipt) {
	s.row("Status", r.Status)
	s.row("Receipt", r.ID)
	s.field("Report", deref(r.FeedbackID))
	s.field("Problem", deref(r.ProblemID))
	s.field("Score", decimal(r.QualityScore))
	s.field("Reason", deref(r.Reason))
	s.field("Asking for", deref(r.EvidenceRequest).Message)
	s.field("Workaround", deref(deref(r.KnownIssue).Workaround))
	s.field("May help", deref(r.KnownIssue).PossibleWorkaround)
	s.field("Explanation", deref(r.KnownIssue).Explanation)
	s.field("Fixed in", deref(deref(r.KnownIssue).FixedIn))
	for _, hint := range r.Hints {
		s.row("Hint", hint)
	}
}

// parseAgent reads "vendor/product", or one name for both.
func parseAgent(text string) domain.Agent {
	vendor, product, _ := strings.Cut(text, "/")
	return domain.Agent{Vendor: vendor, Product: cmp.Or(product, vendor)}
}
