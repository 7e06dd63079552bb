package otlp_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/problem/retention"
)

func (s *site) isVerified(reportID string) bool {
	return s.Count("SELECT count(*) FROM reports WHERE id = $1 AND criticality = 2", reportID) == 1
}

func TestAnIDIsFoundHoweverItIsQuoted(t *testing.T) {
	s := newSite(t)
	for id, quote := range map[string]string{
		"7f3c2a10-9b4e-4d6a-8c21-0e5f6a7b8c9d": "The reply said 7F3C2A10-9B4E-4D6A-8C21-0E5F6A7B8C9D.",
		"req_TkqLmzPwRaXbYc":                   `{"error":{"id":"req_TkqLmzPwRaXbYc"}}`,
		"c-42":                                 "Its request ID was `c-42`.",
		"9d1c0b7a55e34f0aa1b2c3d4e5f60718":     "HTTP/1.1 500\r\nx-request-id: 9d1c0b7a55e34f0aa1b2c3d4e5f60718\r\n",
		"0HMV8:00000002":                       `{"requestId": "0HMV8:00000002"}`,
		"C0DE:1F2A:3B4C5D:6E7F80:65A1B2C3":     "X-GitHub-Request-Id: C0DE:1F2A:3B4C5D:6E7F80:65A1B2C3",
		"01HZX3K9Q8W7E6R5T4Y3N2M1B0":           "请求01HZX3K9Q8W7E6R5T4Y3N2M1B0失败",
	} {
		s.export(span("500", withID(id)))
		reportID, _ := s.File(complaint(quote))
		assert.True(t, s.isVerified(reportID), quote)
	}
	failed := span("500")
	s.export(failed)
	reportID, _ := s.File(complaint(""))
	_, err := s.Intake.Attach(t.Context(), reportID, []domain.Evidence{{Type: domain.EvidenceLog, Content: "trace=" + traceOf(failed)}})
	require.NoError(t, err)
	s.work()
	assert.True(t, s.isVerified(reportID), "in an attachment")
}

func TestOneFailureVerifiesOneReportInItsOwnWorkspace(t *testing.T) {
	s := newSite(t)
	inner, outer := span("500", "http.route=/ledger"), span("502", withID("req_1234"))
	inner.TraceId = outer.TraceId
	s.export(inner, outer, span("500", withID("req_stale1")))
	s.Exec("UPDATE calls SET at = at - interval '25 hours' WHERE request_id = 'req_stale1'")
	s.token = s.newToken("beta", auth.RoleService)
	s.export(span("500", withID("req_of_beta1")))

	first, _ := s.File(complaint("trace id " + traceOf(outer)))
	assert.Equal(t, 502, s.Report(first).Gateway.Status(), "the span whose answer the agent got")
	for _, quote := range []string{"req_1234", traceOf(outer), "req_of_beta1", "req_stale1", "req_made_up1"} {
		reportID, _ := s.File(outage(quote))
		assert.Nil(t, s.Report(reportID).Gateway, quote)
	}
	s.export(span("500", withID("req_made_up1")))
	s.work()
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM reports WHERE gateway IS NOT NULL"), "nor does another workspace's late span")
}

func TestARefusalVerifiesOnlyAKnownCustomersReport(t *testing.T) {
	s := newSite(t)
	s.export(span("401", withID("req_stranger1")), span("401", withID("req_customer1"), "enduser.id=cus_1"))
	stranger, _ := s.File(complaint("req_stranger1"))
	customer, _ := s.File(complaint("req_customer1"))
	assert.Equal(t, []bool{false, true}, []bool{s.isVerified(stranger), s.isVerified(customer)})
}

func TestALateSpanScoresItsReportAgainAndAlertsOnce(t *testing.T) {
	for name, claimed := range map[string]bool{"that had alerted": true, "that had not": false} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			report := complaint("X-Request-Id: req_late1")
			if claimed {
				report = outage("X-Request-Id: req_late1")
			}
			reportID, problemID := s.File(report)
			s.work()
			require.Equal(t, claimed, len(s.slack.All()) == 1)
			before := *s.Report(reportID).Score

			failed := span("500", withID("req_late1"))
			for range 2 {
				s.export(failed)
				s.work()
			}
			assert.True(t, s.isVerified(reportID))
			assert.Greater(t, *s.Report(reportID).Score, before)
			require.Len(t, s.slack.All(), 1)
			assert.Contains(t, s.slack.All()[0].Shown(), "HTTP 500 after 120 ms")
			assert.EqualValues(t, 1, s.Problem(problemID).ObservationCount, "the failure counts on the report's problem")
			assert.Equal(t, 1, s.Count("SELECT count(*) FROM problems"))
		})
	}
}

func TestALateSpanOverrulesAWrongClaim(t *testing.T) {
	s := newSite(t)
	_, problemID := s.File(outage("req_late1"))
	s.export(span("422", withID("req_late1")))
	s.work()
	assert.Zero(t, s.Count("SELECT criticality FROM problems WHERE id = $1", problemID))
}

func TestASpanThatComesBetweenAReportsStepsIsNotMissed(t *testing.T) {
	for name, triagedBefore := range map[string]bool{"of its triage": false, "of a later wake": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			reportID := s.Submit(complaint("req_between1"))
			if triagedBefore {
				s.work()
			}
			stale, err := s.Pipeline.Score(t.Context(), reportID)
			require.NoError(t, err)
			s.export(span("500", withID("req_between1")))
			_, err = s.Pipeline.UpdateReceipt(t.Context(), reportID, domain.Verdicts{Score: stale})
			require.NoError(t, err)
			s.work()
			assert.True(t, s.isVerified(reportID))
			assert.Len(t, s.slack.All(), 1)
		})
	}
}

func TestRacingSpansAndReportsVerifyOneReportForEachID(t *testing.T) {
	s := newSite(t)
	const ids = 15
	var racing sync.WaitGroup
	for i := range ids {
		id := fmt.Sprintf("req_race%04d", i)
		racing.Go(func() { s.export(span("500", withID(id)), span("500", withID(id))) })
		for j := range 2 {
			racing.Go(func() {
				report := complaint(id)
				report.Source = domain.CustomerSource(fmt.Sprint(i, "-", j))
				accepted, err := s.Intake.Submit(t.Context(), report)
				if assert.NoError(t, err) {
					assert.NoError(t, s.Pipeline.Triage(t.Context(), accepted.ID))
				}
			})
		}
	}
	racing.Wait()
	s.work()
	assert.Equal(t, ids, s.Count("SELECT count(*) FROM reports WHERE criticality = 2"))
	assert.Equal(t, ids, s.Count("SELECT count(DISTINCT gateway ->> 'request_id') FROM reports"))
}

func TestFailuresOfOneOperationLiftTheCapsForOneProblem(t *testing.T) {
	s := newSite(t)
	const problems = 12
	for i := range problems {
		word, id := strings.Repeat(string(rune('b'+i))+"o", 3), fmt.Sprintf("req_caps%04d", i)
		report := complaint("")
		report.Source = "ip:192.0.2.1"
		sub := &report.Submission
		sub.Surface, sub.Title, sub.Summary = "POST /v1/"+word, "The "+word+"_mode flag is ignored", "request id "+id
		s.File(report)
		s.File(report)
		s.export(span("500", withID(id)))
		s.work()
	}
	require.Equal(t, problems, s.Count("SELECT count(*) FROM problems WHERE criticality = 2"))
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM tallies WHERE name LIKE 'alerts for outage %'"))
}

func TestFailuresOfSeveralCallersSpikeWithNoReport(t *testing.T) {
	for caller, alerts := range map[string]int{"enduser.id=cus_%d": 1, "client.address=192.0.2.%d": 1, "thread.id=%d": 0} {
		t.Run(caller, func(t *testing.T) {
			s := newSite(t)
			var failures []*tracepb.Span
			for i := range 40 {
				failures = append(failures, span("500", fmt.Sprintf(caller, i)), span("404", fmt.Sprintf(caller, i)))
			}
			s.export(failures...)
			s.work()
			assert.Len(t, s.slack.All(), alerts)
			assert.Equal(t, 40, s.Count("SELECT sum(observation_count) FROM problems"), "a 4xx waits for an agent's complaint")
		})
	}
}

func TestRetentionDeletesSpans(t *testing.T) {
	s := newSite(t)
	s.export(span("500", withID("req_old1"), "enduser.id=cus_1"), span("200"))
	s.work()
	for more := true; more; {
		var err error
		more, err = retention.Expire(t.Context(), s.DB, time.Now().Add(time.Hour))
		require.NoError(t, err)
	}
	assert.Empty(t, s.stored())
}
