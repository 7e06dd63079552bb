package dashboard_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

func TestAProblemLinksItsRequestsToTheTeamsLogs(t *testing.T) {
	s := newSiteWith(t, `workspaces: [{name: acme, traces: {link: "https://logs.example/?q={request_id}"}}]`)
	_, problem := s.file("acme", "orders", func(sub *domain.Submission) { sub.Summary = "X-Request-Id: req_8Hq2" })

	_, rest, found := strings.Cut(s.signIn(adminToken).get("/problems/"+problem).body, "<h2>Requests</h2>")
	require.True(t, found)
	var section reply
	section.body, _, _ = strings.Cut(rest, "</section>")
	assert.Equal(t, []string{"req_8Hq2"}, section.all(`<code>([^<]*)`))
	assert.Equal(t, []string{"https://logs.example/?q=req_8Hq2"}, section.all(`href="([^"]*)"`))
}
