package publish_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

func TestOneFailingOperationLiftsTheCapsForOneProblem(t *testing.T) {
	s := newSite(t, "")
	for n := range 16 {
		s.file(address(1), recorded(crash("orders", n), 500))
	}
	assert.Len(t, s.alerts(), 5)
	assert.Len(t, s.issues(), 5)

	s.file(address(1), recorded(crash("refunds", 20), 500))
	assert.Len(t, s.alerts(), 6, "another operation's outage is heard, whoever reports it")
	assert.Len(t, s.issues(), 6)
}

func TestReopeningCountsAgainstItsSource(t *testing.T) {
	s := newSite(t, "")
	problem := s.file(address(1), crash("orders", 1))
	for range 8 {
		s.do(command.Resolve, problem)
		require.True(t, s.issues()[0].Closed)
		require.Equal(t, problem, s.file(address(1), crash("orders", 1)))
	}
	assert.Len(t, s.alerts(), 5)
	assert.Len(t, s.issues()[0].Comments, 4)
	assert.True(t, s.issues()[0].Closed)

	s.file(address(2), crash("orders", 1))
	assert.False(t, s.issues()[0].Closed, "a source with room reopens it")
	assert.Len(t, s.alerts(), 6)
}

func TestAnAcceptedProblemsAlertStillCountsAgainstItsSource(t *testing.T) {
	s := newSite(t, "source_alerts_per_hour: 2")
	for n := range 4 {
		mild := report("GET /v1/"+word(n), "The total ignores "+word(n)+"_filter", "Expected 3 rows, but got 250.")
		s.do(command.AcceptProblem, s.file(address(1), mild))
		mild.Submission.Severity = "critical"
		s.file(address(2), mild)
	}
	assert.Len(t, s.alerts(), 2)
}

func TestEditsCountAgainstTheirSourceAndOperatorsAreNeverHeld(t *testing.T) {
	s := newSite(t, "source_edits_per_hour: 6")
	edits := func() int { return len(s.alerts()[0].Edits) + len(s.github.Calls(githubtest.OpUpdate)) }
	var problem string
	for range 12 {
		problem = s.file(address(1), crash("orders", 1))
	}
	assert.Equal(t, 6, edits())

	s.Run(command.Command{Action: command.SetWorkaround, ID: problem, Text: "Leave the mode out."})
	s.flush()
	assert.Contains(t, s.issues()[0].Body, "Leave the mode out.")
	before := edits()
	s.file(address(1), crash("orders", 1))
	assert.Equal(t, before, edits())
	s.file(address(2), crash("orders", 1))
	assert.Contains(t, s.issues()[0].Body, "14 reports")
}

func TestATokenAndAVerifiedOutageAreHeardInAStorm(t *testing.T) {
	s := newSite(t, "storm_alerts: 2")
	for n := range 5 {
		s.file(address(n), crash(word(n), n))
	}
	require.True(t, slices.ContainsFunc(s.slack.All(), isDigest))
	require.Len(t, s.alerts(), 2)

	s.file(token, crash("payments", 10))
	require.Len(t, s.alerts(), 3)
	assert.NotEmpty(t, s.alerts()[2].Mentions())
	s.file(token, crash(word(4), 4))
	assert.Len(t, s.alerts(), 4, "a token lifts a problem out of the digest")

	for n := 11; n < 16; n++ {
		s.file(token, crash(word(n), n))
	}
	assert.Len(t, s.alerts(), 5, "the allowance is three")
	s.file(address(9), recorded(crash("refunds", 20), 503))
	assert.Len(t, s.alerts(), 6, "outages have their own")
}

func TestADigestDropsAProblemThatMovesToALaterStormOrAnotherWorkspace(t *testing.T) {
	s := newSite(t, "storm_alerts: 2")
	var problems []string
	for n := range 6 {
		problems = append(problems, s.file(address(n), crash(word(n), n)))
	}
	totals := func() (shown []string) {
		for _, m := range s.slack.All() {
			if isDigest(m) {
				shown = append(shown, regexp.MustCompile(`Problems \(\d+\)`).FindString(m.Shown()))
			}
		}
		return shown
	}
	require.Equal(t, []string{"Problems (4)"}, totals())
	_, err := s.DB.Pool.Exec(t.Context(), "UPDATE digests SET ended_at = now()")
	require.NoError(t, err)

	s.do(command.Resolve, problems[5])
	require.Equal(t, problems[5], s.file(address(9), crash(word(5), 5)))
	assert.Equal(t, []string{"Problems (3)", "Problems (1)"}, totals())

	s.run(command.Command{Action: command.Reassign, ID: problems[4], Workspace: domain.PlatformWorkspace})
	assert.Equal(t, "Problems (2)", totals()[0])
}

func TestADigestedProblemIsNotWokenByDuplicatesUntilItsStormCanEnd(t *testing.T) {
	s := newSite(t, "storm_alerts: 1")
	s.file(address(1), crash("refunds", 1))
	problem := s.file(address(2), crash("orders", 2))
	require.Len(t, s.issues(), 2, "the first problem's, and the incident's")

	duplicate := crash("orders", 2)
	duplicate.Source = address(3)
	s.File(duplicate)
	var waits bool
	require.NoError(t, s.DB.Pool.QueryRow(t.Context(), `SELECT w.signal_at = d.last_at + interval '1 hour'
		FROM wakeups w, digests d WHERE w.subject_id = $1 AND d.kind = 'storm'`, problem).Scan(&waits))
	assert.True(t, waits)

	s.Exec("UPDATE digests SET ended_at = now()")
	s.flush()
	assert.Len(t, s.issues(), 2)
	s.file(address(4), crash("orders", 2))
	assert.Len(t, s.issues(), 3, "a report after the storm earns it an issue")
}

func TestATokenFreesAHeldRegressionThoughItReportedTheProblemBefore(t *testing.T) {
	s := newSite(t, "source_alerts_per_hour: 1")
	s.file(address(1), crash("refunds", 2))
	problem := s.file(token, crash("orders", 1))
	s.file(address(1), crash("orders", 1))
	s.do(command.Resolve, problem)
	s.file(address(1), crash("orders", 1))
	require.Len(t, s.alerts(), 2)
	s.file(token, crash("orders", 1))
	assert.Len(t, s.alerts(), 3)
}
