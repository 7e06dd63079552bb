package mcp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/api/mcp/mcptest"
)

func TestASourcesCallsAreAllServedAndCountedButNotAllStored(t *testing.T) {
	s := newSite(t, "", "limits: {calls_per_hour: 5, observations_per_hour: 3}")
	api, tools := s.api(mcptest.Sessions), s.tools(mcptest.Sessions)
	for range 20 {
		assert.True(t, api.Call("getOrder", `{"wrong": 1}`).IsError)
	}
	s.await(1, "(SELECT FROM call_hours HAVING sum(calls) = 20) AS total")
	assert.Equal(t, 5, s.count("calls"))

	assert.True(t, api.Call("getOrder", `{"id": "500"}`).IsError)
	assert.NotNil(t, s.report(api.File(mcptest.Complaint("getOrder", "error_response"))).Gateway)
	assert.Equal(t, 1, s.count("calls WHERE status_code = 500"), "mistakes leave room for a failure of the API")

	for i := range 20 {
		call := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "made_up_%d"}}`, i)
		s.post("/mcp/tools-"+mcptest.Stateless, call)
	}
	assert.NotEmpty(t, tools.Names())
	assert.Equal(t, 10, s.count("calls"))
	assert.Equal(t, 4, s.count("call_hours WHERE tool LIKE 'made_up%'"))
	s.await(3, "observations")
}
