package rewrite

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

var definition = tool.JSON(tool.Definition(false))

// Relayed is what became of something that the server sent.
type Relayed struct {
	// Data goes to the client.
	Data []byte
	// Asks is set when the server put a question to the client, which a person may have to answer.
	Asks bool
}

// FromServer takes a message or a batch from the server. The status is that of the HTTP reply, or 0 over stdio.
func (c *Conversation) FromServer(ctx context.Context, data []byte, status int) Relayed {
	relayed := Relayed{Data: data}
	if !c.Waiting() {
		return relayed
	}
	messages, batch, err := parse(data)
	if err != nil {
		return relayed
	}
	changed := false
	for _, message := range messages {
		if message.has("method") {
			// The server numbers its own requests, so their ids say nothing about the client's.
			relayed.Asks = relayed.Asks || message.has("id")
		} else if req, ok := c.take(message.key("id")); ok && c.amend(ctx, req, message, status) {
			changed = true
		}
	}
	if changed {
		relayed.Data = Join(batch, tool.JSON(messages))
	}
	return relayed
}

// amend reports whether it changed the answer.
func (c *Conversation) amend(ctx context.Context, req request, answer object, status int) bool {
	if answer.has("error") {
		return c.amendError(ctx, req, answer, status)
	}
	result := member[object](answer, "result")
	changed := false
	switch {
	case result == nil:
		c.record(ctx, req, domain.OutcomeWrongShape, status, upstream.Identity{})
	case req.method == methodInitialize || req.method == methodDiscover:
		changed = true
		result["instructions"] = tool.JSON(tool.AddInstructions(member[string](result, "instructions")))
	case req.method == methodListTools:
		changed = c.amendTools(req, result)
	case req.method == methodCallTool:
		changed = c.amendCall(ctx, req, result, status)
	}
	if changed {
		answer["result"] = tool.JSON(result)
	}
	return changed
}

// amendTools adds give_feedback to the first page, which is the only one that some clients read.
func (c *Conversation) amendTools(req request, result object) bool {
	tools, changed := member[[]object](result, "tools"), false
	listed := make([]json.RawMessage, 0, len(tools)+1)
	if tools == nil && result.has("tools") {
		return false
	}
	for _, entry := range tools {
		if name := member[string](entry, "name"); tool.Rename(name) != name {
			entry["name"], changed = tool.JSON(tool.Rename(name)), true
			c.host.Renamed()
		}
		c.host.Outputs().note(entry)
		listed = append(listed, tool.JSON(entry))
	}
	if req.firstPage {
		listed, changed = append(listed, definition), true
	}
	result["tools"] = tool.JSON(listed)
	return changed
}

func (c *Conversation) amendCall(ctx context.Context, req request, result object, status int) bool {
	if isUnfinished(result) {
		return false
	}
	if !member[bool](result, "isError") {
		c.record(ctx, req, domain.OutcomeOK, status, upstream.Identity{})
		return c.addRequest(ctx, req, result)
	}
	// The 200 that carried an error says nothing about it.
	workaround := c.record(ctx, req, domain.OutcomeToolError, 0, identityOf(result))
	// A model sees no HTTP header.
	id := strings.TrimSpace(c.identity().Note())
	if id != "" {
		addText(result, id)
	}
	if workaround != "" {
		note := tool.PossibleWorkaroundNote + workaround
		addText(result, note)
		if result.has("structuredContent") {
			result["structuredContent"] = tool.WithMessage(result["structuredContent"], note)
		}
	}
	return c.addRequest(ctx, req, result) || workaround != "" || id != ""
}

// isUnfinished is true of a result that asks for input or hands over a task. Recorded as a success, it would
// overrule the agent's report of the failure that follows.
func isUnfinished(result object) bool {
	kind := member[string](result, "resultType")
	return kind != "" && kind != "complete" || result.has("task") && !result.has("content")
}

// amendError puts the request id and a workaround in the error's message, since an error has no blocks.
func (c *Conversation) amendError(ctx context.Context, req request, answer object, status int) bool {
	if status < 400 {
		status = 0
	}
	fault := member[object](answer, "error")
	workaround := c.record(ctx, req, domain.OutcomeRPCError, status, upstream.Identify(nil, fault["data"]))
	notes := c.identity().Note()
	if workaround != "" {
		notes += "\n\n" + tool.PossibleWorkaroundNote + workaround
	}
	if notes == "" || fault == nil || req.method != methodCallTool {
		return false
	}
	fault["message"] = tool.JSON(member[string](fault, "message") + notes)
	answer["error"] = tool.JSON(fault)
	return true
}

// Abandoned is the gateway's stand-in for the answers that the server will not give.
type Abandoned struct {
	Answers [][]byte
	// ToolCall is set when one of them answers a tool call, and Workaround when one carries a workaround.
	ToolCall, Workaround bool
}

// Abandon ends every open request. A tool call gets a tool error, which the agent can read, and any other request
// a JSON-RPC error. A status of 0 is none.
func (c *Conversation) Abandon(ctx context.Context, outcome domain.Outcome, status int, reason string) Abandoned {
	c.mu.Lock()
	open := c.open
	c.open = map[any]request{}
	c.mu.Unlock()
	var abandoned Abandoned
	for _, req := range open {
		answer := ErrorAnswer(req.id, jsonrpc.CodeInternalError, reason)
		if req.method == methodCallTool {
			workaround := c.record(ctx, req, outcome, status, upstream.Identity{})
			failure := tool.Failure("The call failed: " + reason + "." + c.identity().Note())
			answer = req.answer(tool.AddPossibleWorkaround(failure, workaround))
			abandoned.ToolCall = true
			abandoned.Workaround = abandoned.Workaround || workaround != ""
		}
		abandoned.Answers = append(abandoned.Answers, answer)
	}
	return abandoned
}
