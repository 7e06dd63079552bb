package publish_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/activities/delivery/deliverytest"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
)

func outage(resource string, n int) intake.Request { return recorded(crash(resource, n), 500) }

func (s *site) run(cmd command.Command) command.Result {
	s.t.Helper()
	result := s.Run(cmd)
	s.flush()
	return result
}

// cards returns what the first message of each thread in a channel now shows.
func (s *site) cards(channel string) (shown []string) {
	for _, m := range s.slack.Messages(channel) {
		if m.ThreadTS == "" {
			shown = append(shown, m.Shown())
		}
	}
	return shown
}

func TestAMergeClosesTheIssueAsADuplicateAndItsUndoReopensIt(t *testing.T) {
	s := newSite(t, "")
	survivor, merged := s.file(token, outage("orders", 1)), s.file(token, outage("refunds", 2))
	cards, issues := s.cards("C0ALERTS"), s.issues()
	require.Len(t, cards, 2)

	s.run(command.Command{Action: command.Merge, ID: merged, Into: survivor})
	require.Contains(t, s.cards("C0ALERTS")[0], "2 reports")
	require.Contains(t, s.cards("C0ALERTS")[1], "Merged")
	require.Equal(t, []any{true, issues[0].Number}, []any{s.issues()[1].Closed, s.issues()[1].DuplicateOf})

	s.do(command.UndoProblem, merged)
	require.Equal(t, cards, s.cards("C0ALERTS"))
	require.Len(t, s.alerts(), 2, "nobody is alerted again")
	require.Len(t, s.issues(), 2)
	for i, issue := range s.issues() {
		require.False(t, issue.Closed)
		require.Equal(t, issues[i].Body, issue.Body)
	}
}

func TestUndoingADecisionPutsTheMessageAndTheIssueBack(t *testing.T) {
	s := newSite(t, "")
	id := s.file(token, outage("orders", 1))
	cards, body := s.cards("C0ALERTS"), s.issues()[0].Body
	for _, action := range []command.Action{command.Resolve, command.Ignore, command.RejectProblem} {
		s.do(action, id)
		require.True(t, s.issues()[0].Closed, action)
		require.NotEqual(t, cards, s.cards("C0ALERTS"), action)

		s.do(command.UndoProblem, id)
		require.False(t, s.issues()[0].Closed, action)
		require.Equal(t, body, s.issues()[0].Body, action)
		require.Equal(t, cards, s.cards("C0ALERTS"), action)
	}
	require.Len(t, s.alerts(), 1)
}

func TestUndoingASplitClosesTheIssueThatItOpened(t *testing.T) {
	s := newSite(t, "")
	s.file(token, outage("orders", 1))
	report, _ := s.send(token, outage("orders", 1))
	s.do(command.SplitReport, report)
	require.Len(t, s.issues(), 2)

	s.do(command.UndoReport, report)
	require.Equal(t, []any{true, s.issues()[0].Number}, []any{s.issues()[1].Closed, s.issues()[1].DuplicateOf})
	require.Contains(t, s.cards("C0ALERTS")[0], "2 reports")
}

func TestAHandOverMovesTheAlertAndLeavesNoTextBehind(t *testing.T) {
	s := newSite(t, "")
	id := s.file(token, outage("orders", 1))
	s.run(command.Command{Action: command.Reassign, ID: id, Workspace: domain.PlatformWorkspace})
	require.Contains(t, s.cards("C0ALERTS")[0], "Handed over")
	require.NotContains(t, s.cards("C0ALERTS")[0]+s.issues()[0].Title+s.issues()[0].Body, word(1))
	require.True(t, s.issues()[0].Closed)
	require.Contains(t, s.cards("C0PLATFORM")[0], word(1))

	s.do(command.UndoProblem, id)
	require.NotContains(t, s.cards("C0PLATFORM")[0], word(1))
	require.Contains(t, s.cards("C0ALERTS")[1], word(1))
	require.Contains(t, s.issues()[1].Title, word(1))
}

func TestARegressionReopensTheIssueAndAlertsInTheThread(t *testing.T) {
	s := newSite(t, "")
	id := s.file(token, outage("orders", 1))
	s.do(command.Resolve, id)
	require.Contains(t, s.cards("C0ALERTS")[0], "Resolved")

	s.file(token, outage("orders", 1))
	require.NotContains(t, s.cards("C0ALERTS")[0], "Resolved")
	alerts := s.alerts()
	require.Len(t, alerts, 2)
	require.Equal(t, alerts[0].TS, alerts[1].ThreadTS)
	require.Len(t, s.issues(), 1)
	require.False(t, s.issues()[0].Closed)
	require.Contains(t, s.issues()[0].Comments[0].Body, "Reported again")
}

func TestAMendedTokenSendsTheAlertOnce(t *testing.T) {
	s := newSite(t, "")
	s.slack.Inject(slacktest.Fault{Error: "invalid_auth"})
	_, id := s.File(outage("orders", 1))
	for range 3 {
		deliverytest.Step(t.Context(), t, s.DB, s.publisher, id)
	}
	require.Empty(t, s.slack.All())
	require.Len(t, s.issues(), 1, "the issue does not wait for Slack")

	s.slack.ClearFaults()
	require.EqualValues(t, 1, s.run(command.Command{Action: command.RetryProblem, ID: id}).Count)
	require.Len(t, s.slack.All(), 1)
	require.Contains(t, s.cards("C0ALERTS")[0], s.issues()[0].URL)
}

func TestAnAcceptWithNoVersionPublishesNoReplacedText(t *testing.T) {
	for name, replace := range map[string]func(s *site, first string){
		"a colleague removed the shown report": func(s *site, first string) { s.Run(command.Command{Action: command.RejectReport, ID: first}) },
		"a better report came before any plan": func(*site, string) {},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.github.Configure(privateRepo, githubtest.Settings{Public: true})
			first, id := s.File(crash("orders", 1))
			better := crash("orders", 1)
			better.Submission.Evidence = []domain.Evidence{{Type: domain.EvidenceReproSteps, Content: "1. Set the mode\n2. POST /v1/orders"}}
			second, _ := s.File(better)
			replace(s, first)
			require.Equal(t, second, s.Problem(id).ShownReportID)

			require.NotEmpty(t, s.run(command.Command{Action: command.AcceptProblem, ID: id}).Note)
			require.NotContains(t, s.issues()[0].Title+s.issues()[0].Body, word(1))
			s.run(command.Command{Action: command.AcceptProblem, ID: id, Version: s.Problem(id).Version})
			require.Contains(t, s.issues()[0].Body, word(1))

			s.do(command.UndoProblem, id)
			require.NotContains(t, s.issues()[0].Title+s.issues()[0].Body, word(1))
		})
	}
}
