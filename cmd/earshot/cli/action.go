package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// arguments is the body of a command: only the flags that were given, so that an empty text is still sent.
type arguments map[string]any

// actions makes a command of each of a subject's actions.
func (a *app) actions(subject string) []*cobra.Command {
	var commands []*cobra.Command
	for _, spec := range command.Specs() {
		if spec.Action.Subject() == subject {
			commands = append(commands, a.action(spec))
		}
	}
	return commands
}

func (a *app) action(spec command.Spec) *cobra.Command {
	action := spec.Action
	cmd := &cobra.Command{Use: action.Verb(), Short: spec.Summary}
	// positional is the argument that may be given without its flag.
	var positional string
	switch {
	case action.InBulk():
		cmd.Use, cmd.Args, cmd.ValidArgsFunction = cmd.Use+" ID...", cobra.MinimumNArgs(1), a.completeIDs(action.Subject())
		cmd.Long = spec.Summary + ".\nGive several ids, or - to read them from standard input."
	case action == command.RevokeToken:
		cmd.Use, cmd.Args, cmd.ValidArgsFunction = cmd.Use+" ID", cobra.ExactArgs(1), a.completeIDs(action.Subject())
	case action.Subject() != "workspace":
		positional = spec.Args[0]
		cmd.Use, cmd.Args, cmd.ValidArgsFunction = cmd.Use+" "+strings.ToUpper(positional), cobra.MaximumNArgs(1), cobra.NoFileCompletions
	}
	for i, arg := range spec.Args {
		a.addArgument(cmd, arg)
		if i < spec.Required && arg != positional {
			must(cmd.MarkFlagRequired(flagName(arg)))
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body, err := readArguments(cmd, spec)
		if err != nil {
			return err
		}
		if positional != "" && len(args) > 0 {
			body[positional], args = args[0], nil
		}
		return a.runAction(cmd, action, args, body)
	}
	return cmd
}

// addArgument gives a field of command.Command its flag.
func (a *app) addArgument(cmd *cobra.Command, arg string) {
	name := flagName(arg)
	for field := range reflect.TypeFor[command.Command]().Fields() {
		if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag != arg {
			continue
		}
		kind := field.Type.Kind()
		if kind == reflect.Pointer {
			kind = field.Type.Elem().Kind()
		}
		switch help := field.Tag.Get("jsonschema"); kind {
		case reflect.Bool:
			cmd.Flags().Bool(name, false, help)
		case reflect.Int64:
			cmd.Flags().Int64(name, 0, help)
		case reflect.Map:
			cmd.Flags().StringToString(name, nil, help)
		case reflect.Slice:
			cmd.Flags().StringSlice(name, nil, help)
		default:
			cmd.Flags().String(name, "", help)
		}
	}
	if arg == "into" || arg == "problem_id" {
		must(cmd.RegisterFlagCompletionFunc(name, a.completeIDs(command.SubjectProblem)))
	} else {
		offerChoices(cmd, name)
	}
}

func readArguments(cmd *cobra.Command, spec command.Spec) (body arguments, err error) {
	body = arguments{}
	for _, arg := range spec.Args {
		flag := cmd.Flags().Lookup(flagName(arg))
		if !flag.Changed {
			continue
		}
		switch flag.Value.Type() {
		case "bool":
			body[arg], err = cmd.Flags().GetBool(flag.Name)
		case "int64":
			body[arg], err = cmd.Flags().GetInt64(flag.Name)
		case "stringToString":
			body[arg], err = cmd.Flags().GetStringToString(flag.Name)
		case "stringSlice":
			body[arg], err = cmd.Flags().GetStringSlice(flag.Name)
		default:
			body[arg], err = flagText(cmd, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func (a *app) runAction(cmd *cobra.Command, action command.Action, ids []string, body arguments) error {
	if action.InBulk() && (len(ids) > 1 || ids[0] == "-") {
		return a.runBulk(cmd, action, ids, body)
	}
	path := action.Path()
	if len(ids) == 1 {
		path = strings.Replace(path, "{id}", url.PathEscape(strings.TrimSpace(ids[0])), 1)
	}
	switch action {
	case command.CreateToken:
		return show(cmd, a, http.MethodPost, path, body, func(s *sheet, token query.Token) {
			// The secret stands alone on standard output, so that a script can capture it.
			cmd.PrintErrf("Created the %s token %s for workspace %s. It is not shown again.\n", token.Role, token.ID, token.Workspace)
			s.row(token.Secret)
		})
	case command.AddRelease:
		return show(cmd, a, http.MethodPost, path, body, func(s *sheet, release query.Release) {
			s.row(fmt.Sprintf("Recorded %s of %s in %s.", release.Version, release.Workspace, release.Environment))
		})
	default:
		return show(cmd, a, http.MethodPost, path, body, drawResult)
	}
}

func (a *app) runBulk(cmd *cobra.Command, action command.Action, ids []string, body arguments) error {
	if slices.Equal(ids, []string{"-"}) {
		text, err := io.ReadAll(cmd.InOrStdin())
		if err != nil {
			return fmt.Errorf("read ids: %w", err)
		}
		ids = strings.Fields(string(text))
	}
	outcomes := []command.Outcome{}
	var failure error
	for chunk := range slices.Chunk(ids, command.MaxBulk) {
		body["ids"] = chunk
		var more []command.Outcome
		if more, failure = fetch[[]command.Outcome](cmd.Context(), a, http.MethodPost, action.BulkPath(), body); failure != nil {
			break
		}
		outcomes = append(outcomes, more...)
	}
	// What was done is printed even if a later part failed.
	err := a.print(cmd, outcomes, func(s *sheet) {
		for _, outcome := range outcomes {
			if outcome.Refusal != nil {
				s.row(outcome.ID, "refused: "+outcome.Refusal.Message)
			} else {
				drawResult(s, deref(outcome.Result))
			}
		}
	})
	return cmp.Or(errors.Join(failure, err), firstRefusal(outcomes))
}

// firstRefusal gives a bulk command the exit code of the first id that was refused.
func firstRefusal(outcomes []command.Outcome) error {
	refused := slices.DeleteFunc(slices.Clone(outcomes), func(o command.Outcome) bool { return o.Refusal == nil })
	if len(refused) == 0 {
		return nil
	}
	return fail(exitCodeOf(refused[0].Refusal.Status()), "%d of %d refused", len(refused), len(outcomes))
}

func drawResult(s *sheet, r command.Result) {
	notes := []string{"done"}
	switch {
	case r.Pending:
		notes[0] = "queued for its workflow"
	case !r.Changed:
		notes[0] = "nothing to change"
	}
	if r.Status != "" {
		notes = append(notes, string(r.Status))
	}
	if r.ProblemID != "" && r.ProblemID != r.ID {
		notes = append(notes, "in "+r.ProblemID)
	}
	if r.Count > 0 {
		notes = append(notes, fmt.Sprintf("%d affected", r.Count))
	}
	if r.Note != "" {
		notes = append(notes, r.Note)
	}
	if r.Workspace == domain.AllWorkspaces {
		r.Workspace = "all workspaces"
	}
	s.row(cmp.Or(r.ID, r.Workspace), strings.Join(notes, ", "))
}
