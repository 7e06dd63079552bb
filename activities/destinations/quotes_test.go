package destinations_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

const withIssues = "github: {repo: " + repo + "}"

// answer has an operator ask about a problem, and the next agent to report it send the evidence.
func (s *site) answer(problemID, content string) (reportID string) {
	s.t.Helper()
	s.Exec(`UPDATE problems SET evidence_request = jsonb_build_object('message', 'More.', 'expires_at', now() + '1 hour')
		WHERE id = $1`, problemID)
	reportID, joined := s.File(crash("orders"))
	require.Equal(s.t, problemID, joined)
	_, err := s.Intake.Attach(s.t.Context(), reportID, []domain.Evidence{{Type: domain.EvidenceLog, Content: content}})
	require.NoError(s.t, err)
	require.NoError(s.t, s.Pipeline.Triage(s.t.Context(), reportID))
	return reportID
}

// thread returns the replies to the first alert, and comments the comments on the first issue.
func (s *site) thread() (text string) {
	for _, reply := range s.slack.Thread(s.slack.Messages("C0ACME")[0]) {
		text += reply.Shown() + "\n"
	}
	return text
}

func (s *site) comments() (text string) {
	for _, comment := range s.github.Issue(repo, 1).Comments {
		text += comment.Body + "\n"
	}
	return text
}

func TestAnAnswerIsQuotedUntilItsReportIsErased(t *testing.T) {
	s := newSite(t, withIssues)
	id := s.send(token, crash("orders"))
	first := s.answer(id, "ledger row 12 is locked")
	s.answer(id, "the second agent's log "+strings.Repeat("and more ", 6000))
	s.flush()
	for _, shown := range []string{s.thread(), s.comments()} {
		assert.Equal(t, 1, strings.Count(shown, "ledger row 12 is locked"))
		assert.Equal(t, 1, strings.Count(shown, "the second agent's log"))
		assert.Less(t, len(shown), 10_000)
	}

	s.do(command.EraseReport, first)
	for _, shown := range []string{s.thread(), s.comments(), s.stored()} {
		assert.NotContains(t, shown, "ledger row 12")
	}
	assert.Contains(t, s.thread(), "the second agent's log")
	assert.Contains(t, s.comments(), "the second agent's log")
	assert.Empty(t, append(s.slack.Violations(), s.github.Violations()...))
}

func TestAQuoteIsErasedFromAProblemThatItsReportHasLeft(t *testing.T) {
	s := newSite(t, withIssues)
	report := s.answer(s.send(token, crash("orders")), "ledger row 12 is locked")
	s.flush()
	s.do(command.SplitReport, report)
	require.Contains(t, s.thread(), "ledger row 12")
	s.do(command.EraseReport, report)
	assert.NotContains(t, s.thread()+s.comments(), "ledger row 12")
}

func TestAQuoteWhoseAnswerWasLostIsStillErased(t *testing.T) {
	s := newSite(t, withIssues)
	id := s.send(token, crash("orders"))
	report := s.answer(id, "ledger row 12 is locked")
	s.github.Inject(githubtest.Fault{Op: githubtest.OpComment, Times: 1, Drop: true})
	for i := 0; i < 5 && s.comments() == ""; i++ {
		s.step(id)
	}
	require.Contains(t, s.comments(), "ledger row 12")
	s.do(command.EraseReport, report)
	assert.NotContains(t, s.comments(), "ledger row 12")
}

func TestARepositoryThatBecomesPublicLosesItsQuotesAndGetsNoMore(t *testing.T) {
	s := newSite(t, withIssues)
	id := s.send(token, crash("orders"))
	s.answer(id, "ledger row 12 is locked")
	s.do(command.AcceptProblem, id)
	require.Contains(t, s.comments(), "ledger row 12")

	s.github.Configure(repo, githubtest.Settings{Public: true})
	s.answer(id, "ledger row 13 is locked")
	s.flush()
	assert.NotContains(t, fmt.Sprint(s.github.Issue(repo, 1)), "ledger row")
	assert.Contains(t, s.comments(), "Evidence attached")
	assert.Contains(t, s.thread(), "ledger row 13")
}
