// Package session makes the session ids of the MCP revisions before 2026.
//
// An id carries all that a session knows, so any process can serve it and none keeps state for it. It needs no
// signature: its parts are what the client said about itself, a random number, and the upstream's own id.
package session

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// Header carries a session's id.
const Header = "Mcp-Session-Id"

const (
	prefix     = "es1"
	nonceChars = 26
)

// Session is a parsed id.
type Session struct {
	// Nonce tells the session from every other. It is empty when the id is not Earshot's.
	Nonce string
	Agent domain.Agent
	// Upstream is the id that the server behind a proxy gave the session, if any.
	Upstream string
}

// Agent describes a client by what it says of itself, which may be nothing. MCP names no vendor.
func Agent(info *sdk.Implementation) domain.Agent {
	if info == nil {
		info = &sdk.Implementation{}
	}
	return domain.Agent{
		Vendor:  "mcp",
		Product: cmp.Or(wholeWords(info.Name, protocol.MaxAgentName), "unknown"),
		Version: wholeWords(info.Version, protocol.MaxAgentVersion),
	}
}

// wholeWords cuts between words. The text is redacted only later, and half of a secret would not be recognised.
func wholeWords(text string, runes int) string {
	text = strings.TrimSpace(protocol.Storable(text))
	if short := domain.Shorten(text, runes); short != text {
		return strings.TrimSpace(short[:max(0, strings.LastIndexFunc(short, unicode.IsSpace))])
	}
	return text
}

// NewID returns the id of a new session.
func NewID(agent domain.Agent, upstream string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return strings.Join([]string{prefix, rand.Text(), encode([]byte(agent.Product)), encode([]byte(agent.Version)), upstream}, ".")
}

// Parse reads an id. One that is not Earshot's is taken to be the upstream's own.
func Parse(id string) Session {
	foreign := Session{Agent: Agent(nil), Upstream: id}
	parts := strings.SplitN(id, ".", 5)
	if len(parts) != 5 || parts[0] != prefix || len(parts[1]) != nonceChars {
		return foreign
	}
	name, nameErr := base64.RawURLEncoding.DecodeString(parts[2])
	version, versionErr := base64.RawURLEncoding.DecodeString(parts[3])
	if nameErr != nil || versionErr != nil {
		return foreign
	}
	agent := Agent(&sdk.Implementation{Name: string(name), Version: string(version)})
	return Session{Nonce: parts[1], Agent: agent, Upstream: parts[4]}
}
