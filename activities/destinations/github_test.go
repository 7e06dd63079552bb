package destinations_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/internal/operator/command"
)

func TestUnacceptedTextLeavesARepositoryThatBecomesPublicAfterItsReportHasExpired(t *testing.T) {
	s := newSite(t, withIssues)
	id := s.send(token, crash("orders"))
	s.Exec("WITH expired AS (DELETE FROM reports) UPDATE problems SET expired_reports = 1, best_id = '', shown_id = ''")
	s.do(command.Resolve, id)
	require.Contains(t, s.github.Issue(repo, 1).Body, "orders_failed")

	s.github.Configure(repo, githubtest.Settings{Public: true})
	s.do(command.Reopen, id)
	assert.NotContains(t, s.github.Issue(repo, 1).Body, "orders_failed")
}
