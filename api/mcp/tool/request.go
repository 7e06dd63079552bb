package tool

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/internal/domain"
)

// RequestMember is the member of structured content that holds a request for evidence.
const RequestMember = "evidence_request"

// Request is an open request for evidence, as the agent that filed the report is told of it.
type Request struct {
	FeedbackID string `json:"feedback_id"`
	domain.EvidenceRequest
}

// Note words the request, and says how to answer it.
func (r *Request) Note() string {
	types := ""
	if len(r.Types) > 0 {
		types = " Types wanted: " + strings.Join(domain.Names(r.Types), ", ") + "."
	}
	return fmt.Sprintf("The team that runs this API asks for evidence about a problem that you reported: %s\n"+
		"To answer, call %s with feedback_id %q and evidence, a list of {type, content}. Its other arguments are then "+
		"ignored.%s Leave out secrets and customers' data.", r.Message, Name, r.FeedbackID, types)
}

// AddTo returns structured content with the request as one more member. What is no object, or has that member
// already, comes back as it is.
func (r *Request) AddTo(structured json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(structured, &members) != nil || members == nil || members[RequestMember] != nil {
		return structured
	}
	members[RequestMember] = JSON(struct {
		*Request
		Note string `json:"note"`
	}{r, r.Note()})
	return JSON(members)
}

// AddRequest gives one of the gateway's own results a request for evidence, if there is one.
func AddRequest(result *sdk.CallToolResult, request *Request) *sdk.CallToolResult {
	if request == nil {
		return result
	}
	if result.StructuredContent != nil {
		result.StructuredContent = request.AddTo(JSON(result.StructuredContent))
	}
	result.Content = append(result.Content, &sdk.TextContent{Text: request.Note()})
	return result
}
