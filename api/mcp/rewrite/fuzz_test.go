package rewrite_test

import (
	"bytes"
	"context"
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
)

var outputs = rewrite.NewOutputs()

// host admits every call, and has a workaround and a request for evidence for each.
type host struct{}

func (host) Admit() string                                                     { return "" }
func (host) Record(context.Context, domain.Agent, domain.GatewayRecord) string { return "Use v2." }
func (host) Renamed()                                                          {}
func (host) Outputs() *rewrite.Outputs                                         { return outputs }
func (host) TakeRequest(context.Context, domain.Agent) *tool.Request           { return &tool.Request{} }
func (host) Feedback(context.Context, domain.Agent, json.RawMessage) *sdk.CallToolResult {
	return &sdk.CallToolResult{}
}

func FuzzConversation(f *testing.F) {
	f.Add([]byte(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"a"}}}`), []byte(`{"id":1,"result":{"instructions":"x"}}`))
	f.Add([]byte(`[{"id":"a","method":"tools/list"},null]`), []byte(`[{"id":"a","result":{"tools":[{"name":"give_feedback"},null]}}]`))
	f.Add([]byte(`{"id":2,"method":"tools/call","params":{"name":"x"}}`), []byte(`{"id":2.0,"result":{"isError":true,"content":[]}}`))
	f.Add([]byte(`[{"id":3,"method":"tools/call"},{"id":4,"method":"tools/call","params":{"name":"give_feedback"}}]`), []byte(`{"id":3,"error":{}}`))
	f.Fuzz(func(t *testing.T, fromClient, fromServer []byte) {
		c := rewrite.New(host{}, domain.Agent{})
		plan, err := c.FromClient(fromClient)
		if err != nil {
			return
		}
		// What is passed on as it came is the server's to judge.
		var written [][]byte
		if !bytes.Equal(plan.Forward, fromClient) {
			written = append(written, plan.Forward)
		}
		for _, own := range plan.Own {
			written = append(written, own(t.Context()))
		}
		if relayed := c.FromServer(t.Context(), fromServer, 0); !bytes.Equal(relayed.Data, fromServer) {
			written = append(written, relayed.Data)
		}
		for _, message := range append(written, c.Abandon(t.Context(), domain.OutcomeHungUp, 0, "gone").Answers...) {
			assert.True(t, message == nil || json.Valid(message), "%s", message)
		}
		assert.False(t, c.Waiting())
	})
}
