package rewrite

import (
	"context"
	"encoding/json"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/tool"
)

const maxOutputs = 10_000

// Outputs remembers which of a server's tools may have a member added to their structured content. A client that
// checks a result against its tool's output schema would refuse the whole result otherwise.
type Outputs struct{ extensible *lru.Cache[string, bool] }

// NewOutputs returns an Outputs that knows no tool yet.
func NewOutputs() *Outputs {
	extensible, _ := lru.New[string, bool](maxOutputs) // It refuses only a size under 1.
	return &Outputs{extensible}
}

// note reads an entry of a list of tools.
func (o *Outputs) note(entry object) {
	o.extensible.Add(member[string](entry, "name"), allowsAnyMember(member[object](entry, "outputSchema")))
}

// allowsAnyMember is true only of a schema whose keywords are all known to leave other members alone.
func allowsAnyMember(schema object) bool {
	for keyword, value := range schema {
		switch keyword {
		case "$schema", "$id", "$defs", "definitions", "title", "description", "type", "required":
		case "properties":
			if member[object](schema, keyword).has(tool.RequestMember) {
				return false
			}
		default:
			if !strings.HasPrefix(keyword, "x-") && (keyword != "additionalProperties" || string(value) != "true") {
				return false
			}
		}
	}
	return true
}

// showsOnlyStructured is true of a client that hides a result's text from its model if there is structured content.
func showsOnlyStructured(req request) bool { return req.agent.Product == "claude-code" }

// addRequest gives a server's result the caller's open request for evidence, and reports whether there was one.
// If the caller's model could not see it in this result, it is left for a later one.
func (c *Conversation) addRequest(ctx context.Context, req request, result object) bool {
	structured := result.has("structuredContent")
	extensible, _ := c.host.Outputs().extensible.Peek(req.tool)
	if structured && !extensible && showsOnlyStructured(req) {
		return false
	}
	request := c.host.TakeRequest(ctx, req.agent)
	if request == nil {
		return false
	}
	addText(result, request.Note())
	if structured && extensible {
		result["structuredContent"] = request.AddTo(result["structuredContent"])
	}
	return true
}

func addText(result object, text string) {
	blocks := member[[]json.RawMessage](result, "content")
	result["content"] = tool.JSON(append(blocks, tool.JSON(&sdk.TextContent{Text: text})))
}
