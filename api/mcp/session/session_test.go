package session_test

import (
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/api/mcp/session"
)

func TestAnIDCarriesItsClientAndTheUpstreamsID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agent := session.Agent(&sdk.Implementation{Name: rapid.StringN(0, 300, -1).Draw(t, "name"), Version: rapid.String().Draw(t, "version")})
		upstream := rapid.StringMatching(`[!-~]*`).Draw(t, "upstream")
		id := session.NewID(agent, upstream)
		require.Regexp(t, `^[!-~]+$`, id, "MCP allows only visible ASCII")
		parsed := session.Parse(id)
		require.Equal(t, session.Session{Nonce: parsed.Nonce, Agent: agent, Upstream: upstream}, parsed)
		require.NotEqual(t, parsed.Nonce, session.Parse(session.NewID(agent, upstream)).Nonce)
	})
}

func TestAnyOtherIDIdentifiesNobody(t *testing.T) {
	for _, id := range []string{"", "1", "es1.short...", "es1.ABCDEFGHIJKLMNOPQRSTUVWXYZ.!.!."} {
		require.Equal(t, session.Session{Agent: session.Agent(nil), Upstream: id}, session.Parse(id))
	}
}
