package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/apitools"
	"earshot/api/mcp/feedback"
	"earshot/api/mcp/proxy"
	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/apispec/openapi"
	"earshot/internal/config"
	"earshot/internal/domain"
)

// usualCredentialHeaders are where callers of an MCP server put a key. A proxy passes other headers on as well.
var usualCredentialHeaders = []string{"Authorization", "X-Api-Key", "Api-Key"}

type deployment struct {
	feedback          *feedback.Service
	settings          *config.Deployment
	scope             feedback.Scope
	credentialHeaders []string
	serve             func(http.ResponseWriter, *clientRequest)
	warnRenamed       sync.Once
	// proxy and outputs are set for a deployment in front of an MCP server, and size and warnings for any other.
	proxy    *proxy.Proxy
	outputs  *rewrite.Outputs
	size     apitools.Size
	warnings []apitools.Warning
}

// current returns the deployments of the configuration now in force, by name. Requests under way keep the old ones.
func (g *Gateway) current() map[string]*deployment {
	g.mu.Lock()
	defer g.mu.Unlock()
	cfg := g.deps.Config.Get()
	if cfg == g.builtFrom {
		return g.deployments
	}
	deployments := map[string]*deployment{}
	for _, workspace := range cfg.Workspaces {
		for _, settings := range workspace.Deployments {
			deployments[settings.Name] = g.deploy(&workspace, &settings)
		}
	}
	g.builtFrom, g.deployments = cfg, deployments
	return deployments
}

func (g *Gateway) deploy(workspace *config.Workspace, settings *config.Deployment) *deployment {
	d := &deployment{feedback: g.feedback, settings: settings, scope: feedback.Scope{
		Workspace: workspace.Name, Deployment: settings.Name, FeedbackPerHour: settings.FeedbackPerHour,
		Domain: domainOf(workspace, settings.Target().Hostname()),
	}}
	target := upstream.Target{URL: settings.Target(), Client: g.client, Headers: ownHeaders(settings), Timeout: settings.Timeout}
	if settings.MCP != "" {
		d.proxy, d.outputs = proxy.New(g.stopping, target), rewrite.NewOutputs()
		d.credentialHeaders = slices.Concat(usualCredentialHeaders, settings.ForwardHeaders)
		d.serve = func(w http.ResponseWriter, in *clientRequest) { d.proxy.Serve(w, in.request, proxyHost{d, *in}) }
		return d
	}
	catalog := Catalog(settings)
	for _, note := range catalog.Notes {
		slog.Warn(note, "deployment", settings.Name)
	}
	d.size, d.warnings = catalog.Size(), catalog.Warnings(settings.Name)
	for _, warning := range d.warnings {
		slog.Warn(warning.Detail+" "+warning.Fix, "deployment", settings.Name)
	}
	h := g.newHosted(settings.Name, tool.Instructions)
	d.scope.Operations = map[string]domain.GatewayRecord{}
	for _, operation := range catalog.Tools {
		known := operation.Record("")
		d.scope.Operations[strings.ToLower(known.Tool)] = known
		d.scope.Operations[strings.ToLower(known.Method+" "+known.Path)] = known
		d.scope.Operations[strings.ToLower(operation.Definition.Name)] = known
		h.add(operation.Definition, d.operationFunc(operation, target))
		h.aliases[operation.FullName] = operation.Definition.Name
	}
	h.add(tool.Definition(false), func(ctx context.Context, in *clientRequest, arguments json.RawMessage) *sdk.CallToolResult {
		return d.feedback.WithRequest(ctx, d.scope, in.caller, d.feedback.Give(ctx, d.scope, in.caller, arguments))
	})
	d.credentialHeaders, d.serve = apitools.CredentialHeaders(settings.Document(), settings.ForwardHeaders), h.handler()
	return d
}

func ownHeaders(settings *config.Deployment) http.Header {
	header := http.Header{}
	for name, value := range settings.Headers {
		header.Set(name, string(value))
	}
	return header
}

// Catalog returns the tools of an OpenAPI deployment, and what an operator should know about them.
func Catalog(settings *config.Deployment) apitools.Catalog {
	unused := slices.Concat(settings.Include, settings.Exclude)
	catalog := apitools.Build(settings.Document(), apitools.Options{
		Server: settings.Name, SchemaDepth: settings.SchemaDepth,
		OwnHeaders: ownHeaders(settings), ForwardHeaders: settings.ForwardHeaders,
		Selects: func(name, short string, op openapi.Operation, tags []string) bool {
			unused = slices.DeleteFunc(unused, func(s config.Selector) bool { return s.Matches(name, short, op, tags) })
			return settings.Serves(name, short, op, tags)
		},
	})
	for _, selector := range unused {
		catalog.Notes = append(catalog.Notes, fmt.Sprintf("the filter %q matches no operation", selector))
	}
	return catalog
}

func (d *deployment) operationFunc(operation *apitools.Tool, target upstream.Target) toolFunc {
	return func(ctx context.Context, in *clientRequest, arguments json.RawMessage) *sdk.CallToolResult {
		var reply apitools.Reply
		if refusal := d.Admit(); refusal != "" {
			reply = apitools.Reply{Result: tool.Failure(refusal), Record: operation.Record(domain.OutcomeGatewayError)}
		} else {
			reply = operation.Call(ctx, target, arguments, in.request.Header)
		}
		event := feedback.Event{GatewayRecord: d.noteCredential(in, reply.Record), Unsent: !reply.Sent}
		workaround := d.feedback.Record(ctx, d.scope, in.caller, event)
		return d.feedback.WithRequest(ctx, d.scope, in.caller, tool.AddPossibleWorkaround(reply.Result, workaround))
	}
}

// noteCredential marks a refused call for which neither the caller nor the deployment had a credential.
func (d *deployment) noteCredential(in *clientRequest, call domain.GatewayRecord) domain.GatewayRecord {
	target := d.settings.Target()
	hasOwn := len(d.settings.Headers) > 0 || target.RawQuery != "" || target.User != nil
	call.NoCredential = domain.IsAuthStatus(call.Status()) && !in.hasCredential && !hasOwn
	return call
}

// Admit counts a call against the deployment's quota.
func (d *deployment) Admit() (refusal string) {
	if d.feedback.Calls.Admit(d.scope.Workspace, d.scope.Deployment, d.settings.MonthlyQuota, time.Now()) {
		return ""
	}
	return fmt.Sprintf("Nothing was sent: this server's quota of %d calls a month is spent. It starts afresh on the 1st (UTC).", d.settings.MonthlyQuota)
}

// Renamed reports a clash with the reserved name, once.
func (d *deployment) Renamed() {
	d.warnRenamed.Do(func() { tool.WarnOfRename("deployment", d.scope.Deployment) })
}

// proxyHost is a deployment as one caller's conversation sees it.
type proxyHost struct {
	*deployment
	clientRequest
}

func (h proxyHost) Record(ctx context.Context, agent domain.Agent, call domain.GatewayRecord) string {
	h.caller.Agent = agent
	return h.feedback.Record(ctx, h.scope, h.caller, feedback.Event{GatewayRecord: h.noteCredential(&h.clientRequest, call)})
}

func (h proxyHost) Outputs() *rewrite.Outputs { return h.outputs }

func (h proxyHost) TakeRequest(ctx context.Context, agent domain.Agent) *tool.Request {
	h.caller.Agent = agent
	return h.feedback.TakeRequest(ctx, h.scope, h.caller)
}

func (h proxyHost) Feedback(ctx context.Context, agent domain.Agent, arguments json.RawMessage) *sdk.CallToolResult {
	h.caller.Agent = agent
	return h.feedback.Give(ctx, h.scope, h.caller, arguments)
}
