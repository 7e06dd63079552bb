package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"earshot/api/mcp/wrap"
	"earshot/internal/config"
	"earshot/internal/domain"
)

func wrapCommand() *cobra.Command {
	var options wrap.Options
	cmd := &cobra.Command{
		Use:   "wrap [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a stdio MCP server with give_feedback added",
		Long: "Run a stdio MCP server with give_feedback added, and report its calls to Earshot.\n" +
			"The calls count as verified only with an agent token. The server keeps working when Earshot is down.",
		Example: "  earshot wrap --url https://earshot.example.com --name shop -- node server.js",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.URL = strings.TrimRight(strings.TrimSpace(cmp.Or(options.URL, os.Getenv("EARSHOT_URL"), config.Default().Env.PublicURL)), "/")
			if _, ok := domain.WebURL(options.URL); !ok {
				return errors.New("--url or EARSHOT_URL must start with http:// or https://")
			}
			options.Token = strings.TrimSpace(cmp.Or(options.Token, os.Getenv("EARSHOT_AGENT_TOKEN")))
			if err := config.CheckUnquoted(options.Token); err != nil {
				return fmt.Errorf("--token or EARSHOT_AGENT_TOKEN %w", err)
			}
			options.Name = cmp.Or(options.Name, filepath.Base(args[0]))
			options.Command, options.Stdin, options.Stdout, options.Stderr = args, os.Stdin, os.Stdout, os.Stderr
			err := wrap.Run(cmd.Context(), options)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
				// The server has said why, and its client should see what it would have seen without the wrapper.
				os.Exit(exit.ExitCode())
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&options.URL, "url", "", "Earshot's address (default $EARSHOT_URL, else "+config.Default().Env.PublicURL+")")
	flags.StringVar(&options.Token, "token", "", "an agent token (default $EARSHOT_AGENT_TOKEN)")
	flags.StringVar(&options.Name, "name", "", "what the server is called in reports (default: the command's name)")
	flags.StringVar(&options.Domain, "domain", "", "the API's host name, which picks the workspace when no token does")
	return cmd
}
