package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
)

func TestTheGatewayKeepsTheUpstreamsIDsAndTellsTheAgent(t *testing.T) {
	s := newSite(t, "", "")
	for _, upstream := range []*mcptest.Upstream{s.rest, s.servers[mcptest.Sessions], s.servers[mcptest.Stateless]} {
		upstream.Config.Handler = identified(upstream.Config.Handler)
	}
	for name, c := range map[string]struct {
		client                mcptest.Client
		tool, arguments, code string
	}{
		"an API's failure":  {s.api(mcptest.Sessions), "getOrder", `{"id": "500"}`, "ledger_unavailable"},
		"a wrong shape":     {s.api(mcptest.Sessions), "getOrder", `{"id": "odd"}`, ""},
		"a proxied failure": {s.tools(mcptest.Sessions), "charge", `{}`, ""},
		"a stateless one":   {s.tools(mcptest.Stateless), "charge", `{}`, ""},
	} {
		texts := c.client.Call(c.tool, c.arguments).Texts
		record := s.report(c.client.File(mcptest.Complaint(c.tool, "other"))).Gateway
		require.NotNil(t, record, name)
		assert.Equal(t, []string{upstreamRequestID, upstreamTraceID, c.code}, []string{record.RequestID, record.TraceID, record.ErrorCode}, name)
		assert.Contains(t, texts[len(texts)-1], "Request id: "+upstreamRequestID, name)
	}
	assert.Len(t, s.api(mcptest.Sessions).Call("getOrder", `{"id": "ord_1"}`).Texts, 1, "a success is left as it is")
}

func TestTheProxyKeepsAnErrorsCode(t *testing.T) {
	s := newSite(t, "", "")
	server := mcptest.MCP()
	sdk.AddTool(server, &sdk.Tool{Name: "refund"}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
		return nil, nil, errors.New(`{"error": {"code": "ledger_locked", "message": "private"}}`)
	})
	server.AddTool(&sdk.Tool{Name: "void", InputSchema: json.RawMessage(`{"type": "object"}`)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return nil, &jsonrpc.Error{Code: -32000, Message: "private", Data: json.RawMessage(`{"code": "too_late"}`)}
		})
	s.servers[mcptest.Sessions].Config.Handler = identified(mcptest.Streamable(server, mcptest.Sessions))
	client := s.tools(mcptest.Sessions)
	client.Call("refund", `{}`)
	_, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "void"})
	assert.ErrorContains(t, err, "Request id: "+upstreamRequestID)
	assert.Equal(t, 2, s.count("calls WHERE (tool, error_code) IN (('refund', 'ledger_locked'), ('void', 'too_late'))"))
	assert.False(t, s.stored("private"))
}

const (
	upstreamRequestID = "req_8Hq2Lm"
	upstreamTraceID   = "5b8efff798038103d269b633813fc60c"
)

// identified gives every reply of an upstream the same ids.
func identified(upstream http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Request-Id", upstreamRequestID)
		w.Header().Set("Traceresponse", "00-"+upstreamTraceID+"-eee19b7ec3c1b174-01")
		upstream.ServeHTTP(w, r)
	})
}
