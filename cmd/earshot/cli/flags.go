package cli

import (
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/when"
)

// choices are what the shell offers for the flags of these names.
var choices = map[string][]string{
	"status": domain.Names(domain.Statuses), "category": domain.Names(domain.Categories), "severity": domain.Names(domain.Severities),
	"types": domain.Names(domain.EvidenceTypes), "blame": domain.Names(domain.Blames),
	"role": auth.TokenRoles(), "resolution": {"fixed", "ignored"},
	"priority": domain.Names(domain.Priorities), "assignee": {domain.Me, domain.Nobody},
	"sort": {"rank", "newest"}, "format": {"jsonl", "csv"},
}

// times are the arguments that are read here, in this machine's time zone, rather than by the server in UTC.
var times = map[string]func(string, time.Time) (time.Time, error){
	"from": when.Start, "to": when.End, "released_at": when.Start, "until": when.Future,
}

func flagName(arg string) string { return strings.ReplaceAll(arg, "_", "-") }

func offerChoices(cmd *cobra.Command, flag string) {
	must(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices[flag], cobra.ShellCompDirectiveNoFileComp)))
}

// flagText returns a flag's value as the API takes it.
func flagText(cmd *cobra.Command, arg string) (string, error) {
	text, read := cmd.Flags().Lookup(flagName(arg)).Value.String(), times[arg]
	if read == nil || text == "" {
		return text, nil
	}
	t, err := read(text, time.Now())
	if err != nil {
		return "", fail(exitUsage, "--%s: %w", flagName(arg), err)
	}
	return t.UTC().Format(time.RFC3339Nano), nil
}

// filters are the names of a list's parameters that a command has flags for.
type filters []string

func filtersExcept(names ...string) filters {
	return query.FilterNames(append([]string{"limit", "cursor", "full"}, names...)...)
}

func (f filters) addTo(cmd *cobra.Command) {
	for _, name := range f {
		switch {
		case query.IsFlag(name):
			cmd.Flags().Bool(name, false, query.FilterHelp[name])
		case name == "q":
			cmd.Flags().StringP(name, name, "", query.FilterHelp[name])
		default:
			cmd.Flags().String(name, "", query.FilterHelp[name])
			offerChoices(cmd, name)
		}
	}
}

func (f filters) read(cmd *cobra.Command) (url.Values, error) {
	params := url.Values{}
	for _, name := range f {
		if !cmd.Flags().Changed(name) {
			continue
		}
		text, err := flagText(cmd, name)
		if err != nil {
			return nil, err
		}
		params.Set(name, text)
	}
	return params, nil
}
