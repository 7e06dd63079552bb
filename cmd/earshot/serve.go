package main

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// role is the part of Earshot that a process runs.
type role string

const (
	roleAll    role = "all"
	roleAPI    role = "api"
	roleWorker role = "worker"
)

func serveCommand() *cobra.Command {
	var roleName string
	var deployments deploymentFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: "Run the server. With no settings it keeps its own Postgres and Temporal in the data directory,\n" +
			"and stores Slack messages and GitHub issues as previews. Settings are EARSHOT_* variables,\n" +
			"and the YAML file that EARSHOT_CONFIG names.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen := role(strings.ToLower(strings.TrimSpace(roleName)))
			if !slices.Contains([]role{roleAll, roleAPI, roleWorker}, chosen) {
				return fmt.Errorf("--role must be all, api or worker, not %q", roleName)
			}
			slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
			return (&server{role: chosen, load: deployments.load, out: cmd.OutOrStdout()}).run(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&roleName, "role", string(roleAll), "what to run: all, api or worker")
	deployments.add(cmd)
	return cmd
}
