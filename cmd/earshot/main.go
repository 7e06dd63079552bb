// Command earshot is the server, and the command line that operates it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	_ "time/tzdata" // A summary's time zone must resolve in a bare container too.

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/cli"
)

// version is set by the build.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "earshot:", err)
		os.Exit(cli.ExitCode(err))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "earshot",
		Short:         "Turn AI agents' reports of a broken API into a few owned problems",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), demoCommand(), wrapCommand(), toolsCommand(), backupCommand(), restoreCommand(), readyCommand(), versionCommand())
	root.AddCommand(temporalCommand(), modelCommand(), cli.InitCommand(), cli.RoutesCommand())
	root.AddCommand(cli.Commands(os.Getenv)...)
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Say which Earshot this is",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "earshot %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
