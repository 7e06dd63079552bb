// Package rewrite puts give_feedback into the messages between an MCP client and a server, and notes how each tool
// call ends. It knows no transport. A message that needs no change is passed on byte for byte.
package rewrite

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/session"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"
	methodListTools  = "tools/list"
	methodCallTool   = "tools/call"
	methodListen     = "subscriptions/listen"
	methodCancelled  = "notifications/cancelled"

	// maxOpen bounds the requests that a server may leave unanswered. Later ones are refused.
	maxOpen = 10_000
)

// Host is the side of the gateway that stores things.
type Host interface {
	// Admit counts a tool call, or returns what to tell the agent instead of making it.
	Admit() (refusal string)
	// Record notes a finished call. For a failed one it returns the workaround that is published for it, if any.
	Record(ctx context.Context, agent domain.Agent, call domain.GatewayRecord) (workaround string)
	// Feedback answers a call of give_feedback.
	Feedback(ctx context.Context, agent domain.Agent, arguments json.RawMessage) *sdk.CallToolResult
	// TakeRequest returns a request for evidence that the caller has not been told of, or nil. It gives each only once.
	TakeRequest(ctx context.Context, agent domain.Agent) *tool.Request
	// Outputs is the same for every conversation with one server.
	Outputs() *Outputs
	// Renamed is told when an upstream tool has had to give way to the reserved one.
	Renamed()
}

// Conversation follows requests to their answers: those of one HTTP request, or all of a stdio session's.
type Conversation struct {
	host Host

	mu    sync.Mutex
	agent domain.Agent
	open  map[any]request
	reply upstream.Identity
}

type request struct {
	id     json.RawMessage
	method string
	tool   string
	agent  domain.Agent
	// stateless marks the 2026 revision, whose results name their type.
	stateless bool
	firstPage bool
	sentAt    time.Time
}

// New starts a conversation with a client that may have introduced itself earlier.
func New(host Host, agent domain.Agent) *Conversation {
	return &Conversation{host: host, agent: agent, open: map[any]request{}}
}

// Plan is what to do with something that the client sent.
type Plan struct {
	// Forward goes to the server, unless it is nil.
	Forward []byte
	// Own produce the answers that the gateway gives itself. They may wait on I/O.
	Own   []func(context.Context) []byte
	Batch bool
	// Initializes is set when the client opens a session.
	Initializes bool
	// Opens and Cancels identify the request that a lone message makes, or withdraws. They are comparable, or nil.
	Opens, Cancels any
	// Restored is the server's own name for a renamed tool that is being called.
	Restored string
}

// FromClient takes a message or a batch from the client. It does not block on the Host's I/O.
func (c *Conversation) FromClient(data []byte) (Plan, error) {
	messages, batch, err := parse(data)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Forward: data, Batch: batch}
	var forward []object
	for _, message := range messages {
		if c.route(message, &plan) {
			forward = append(forward, message)
		}
	}
	if batch {
		plan.Opens, plan.Cancels = nil, nil
	}
	if len(forward) < len(messages) || plan.Restored != "" {
		plan.Forward = nil
		if len(forward) > 0 {
			plan.Forward = Join(batch, tool.JSON(forward))
		}
	}
	return plan, nil
}

// route reports whether a message goes on to the server.
func (c *Conversation) route(message object, plan *Plan) bool {
	params := member[object](message, "params")
	req, key := c.read(message, params), message.key("id")
	own := func(answer func(context.Context) *sdk.CallToolResult) bool {
		if key != nil {
			plan.Own = append(plan.Own, func(ctx context.Context) []byte {
				result := answer(ctx)
				return req.answer(tool.AddRequest(result, c.host.TakeRequest(ctx, req.agent)))
			})
		}
		return false
	}
	switch req.method {
	case methodInitialize:
		plan.Initializes = true
	case methodCancelled:
		plan.Cancels = params.key("requestId")
		if cancelled, ok := c.take(plan.Cancels); ok {
			plan.Own = append(plan.Own, func(ctx context.Context) []byte {
				c.record(ctx, cancelled, domain.OutcomeHungUp, 0, upstream.Identity{})
				return nil
			})
		}
	case methodCallTool:
		if req.tool == tool.Name {
			return own(func(ctx context.Context) *sdk.CallToolResult {
				return c.host.Feedback(ctx, req.agent, params["arguments"])
			})
		}
		if refusal := c.host.Admit(); refusal != "" {
			return own(func(ctx context.Context) *sdk.CallToolResult {
				return tool.AddPossibleWorkaround(tool.Failure(refusal), c.record(ctx, req, domain.OutcomeGatewayError, 0, upstream.Identity{}))
			})
		}
		if original := tool.Original(req.tool); original != req.tool {
			params["name"], plan.Restored = tool.JSON(original), original
			message["params"] = tool.JSON(params)
		}
	}
	if key == nil || req.method == "" || req.method == methodListen {
		return true
	}
	if c.track(key, req) {
		plan.Opens = key
		return true
	}
	plan.Own = append(plan.Own, func(context.Context) []byte {
		return ErrorAnswer(req.id, jsonrpc.CodeInternalError, "too many requests are waiting for the server")
	})
	return false
}

func (c *Conversation) read(message, params object) request {
	meta := member[object](params, "_meta")
	req := request{
		id: message["id"], method: member[string](message, "method"), tool: member[string](params, "name"),
		stateless: meta.has(sdk.MetaKeyProtocolVersion), firstPage: member[string](params, "cursor") == "", sentAt: time.Now(),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if req.method == methodInitialize {
		c.agent = session.Agent(member[*sdk.Implementation](params, "clientInfo"))
	} else if info := member[*sdk.Implementation](meta, sdk.MetaKeyClientInfo); info != nil {
		c.agent = session.Agent(info)
	}
	req.agent = c.agent
	return req
}

// Agent is the client, as it last described itself.
func (c *Conversation) Agent() domain.Agent {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.agent
}

// Waiting reports whether the server owes an answer. A subscription is not owed one.
func (c *Conversation) Waiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.open) > 0
}

func (c *Conversation) track(key any, req request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open) >= maxOpen {
		return false
	}
	c.open[key] = req
	return true
}

func (c *Conversation) take(key any) (request, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	req, ok := c.open[key]
	delete(c.open, key)
	return req, ok
}

// record notes the end of a request, if it is a tool call, and returns its workaround. A status of 0 is none.
func (c *Conversation) record(
	ctx context.Context, req request, outcome domain.Outcome, status int, said upstream.Identity,
) string {
	if req.method != methodCallTool {
		return ""
	}
	call := domain.GatewayRecord{Tool: req.tool, Outcome: outcome, LatencyMS: time.Since(req.sentAt).Milliseconds()}
	if status != 0 {
		call.StatusCode = &status
	}
	c.identity().Or(said).AddTo(&call)
	return c.host.Record(ctx, req.agent, call)
}

func (req request) answer(result *sdk.CallToolResult) []byte {
	body := tool.JSON(result)
	if req.stateless {
		var typed object
		_ = json.Unmarshal(body, &typed) // It was encoded just now.
		typed["resultType"] = tool.JSON("complete")
		body = tool.JSON(typed)
	}
	return tool.JSON(object{"jsonrpc": tool.JSON("2.0"), "id": req.id, "result": body})
}
