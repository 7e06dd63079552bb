package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/httpx"
	"earshot/api/mcp/feedback"
	"earshot/api/mcp/session"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/config"
)

// onePage lists every tool at once, since some clients never ask for a second page.
const onePage = 100_000

type clientRequestKey struct{}

// toolFunc answers a call. Its context ends when the caller hangs up.
type toolFunc func(ctx context.Context, in *clientRequest, arguments json.RawMessage) *sdk.CallToolResult

// hosted is an MCP server whose tools are Earshot's own work. The SDK runs it without sessions, which the 2026
// revision needs. Older clients still get a session id, which holds what the SDK would otherwise forget.
type hosted struct {
	server *sdk.Server
	// aliases maps names that can be called, though they may not be listed, to the listed ones.
	aliases map[string]string
}

func (g *Gateway) newHosted(name, instructions string) hosted {
	server := sdk.NewServer(&sdk.Implementation{Name: name, Version: g.deps.Version}, &sdk.ServerOptions{
		Instructions: instructions, PageSize: onePage, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	aliases := map[string]string{}
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if params, ok := request.GetParams().(*sdk.InitializeParams); ok && params != nil {
				clientRequestOf(ctx).reply.Set(session.Header, session.NewID(session.Agent(params.ClientInfo), ""))
			}
			if params, ok := request.GetParams().(*sdk.CallToolParamsRaw); ok && params != nil {
				params.Name = cmp.Or(aliases[params.Name], params.Name)
			}
			return next(ctx, method, request)
		}
	})
	return hosted{server, aliases}
}

// clientRequestOf relies on the SDK to give a handler the values of its request's context.
func clientRequestOf(ctx context.Context) *clientRequest {
	return ctx.Value(clientRequestKey{}).(*clientRequest)
}

func (h hosted) add(definition *sdk.Tool, answer toolFunc) {
	h.server.AddTool(definition, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		in := *clientRequestOf(ctx)
		if info := request.ClientInfo(); info != nil {
			in.caller.Agent = session.Agent(info)
		}
		return answer(in.request.Context(), &in, request.Params.Arguments), nil
	})
}

func (h hosted) handler() func(http.ResponseWriter, *clientRequest) {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return h.server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: upstream.MaxRequestBytes,
		DisableLocalhostProtection: true, // guard does it.
	})
	return func(w http.ResponseWriter, in *clientRequest) {
		// The answer is always JSON, so nothing is gained by refusing curl's default headers. guard keeps forms out.
		in.request.Header.Set(echo.HeaderAccept, "application/json, text/event-stream")
		in.request.Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		handler.ServeHTTP(w, in.request.WithContext(context.WithValue(in.request.Context(), clientRequestKey{}, in)))
	}
}

func (g *Gateway) standaloneHandler() func(http.ResponseWriter, *clientRequest) {
	h := g.newHosted("earshot", tool.Instructions+" With the receipt, "+feedback.CheckReceiptTool.Name+
		" tells you what became of the report, and "+feedback.AddEvidenceTool.Name+" adds what it asks for.")
	h.add(tool.Definition(true), func(ctx context.Context, in *clientRequest, arguments json.RawMessage) *sdk.CallToolResult {
		cfg, scope := g.deps.Config.Get(), feedback.Scope{Workspace: in.workspace}
		workspace := cfg.Workspace(in.workspace)
		if len(cfg.Workspaces) == 1 {
			workspace = &cfg.Workspaces[0]
		}
		scope.Domain = domainOf(workspace, "unknown")
		return g.feedback.WithRequest(ctx, scope, in.caller, g.feedback.Give(ctx, scope, in.caller, arguments))
	})
	h.add(feedback.CheckReceiptTool, func(ctx context.Context, _ *clientRequest, arguments json.RawMessage) *sdk.CallToolResult {
		return g.feedback.CheckReceipt(ctx, arguments)
	})
	h.add(feedback.AddEvidenceTool, func(ctx context.Context, _ *clientRequest, arguments json.RawMessage) *sdk.CallToolResult {
		return g.feedback.AddEvidence(ctx, arguments)
	})
	return h.handler()
}

func (g *Gateway) serveStandalone(c echo.Context) error {
	in, err := g.identify(c, nil)
	if err != nil {
		return err
	}
	httpx.ChargeBody(c, httpx.Reports, in.caller.Source)
	g.standalone(c.Response(), in)
	return nil
}

// domainOf names the API that a report is about when the agent does not: the host if the workspace claims it,
// else the workspace's first domain, else the host after all.
func domainOf(workspace *config.Workspace, host string) string {
	chosen := ""
	if workspace != nil {
		for _, name := range workspace.Domains {
			if name != "*" && config.Covers(name, host) {
				return host
			}
			if chosen == "" && !strings.Contains(name, "*") {
				chosen = name
			}
		}
	}
	return cmp.Or(chosen, host)
}
