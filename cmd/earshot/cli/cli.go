// Package cli holds the commands that need none of the server's code. Most are clients of the operator API.
package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"earshot/internal/operator/command"
)

// The exit codes, beside 0 for success.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitDenied      = 3
	exitNotFound    = 4
	exitConflict    = 5
	exitUnavailable = 6
)

// exitError is an error that has its own exit code.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

func fail(code int, format string, args ...any) error {
	return exitError{code, fmt.Errorf(format, args...)}
}

// ExitCode returns the status with which the process should end after an error.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}

// app holds the flags that all commands share.
type app struct {
	getenv func(string) string
	url    string
	token  string
	json   bool
}

// Commands returns the commands to add to the root.
func Commands(getenv func(string) string) []*cobra.Command {
	a := &app{getenv: getenv}
	commands := []*cobra.Command{
		a.subject(command.SubjectProblem, "List, show and decide on problems",
			a.listProblems(), showOne(a, command.SubjectProblem, drawProblem), a.brief(), a.rule()),
		a.subject(command.SubjectReport, "List, show and decide on reports",
			a.listReports(), showOne(a, command.SubjectReport, drawReport)),
		a.subject("release", "Record and list deploys", a.listReleases()),
		a.subject("token", "Create, list and revoke operators' and agents' tokens", a.listTokens()),
		a.subject("source", "Block, unblock or erase those who send reports", a.listBlocks()),
		a.status(), a.parked(), a.listAudit(), a.doctor(), a.export(), a.report(), a.login(),
	}
	commands = append(commands, a.actions("workspace")...)
	for _, cmd := range commands {
		flags := cmd.PersistentFlags()
		flags.StringVar(&a.url, "url", "", "The server; default EARSHOT_URL, or the one on this machine")
		flags.BoolVar(&a.json, "json", false, "Print JSON, for scripts")
		if cmd.Flags().Lookup("token") == nil {
			flags.StringVar(&a.token, "token", "", "An operator's token; default EARSHOT_TOKEN, or this machine's admin token")
		}
		markUsageErrors(cmd)
	}
	return commands
}

// subject gathers a subject's reads and actions.
func (a *app) subject(name, summary string, reads ...*cobra.Command) *cobra.Command {
	return Group(name+"s", summary, append(reads, a.actions(name)...)...)
}

// Group returns a command that only holds others. It runs its own help, because cobra answers a misspelt subcommand
// of a command that has nothing to run with help and success.
func Group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}

func markUsageErrors(cmd *cobra.Command) {
	usage := func(cmd *cobra.Command, err error) error {
		if err == nil {
			return nil
		}
		return fail(exitUsage, "%w (see %s --help)", err, cmd.CommandPath())
	}
	check := cmd.Args
	if check == nil {
		check, cmd.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return usage(cmd, errors.Join(check(cmd, args), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()))
	}
	cmd.SetFlagErrorFunc(usage)
	for _, sub := range cmd.Commands() {
		markUsageErrors(sub)
	}
}

// must is for cobra's errors that only a misspelt flag name in this package could cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
