package ops

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/integrations/github"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

// mcpCommands lists the commands that MCP offers, with their arguments. Its caller reads untrusted text and may obey
// it, so none of them deletes anything, or takes text that agents or a public issue would be shown.
var mcpCommands = map[command.Action][]string{
	command.Assign:        {"assignee"},
	command.Note:          {"text"},
	command.Edit:          {"title", "priority", "reason"},
	command.AcceptProblem: {"reason"},
	command.Resolve:       {"next_release", "reason"},
	command.Reopen:        {"reason"},
	command.Ignore:        {"reason"},
	command.Snooze:        {"until", "count", "until_spike", "reason"},
	command.Merge:         {"into", "reason"},
}

var mcpFilters = []string{
	"workspace", "status", "critical", "assignee", "team", "priority", "operation", "from", "sort", "limit", "cursor",
}

func (a *API) readTools() []mcpTool {
	read := func(name, description string, input *schema, call toolCall) mcpTool {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: true}
		return mcpTool{sdk.Tool{Name: name, Description: description, InputSchema: input, Annotations: hints}, call}
	}
	search := filterSchema(append([]string{"q"}, mcpFilters...))
	search.Required = []string{"q"}
	return []mcpTool{
		read("list_problems", "List problems, by priority and then rank.", filterSchema(mcpFilters), a.listProblems),
		read("search_problems", "Find problems by words of their reports.", search, a.listProblems),
		read("get_brief", "Read a problem's accounts, evidence, request ids, owners, code and suspect commits.",
			problemSchema(), a.getBrief),
	}
}

func closedSchema() *schema {
	return &schema{Type: "object", Properties: map[string]*schema{}, AdditionalProperties: &schema{Not: &schema{}}}
}

func problemSchema() *schema {
	s := closedSchema()
	s.Properties["id"], s.Required = &schema{Type: "string", Description: "The problem's id"}, []string{"id"}
	return s
}

func filterSchema(names []string) *schema {
	s := closedSchema()
	for _, p := range parametersOf(route{params: names}) {
		p.Schema.Description = p.Description
		s.Properties[p.Name] = p.Schema
	}
	return s
}

// listedProblem is a row of a list, with what agents wrote set apart.
type listedProblem struct {
	ID         string            `json:"id"`
	Workspace  string            `json:"workspace"`
	Status     domain.Status     `json:"status"`
	Resolution domain.Resolution `json:"resolution,omitempty"`
	Critical   string            `json:"critical,omitempty"`
	Priority   domain.Priority   `json:"priority"`
	Assignee   string            `json:"assignee,omitempty"`
	Team       string            `json:"team,omitempty"`
	Reports    int64             `json:"reports"`
	Sources    int64             `json:"sources"`
	LastSeen   time.Time         `json:"last_seen"`
	Untrusted  agentsText        `json:"untrusted"`
}

type agentsText struct {
	Title     string `json:"title"`
	Operation string `json:"operation"`
}

func (a *API) listProblems(ctx context.Context, who auth.Principal, arguments json.RawMessage) (string, error) {
	const defaultLimit = "20"
	var given map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &given); err != nil {
		return "", fmt.Errorf("read the arguments: %w", err)
	}
	params := url.Values{"limit": {defaultLimit}}
	for name, value := range given {
		text := string(value)
		_ = json.Unmarshal(value, &text) // A number or a flag reads the same in JSON as in a URL.
		params.Set(name, text)
	}
	filter, err := query.ParseFilter(params, time.Now().UTC())
	if err != nil {
		return "", err
	}
	found, err := a.Queries.Problems(ctx, who, filter)
	if err != nil {
		return "", err
	}
	page := query.Page[listedProblem]{Data: []listedProblem{}, NextCursor: found.NextCursor}
	for _, p := range found.Data {
		page.Data = append(page.Data, listedProblem{
			ID: p.ID, Workspace: p.Workspace, Status: p.Status, Resolution: p.Resolution, Critical: p.CriticalBasis,
			Priority: p.Priority, Assignee: p.Assignee, Team: p.Team, Reports: p.ReportCount, Sources: p.SourceCount,
			LastSeen: p.LastSeen, Untrusted: agentsText{p.Title, p.Operation},
		})
	}
	text, err := json.Marshal(page)
	return domain.SpellHidden(domain.HideCapabilities(string(text))), err
}

func (a *API) getBrief(ctx context.Context, who auth.Principal, arguments json.RawMessage) (string, error) {
	var given struct{ ID string }
	if err := json.Unmarshal(arguments, &given); err != nil {
		return "", fmt.Errorf("read the arguments: %w", err)
	}
	return a.brief(ctx, who, given.ID)
}

func (a *API) brief(ctx context.Context, who auth.Principal, id string) (string, error) {
	brief, err := a.Queries.Brief(ctx, who, strings.ToLower(strings.TrimSpace(id)))
	if err != nil {
		return "", err
	}
	return github.RenderBrief(brief), nil
}

func (a *API) commandTools() (tools []mcpTool) {
	all, err := commandSchema()
	if err != nil {
		panic(err) // It depends on the types alone.
	}
	for _, spec := range command.Specs() {
		args, offered := mcpCommands[spec.Action]
		if !offered {
			continue
		}
		input := problemSchema()
		input.Required = append(input.Required, spec.Args[:spec.Required]...)
		for _, name := range slices.Concat(args, []string{"version"}) {
			input.Properties[name] = all.Properties[name].CloneSchemas()
		}
		description := spec.Summary + "."
		if spec.Action == command.Edit {
			description = "Change a problem's title or priority."
		}
		hints := &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(spec.Action == command.Merge)}
		tools = append(tools, mcpTool{
			Tool: sdk.Tool{
				Name: spec.Action.Verb() + "_problem", Description: description, InputSchema: input,
				Annotations: hints,
			},
			call: a.runUnattended(spec.Action),
		})
	}
	return tools
}

func (a *API) runUnattended(action command.Action) toolCall {
	return func(ctx context.Context, who auth.Principal, arguments json.RawMessage) (string, error) {
		var given struct {
			command.Command
			ID string `json:"id"`
		}
		if err := json.Unmarshal(arguments, &given); err != nil {
			return "", refusal.Invalid("the arguments cannot be read: %v", err)
		}
		cmd := given.Command
		cmd.Action, cmd.ID, cmd.Unattended = action, given.ID, true
		result, err := a.Commands.Run(ctx, who, cmd)
		if err != nil {
			return "", err
		}
		text, err := json.Marshal(result)
		return string(text), err
	}
}
