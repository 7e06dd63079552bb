package rewrite_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
)

// asking has one request for evidence to give.
type asking struct {
	host
	outputs *rewrite.Outputs
	request *tool.Request
}

func (a *asking) Outputs() *rewrite.Outputs { return a.outputs }

func (a *asking) TakeRequest(context.Context, domain.Agent) *tool.Request {
	request := a.request
	a.request = nil
	return request
}

func TestARequestNeverBreaksAToolsOutputSchemaNorGoesUnseen(t *testing.T) {
	t.Parallel()
	const open, closed = `{"type": "object", "properties": {"message": {}}}`, `{"type": "object", "additionalProperties": false}`
	for name, c := range map[string]struct {
		client, schema   string
		inText, inObject bool
	}{
		"no schema":                    {"any", `null`, true, true},
		"an open schema":               {"claude-code", open, true, true},
		"a closed schema":              {"any", closed, true, false},
		"a schema kept elsewhere":      {"any", `{"$ref": "#/$defs/Stock"}`, true, false},
		"a tool that was never listed": {"any", "", true, false},
		"text that would be hidden":    {"claude-code", closed, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := &asking{outputs: rewrite.NewOutputs(), request: &tool.Request{FeedbackID: "the-report"}}
			exchange := func(request, result string) []byte {
				conversation := rewrite.New(h, domain.Agent{Product: c.client})
				_, err := conversation.FromClient([]byte(request))
				require.NoError(t, err)
				return conversation.FromServer(t.Context(), []byte(`{"id": 1, "result": `+result+`}`), 200).Data
			}
			if c.schema != "" {
				exchange(`{"id": 1, "method": "tools/list"}`, `{"tools": [{"name": "stock", "outputSchema": `+c.schema+`}]}`)
			}
			var answer struct {
				Result struct {
					Content           []struct{ Text string }
					StructuredContent map[string]json.RawMessage
				}
			}
			require.NoError(t, json.Unmarshal(exchange(`{"id": 1, "method": "tools/call", "params": {"name": "stock"}}`,
				`{"content": [{"type": "text", "text": "7"}], "structuredContent": {"message": "7"}}`), &answer))
			assert.Equal(t, c.inText, len(answer.Result.Content) == 2)
			assert.Equal(t, c.inText, h.request == nil, "a request that is not shown still waits")
			assert.Equal(t, c.inObject, answer.Result.StructuredContent[tool.RequestMember] != nil)
			assert.Equal(t, `"7"`, string(answer.Result.StructuredContent["message"]), "the server's own data is untouched")
		})
	}
}
