// Package mcptest holds a small shop to put behind the gateway, as a REST API and as an MCP server, and a client.
package mcptest

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// The two ways in which a client can speak.
const (
	Sessions  = "2025-11-25"
	Stateless = "2026-07-28"
)

// Description is the OpenAPI description of REST.
//
//go:embed shop.yaml
var Description []byte

// DescriptionFile writes Description to a file, and returns its path.
func DescriptionFile(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop.yaml")
	require.NoError(t, os.WriteFile(path, Description, 0o600))
	return path
}

// REST is the shop's API. An order whose id is an HTTP status answers with that status, the order "slow" never
// answers, and the order "odd" breaks the schema.
func REST() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := strings.TrimPrefix(r.URL.Path, "/orders/")
		w.Header().Set("Content-Type", "application/json")
		body := `{"id":"ord_1","total":1250}`
		if status, err := strconv.Atoi(id); err == nil {
			w.WriteHeader(status)
			body = `{"error":"ledger_unavailable"}`
		}
		switch id {
		case "slow":
			<-r.Context().Done()
		case "odd":
			body = `{"id":"ord_1","total":"12.50"}`
		}
		_, _ = io.WriteString(w, body)
	})
}

// MCP is the shop as an MCP server. Its tool "stock" works, "charge" returns a tool error and "hang" never answers.
func MCP() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "shop", Version: "1"}, &sdk.ServerOptions{Instructions: "Prices are in cents."})
	sdk.AddTool(server, &sdk.Tool{Name: "stock"}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "7 in stock"}}}, nil, nil
	})
	sdk.AddTool(server, &sdk.Tool{Name: "charge"}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
		return nil, nil, errors.New("the ledger is unavailable")
	})
	sdk.AddTool(server, &sdk.Tool{Name: "hang"}, func(ctx context.Context, _ *sdk.CallToolRequest, _ any) (*sdk.CallToolResult, any, error) {
		<-ctx.Done()
		return nil, nil, ctx.Err()
	})
	return server
}

// Streamable serves an MCP server over HTTP, for clients of one revision.
func Streamable(server *sdk.Server, revision string) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: revision == Stateless, PropagateRequestCancellation: true})
}

// Upstream is a server that remembers what it was asked.
type Upstream struct {
	*httptest.Server

	mu       sync.Mutex
	requests []*http.Request
}

// Serve runs a handler until the test ends.
func Serve(t testing.TB, handler http.Handler) *Upstream {
	t.Helper()
	u := &Upstream{}
	u.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.mu.Lock()
		u.requests = append(u.requests, r.Clone(context.Background()))
		u.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { u.CloseClientConnections(); u.Close() })
	return u
}

// Requests returns the requests so far, without their bodies.
func (u *Upstream) Requests() []*http.Request {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.requests)
}

// Client is the Go SDK's client, connected. It calls itself "test-client".
type Client struct {
	*sdk.ClientSession
	t testing.TB
}

// Connect opens a connection that is closed when the test ends.
func Connect(t testing.TB, transport sdk.Transport, revision string) Client {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test-client", Version: "1.2.3"}, nil)
	connection, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	require.NoError(t, err)
	require.Equal(t, revision, connection.InitializeResult().ProtocolVersion)
	t.Cleanup(func() { _ = connection.Close() })
	return Client{connection, t}
}

// Dial connects over HTTP. Headers are names and values in turn.
func Dial(t testing.TB, url, revision string, headers ...string) Client {
	t.Helper()
	client := &http.Client{Transport: withHeaders(headers)}
	return Connect(t, &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: client, DisableStandaloneSSE: true}, revision)
}

type withHeaders []string

func (h withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for i := 0; i < len(h); i += 2 {
		r.Header.Set(h[i], h[i+1])
	}
	return http.DefaultTransport.RoundTrip(r)
}

// Names lists the tools of every page.
func (c Client) Names() (names []string) {
	c.t.Helper()
	for listed, err := range c.Tools(c.t.Context(), nil) {
		require.NoError(c.t, err)
		names = append(names, listed.Name)
	}
	return names
}

// Result is a tool's answer.
type Result struct {
	IsError bool
	// Texts are its text blocks.
	Texts      []string
	Structured json.RawMessage
}

// Call calls a tool with arguments given as JSON.
func (c Client) Call(name, arguments string) Result {
	c.t.Helper()
	answer, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err)
	result := Result{IsError: answer.IsError}
	result.Structured, err = json.Marshal(answer.StructuredContent)
	require.NoError(c.t, err)
	for _, block := range answer.Content {
		if text, ok := block.(*sdk.TextContent); ok {
			result.Texts = append(result.Texts, text.Text)
		}
	}
	return result
}

// Complaint is the arguments of a give_feedback call that blames the API.
func Complaint(tool, category string) string {
	return `{"tool": "` + tool + `", "category": "` + category + `", "blame": "api",
		"expected": "The record that I asked for", "actual": "The ledger behind it is unavailable"}`
}

// File calls give_feedback, which must succeed, and returns the receipt's id.
func (c Client) File(arguments string) string {
	c.t.Helper()
	result := c.Call("give_feedback", arguments)
	require.False(c.t, result.IsError, result.Texts)
	var filed struct {
		ReceiptID string `json:"receipt_id"`
	}
	require.NoError(c.t, json.Unmarshal(result.Structured, &filed))
	require.NotEmpty(c.t, filed.ReceiptID)
	return filed.ReceiptID
}
