package cli

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// ruleCommand prints the verdict as a comment, so that all of its output can go into the config file.
func (a *app) ruleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rule ID", Short: "Make a route from a problem, and count the recent problems that it matches",
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeIDs(command.SubjectProblem),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := "/problems/" + url.PathEscape(strings.TrimSpace(args[0])) + "/rule"
			rule, err := fetch[query.Rule](cmd.Context(), a, http.MethodGet, path, nil)
			if err != nil {
				return err
			}
			return a.print(cmd, rule, func(s *sheet) {
				s.row("# " + rule.Verdict())
				s.text.WriteString(rule.YAML)
			})
		},
	}
}
