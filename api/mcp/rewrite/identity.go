package rewrite

import (
	"encoding/json"

	"earshot/api/mcp/upstream"
)

// Identify says what the server calls the HTTP reply that carries its next answers.
func (c *Conversation) Identify(reply upstream.Identity) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reply = reply
}

func (c *Conversation) identity() upstream.Identity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reply
}

// identityOf reads a tool error's structured content, or else its first text, which may be the API's own JSON.
func identityOf(result object) upstream.Identity {
	said := upstream.Identify(nil, result["structuredContent"])
	if blocks := member[[]object](result, "content"); len(blocks) > 0 {
		said = said.Or(upstream.Identify(nil, json.RawMessage(member[string](blocks[0], "text"))))
	}
	return said
}
