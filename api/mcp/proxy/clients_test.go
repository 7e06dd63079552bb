package proxy_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`

func resulting(result string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":`+result+`}`)
	}
}

func TestGiveFeedbackIsNamedInTheInstructionsThatClientsShow(t *testing.T) {
	for _, length := range []int{10, 1900, 5000} {
		own := strings.Repeat("x", length)
		var answer struct{ Result sdk.InitializeResult }
		require.NoError(t, json.Unmarshal([]byte(newFront(t, resulting(`{"instructions":"`+own+`"}`)).post(initialize).text()), &answer))
		all := answer.Result.Instructions
		assert.Contains(t, all[:min(len(all), 2048)], "give_feedback", length)
		assert.Contains(t, all, own)
		assert.Equal(t, length > 2048, len(all) > 2048, "what fitted still fits")
	}
}

func TestACallThatIsNotOverIsNotRecordedAsASuccess(t *testing.T) {
	for result, want := range map[string][]string{
		`{"resultType":"input_required","requestState":"s"}`: nil,
		`{"resultType":"task","taskId":"t"}`:                 nil,
		`{"task":{"taskId":"t","status":"working"}}`:         nil,
		`{"resultType":"complete","content":[]}`:             {"pay ok 200"},
	} {
		f := newFront(t, resulting(result))
		assert.Contains(t, f.post(callTool).text(), result)
		assert.Equal(t, want, f.recorded(), result)
	}
}

func TestAWorkaroundReachesAClientThatShowsOnlyStructuredContent(t *testing.T) {
	f := newFront(t, resulting(`{"isError":true,"content":[],"structuredContent":{"code":7,"message":"Declined."}}`))
	f.workaround = "Use v2."
	assert.Regexp(t, `"structuredContent":\{"code":7,"message":"Declined\.\\n\\n[^"]*only if it fits[^"]*Use v2\."\}`, f.post(callTool).text())
}

func TestAServerOfTheOldTransportIsNamedAsSuch(t *testing.T) {
	old := sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return mcptest.MCP() }, nil)
	// The SDKs for Go, TypeScript and Python each refuse a POST in their own way.
	for _, status := range []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed} {
		f := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && status != http.StatusBadRequest {
				w.WriteHeader(status)
				return
			}
			old.ServeHTTP(w, r)
		}))
		refused := f.open(http.MethodPost, initialize, "Content-Type", "application/json")
		require.Equal(t, http.StatusBadGateway, refused.status)
		assert.Regexp(t, `"error":.*old HTTP\+SSE transport.*Streamable HTTP`, refused.text())
		assert.Contains(t, f.open(http.MethodGet, "").text(), "old HTTP+SSE transport")
	}
	assert.Equal(t, http.StatusNotFound, newFront(t, http.NotFoundHandler()).post(initialize).status)
}
