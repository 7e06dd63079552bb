package agent

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/intake/protocol"
	"earshot/internal/intake/protocol/protocoltest"
	"earshot/internal/route"
	"earshot/internal/triage"
)

const (
	postReport      = "POST /api/v1/feedback"
	postObservation = "POST /api/v1/observations"
)

func TestTheProtocolsExamplesAreAnsweredInTheirShapes(t *testing.T) {
	t.Parallel()
	protocoltest.Run(t, func(t *testing.T) protocoltest.Server {
		cfg := config.Default()
		s, live := setup(t, cfg), config.NewLive(cfg)
		pipeline := triage.New(s.db, live, route.New(live))
		return protocoltest.Server{
			Send:   func(status int, request string, body []byte) any { return s.expect(status, request, string(body)).body },
			Triage: func(feedbackID, _ string) { require.NoError(t, pipeline.Triage(t.Context(), feedbackID)) },
		}
	})
}

func TestAReportFromFilingToItsReceipt(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	filed := s.expect(201, postReport, strings.Replace(report, "repeats", `\u0000`, 1), "Content-Type: application/x-www-form-urlencoded")
	id, poll := filed.text("receipt.feedback_id"), "GET "+filed.header.Get("Location")
	s.expect(201, postReport+"/"+id+"/attachments", attachment)

	fresh := s.expect(200, poll, "")
	assert.Equal(t, filed.text("receipt.id"), fresh.text("data.id"))
	assert.EqualValues(t, 99, fresh.at("data.budget_remaining"))
	unchanged := "If-None-Match: " + fresh.header.Get("ETag")
	awaited := s.expect(201, postReport+"?wait=0.01", report)
	assert.EqualValues(t, 98, awaited.at("receipt.budget_remaining"), "with wait, the whole receipt comes back")
	s.expect(304, poll, "", unchanged)
	s.expect(304, poll+"?wait=0.01", "", unchanged)

	s.exec(`INSERT INTO problems (id, workspace, origin, first_report_id, workaround, first_seen, last_seen, spread_at)
		VALUES ('prb_1', 'default', 'default', 'fb_other', 'Use v2', now(), now(), now())`)
	s.exec(`UPDATE reports SET triaged_at = now(), problem_id = 'prb_1', evidence_request = '{"message": "Logs?", "expires_at": "2999-01-01T00:00:00Z"}'`)
	changed := s.expect(200, poll+"?wait=600", "", unchanged)
	assert.Equal(t, "needs_more_evidence", changed.text("data.status"))
	assert.Equal(t, "Use v2", changed.text("data.known_issue.workaround"))

	observed := s.expect(201, postObservation, observation)
	receipt := s.expect(200, "GET /api/v1/receipts/"+observed.text("receipt.id")+"?wait=30", "")
	assert.Equal(t, observed.text("receipt.observation_id"), receipt.text("data.observation_id"))
	assert.Nil(t, receipt.at("data.feedback_id"))
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	s.expect(201, postReport, report, "Idempotency-Key: k")
	for _, c := range []struct {
		status                    int
		code, request, body, with string
	}{
		{400, "invalid_json", postReport, "{", "Accept: */*"},
		{400, "invalid_json", postReport, `{"a":` + strings.Repeat("[", 100_000), "Accept: */*"},
		{400, "invalid_json", postObservation, observation, "Content-Encoding: gzip"},
		{400, "validation_failed", postReport, "{}", "Accept: */*"},
		{400, "validation_failed", postReport + "?wait=soon", report, "Accept: */*"},
		{401, "unauthorized", postReport, report, "Authorization: Bearer wrong"},
		{401, "unauthorized", postObservation, observation, "Authorization: bearer"},
		{401, "unauthorized", "GET /api/v1/receipts/x", "", "Authorization: Bearer wrong"},
		{404, "not_found", "GET /api/v1/receipts/rcpt_%00", "", "Accept: */*"},
		{404, "not_found", postReport + "/fb_x/attachments", attachment, "Accept: */*"},
		{409, "conflict", postReport, strings.Replace(report, "Paging", "Sorting", 1), "Idempotency-Key: k"},
		{413, "payload_too_large", postReport, report + strings.Repeat(" ", protocol.MaxBodyBytes), "Accept: */*"},
	} {
		assert.Equal(t, c.code, s.expect(c.status, c.request, c.body, c.with).text("error"), c.request)
	}
	replay := s.expect(201, postReport+"?wait=0.001", report+strings.Repeat(" ", protocol.MaxBodyBytes-len(report)), `Idempotency-Key: "k"`)
	assert.EqualValues(t, 99, replay.at("receipt.budget_remaining"), "refusals and replays spend nothing")

	assert.Equal(t, 405, s.serve(newRequest("GET /api/v1/feedback", "")).Code)
	assert.Equal(t, 201, s.serve(newRequest(postReport+"/", report)).Code)

	s.db.Close()
	assert.Equal(t, "unavailable", s.expect(503, postReport, report).text("error"))
	token, _ := auth.NewToken(auth.RoleAgent)
	s.expect(503, postReport, report, "Authorization: Bearer "+token)
}

func TestForgedForwardingHeadersShareOneBudget(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	s := setup(t, cfg)
	from := func(i int) string { return fmt.Sprint("X-Forwarded-For: 203.0.113.", i) }
	for i := range 100 {
		s.expect(201, postReport, report, from(i), fmt.Sprint("X-Agent-Key: ", i))
	}
	assert.Equal(t, "rate_limited", s.expect(429, postReport, report, from(100)).text("error"))

	cfg.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("192.0.2.1/32")}
	s.expect(201, postReport, report, from(100))
}

func TestATokenHasItsOwnBudgetAndOpensItsWorkspace(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Workspaces[0].RequireToken = true
	s := setup(t, cfg)
	token, hash := auth.NewToken(auth.RoleAgent)
	s.exec("INSERT INTO tokens (id, workspace, name, role, hash) VALUES ('tok_1', 'default', 'bot', 'agent', $1)", hash)

	s.expect(401, postReport, report)
	filed := s.expect(201, postReport+"?wait=0.001", report, "Authorization: Bearer "+token)
	assert.EqualValues(t, cfg.Limits.Tokens.SubmissionsPerHour-1, filed.at("receipt.budget_remaining"))
	assert.Equal(t, true, s.expect(200, "GET /api/v1/policy", "", "Authorization: Bearer of-the-owners-api").at("auth_required"))
}

func TestCORSIsOpenOnTheProtocolOnly(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	preflight := s.serve(newRequest("OPTIONS /api/v1/feedback", "", "Origin: https://app.example"))
	assert.Equal(t, 204, preflight.Code)
	assert.Equal(t, "*", preflight.Header().Get("Access-Control-Allow-Origin"))
	assert.Contains(t, preflight.Header().Get("Access-Control-Allow-Headers"), "Authorization")
	for _, line := range []string{"GET /healthz", "GET /openapi.json", "OPTIONS /healthz"} {
		assert.Empty(t, s.serve(newRequest(line, "", "Origin: https://app.example")).Header().Get("Access-Control-Allow-Origin"))
	}
}
