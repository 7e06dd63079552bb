package publish_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
)

var (
	vague = report("POST /v1/orders", "Orders endpoint returns 500", "")
	euros = report("POST /v1/orders", "Every order in EUR returns 500", "Expected 201. Orders in USD go through.")
	emoji = report("POST /v1/orders", "500 when gift_note holds an emoji", "Expected 201. Plain notes are stored.")
)

func TestAnIgnoredProblemHidesNoOtherFault(t *testing.T) {
	for name, c := range map[string]struct{ ignored, next intake.Request }{
		"a vague one, then a specific one": {vague, euros},
		"a niche one, then a vague one":    {emoji, report("POST /v1/orders", "Every request fails with 500", "")},
		"a verified one, then another":     {recorded(emoji, 503), recorded(euros, 503)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			ignored := s.file(address(1), c.ignored)
			s.do(command.Ignore, ignored)
			assert.NotEqual(t, ignored, s.file(address(2), c.next))
			assert.Len(t, s.alerts(), 2)
		})
	}
}

func TestAnIgnoredProblemAlertsOnceForATokenOrThreeSources(t *testing.T) {
	for name, sources := range map[string][]domain.Source{
		"a token":       {address(2), token},
		"three sources": {address(2), address(2), address(3), address(4)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			problem := s.file(address(1), emoji)
			s.do(command.Ignore, problem)
			for _, source := range sources {
				require.Len(t, s.alerts(), 1)
				require.Equal(t, problem, s.file(source, emoji))
			}
			require.Len(t, s.alerts(), 2)
			s.file(token, emoji)
			s.file(address(5), emoji)
			assert.Len(t, s.alerts(), 2)
			assert.Equal(t, domain.StatusResolved, s.Problem(problem).Status)
		})
	}
}

func TestAVagueReportReopensNothing(t *testing.T) {
	s := newSite(t, "")
	fixed := s.file(address(1), recorded(emoji, 500))
	s.file(address(2), recorded(euros, 500))
	s.do(command.Resolve, fixed)
	assert.NotEqual(t, fixed, s.file(address(3), recorded(vague, 500)))
	assert.Equal(t, domain.StatusResolved, s.Problem(fixed).Status)
}

func TestAReleaseRecordedLateIsNotRegressedByAGuess(t *testing.T) {
	s := newSite(t, "")
	problem := s.file(address(1), emoji)
	later := vague
	later.At = time.Now().Add(time.Hour)
	require.Equal(t, problem, s.file(address(2), later))
	s.Run(command.Command{Action: command.Resolve, ID: problem, NextRelease: true})
	s.Run(command.Command{Action: command.AddRelease, Workspace: "acme", Version: "v2"})
	assert.Equal(t, domain.StatusResolved, s.Problem(problem).Status)
}

func TestAWorkaroundIsFactOnlyOnASureMatchAndEndsWhenTheFixShips(t *testing.T) {
	const advice = "Leave emoji out of the note."
	s := newSite(t, "")
	problem := s.file(address(1), emoji)
	s.Run(command.Command{Action: command.SetWorkaround, ID: problem, Text: advice})
	sure, _ := s.send(address(2), emoji)
	guess, _ := s.send(address(3), vague)
	assert.Equal(t, new(advice), s.Receipt(sure).KnownIssue.Workaround)
	assert.Nil(t, s.Receipt(guess).KnownIssue.Workaround)
	assert.Equal(t, advice, s.Receipt(guess).KnownIssue.PossibleWorkaround)

	s.Run(command.Command{Action: command.Resolve, ID: problem, NextRelease: true})
	assert.NotNil(t, s.Receipt(sure).KnownIssue.Workaround, "the fix has not shipped")
	s.Run(command.Command{Action: command.AddRelease, Workspace: "acme", Version: "v2"})
	assert.Nil(t, s.Receipt(sure).KnownIssue.Workaround)
	assert.Empty(t, s.Receipt(guess).KnownIssue.PossibleWorkaround)
}

func refused(resource, answer string) intake.Request {
	return recorded(report("GET /v1/"+resource, "Listing "+resource+" is refused", "Expected 200. Got 401 "+answer), 401)
}

func TestOneCallersRefusedKeyPagesNobody(t *testing.T) {
	for name, c := range map[string]struct {
		answer string
		second domain.Source
	}{
		"a code, then a second source": {`with {"error": "key_expired"}.`, address(2)},
		"words, then a token":          {"because the API key is missing.", token},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			problem := s.file(address(1), refused("orders", c.answer))
			for _, resource := range []string{"refunds", "customers"} {
				assert.Equal(t, problem, s.file(address(1), refused(resource, c.answer)), "one error is one problem")
			}
			assert.NotEqual(t, problem, s.file(address(1), refused("hooks", `with {"error": "signature_mismatch"}.`)))
			assert.True(t, s.Problem(problem).Critical)
			assert.Empty(t, s.alerts())
			assert.Empty(t, s.issues())

			s.file(c.second, refused("invoices", c.answer))
			assert.Len(t, s.alerts(), 1)
			assert.Len(t, s.issues(), 1)
		})
	}
}

func TestAnEmptyClaimOpensNoIssueUntilThereIsSomethingToActOn(t *testing.T) {
	s := newSite(t, "")
	empty := report("the API", "API is broken", "")
	empty.Submission.Severity = domain.SeverityCritical
	id, _ := s.send(address(1), empty)
	s.file(address(2), empty)
	s.file(token, empty)
	assert.Empty(t, s.issues())

	s.attach(id, `POST /v1/orders {"currency": "EUR"} -> HTTP 500 {"error": "ledger_locked", "request_id": "req_8Hq2"}`)
	assert.Len(t, s.issues(), 1)
}

func TestAnUpstreamFailureIsTheAPIsWhenTheAgentCannotTell(t *testing.T) {
	s := newSite(t, "")
	timeout := func(blame domain.Blame, title string) intake.Request {
		req := recorded(report("POST /v1/orders", title, ""), 0)
		req.Submission.Blame, req.Gateway.Outcome, req.Gateway.StatusCode = blame, domain.OutcomeTimeout, nil
		return req
	}
	outage := s.file(address(1), timeout(domain.BlameAPI, "Checkout never answers"))
	assert.Equal(t, outage, s.file(address(2), timeout(domain.BlameUnknown, "Waited half a minute for nothing")))
	assert.Len(t, s.alerts(), 1)
	theirs := s.file(address(3), timeout(domain.BlameRuntime, "The gateway gave up too soon"))
	assert.Equal(t, domain.PlatformWorkspace, s.Problem(theirs).Workspace)
}
