package dashboard_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

func TestAProblemShowsItsSuspectCommits(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, problem := s.file("acme", "orders")
	assert.NotContains(t, v.get("/problems/"+problem).body, "Suspect release")

	const commitURL = "https://github.example/acme/api/commit/9fceb02d0ae598e95dc970b74767f19372d61af8"
	_, err := s.DB.Pool.Exec(t.Context(), "UPDATE problems SET suspect = $1 WHERE id = $2", domain.Suspect{
		Version: "v2.4.0", ReleasedAt: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC),
		Commits: []domain.Commit{
			{SHA: "9fceb02d0ae598e95dc970b74767f19372d61af8", Subject: "Round totals", Author: "pay-lead", URL: commitURL},
			{SHA: "abc", Subject: "<script>alert(1)</script>", Author: "<b>bot</b>"},
		},
	}, problem)
	require.NoError(t, err)

	_, rest, found := strings.Cut(v.get("/problems/"+problem).body, "<h2>Suspect release</h2>")
	require.True(t, found)
	var section reply
	section.body, _, _ = strings.Cut(rest, "</section>")
	assert.Equal(t, []string{"v2.4.0"}, section.all(`<strong>([^<]*)`))
	assert.Contains(t, section.body, "2026-03-04T12:00:00Z")
	assert.Equal(t, []string{"9fceb02", "abc"}, section.all(`<code>([^<]*)`))
	assert.Equal(t, []string{commitURL}, section.all(`href="([^"]*)"`), "a commit with no address is no link")
	assert.Equal(t, []string{"Round totals", "pay-lead", "<script>alert(1)</script>", "<b>bot</b>"}, section.all(`<bdi[^>]*> ?([^<]*)</bdi>`))
}
