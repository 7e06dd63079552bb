package proxy_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/proxy"
	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

const (
	listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	callTool  = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay"}}`
	oneTool   = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"pay","inputSchema":{"type":"object"}}]}}`
	succeeded = `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`

	deploymentsKey = "k3y-0f-the-team"
)

var outputs = rewrite.NewOutputs()

// front is a proxy, and the host that it reports to.
type front struct {
	t          *testing.T
	url        string
	behind     *mcptest.Upstream
	workaround string
	stop       context.CancelFunc

	mu                sync.Mutex
	outcomes          []string
	admitted, renamed int
}

func newFront(t *testing.T, behind http.Handler) *front {
	t.Helper()
	return newFrontWithin(t, time.Minute, behind)
}

func newFrontWithin(t *testing.T, timeout time.Duration, behind http.Handler) *front {
	t.Helper()
	f := &front{t: t, behind: mcptest.Serve(t, behind)}
	address, err := url.Parse(f.behind.URL + "/mcp?key=" + deploymentsKey)
	require.NoError(t, err)
	stopping, stop := context.WithCancel(t.Context())
	p := proxy.New(stopping, upstream.Target{URL: address, Client: upstream.NewClient(), Timeout: timeout})
	f.url, f.stop = mcptest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.Serve(w, r, f) })).URL, stop
	return f
}

func (f *front) Admit() string { f.mu.Lock(); defer f.mu.Unlock(); f.admitted++; return "" }

func (*front) TakeRequest(context.Context, domain.Agent) *tool.Request { return nil }

func (*front) Outputs() *rewrite.Outputs { return outputs }

func (f *front) Renamed() { f.mu.Lock(); defer f.mu.Unlock(); f.renamed++ }

func (f *front) Record(_ context.Context, _ domain.Agent, call domain.GatewayRecord) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outcomes = append(f.outcomes, fmt.Sprint(call.Tool, " ", call.Outcome, " ", call.Status()))
	return f.workaround
}

func (*front) Feedback(context.Context, domain.Agent, json.RawMessage) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "filed"}}}
}

func (f *front) recorded() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.outcomes)
}

// open returns a reply whose body is unread. Headers are names and values in turn.
func (f *front) open(method, body string, headers ...string) reply {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url, strings.NewReader(body))
	require.NoError(f.t, err)
	// Naming the encoding keeps the test's own client from hiding what the proxy sent.
	request.Header.Set("Accept-Encoding", "gzip, br")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = response.Body.Close() })
	return reply{f.t, response.StatusCode, response.Header, bufio.NewReader(response.Body)}
}

func (f *front) post(body string) reply { return f.open(http.MethodPost, body) }

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   *bufio.Reader
}

func (r reply) text() string {
	all, err := io.ReadAll(r.body)
	require.NoError(r.t, err)
	return string(all)
}

// event reads one event and no further.
func (r reply) event() (text string) {
	for !strings.HasSuffix(text, "\n\n") {
		line, err := r.body.ReadString('\n')
		require.NoError(r.t, err)
		text += line
	}
	return text
}

func toolNames(t *testing.T, answer string) (names []string) {
	t.Helper()
	var message struct{ Result sdk.ListToolsResult }
	require.NoError(t, json.Unmarshal([]byte(answer), &message))
	for _, listed := range message.Result.Tools {
		names = append(names, listed.Name)
	}
	return names
}

func answering(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// streaming flushes each piece by itself, and keeps the stream open.
func streaming(pieces ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		for _, piece := range pieces {
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}
}

func serverWith(options *sdk.ServerOptions, names ...string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "behind"}, options)
	for _, name := range names {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "I am " + name}}}, nil, nil
		})
	}
	return server
}
