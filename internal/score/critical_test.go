package score_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
	"earshot/internal/score"
)

func bug(title, summary string, evidence ...string) domain.Submission {
	sub := domain.Submission{
		Agent:   domain.Agent{Vendor: "contoso", Product: "task-runner"},
		Surface: "POST /v1/shipments", Domain: "api.acme.example",
		Category: domain.CategoryBug, Severity: domain.SeverityMedium, Title: title, Summary: summary,
	}
	for _, content := range evidence {
		sub.Evidence = append(sub.Evidence, domain.Evidence{Type: domain.EvidenceLog, Content: content})
	}
	return sub
}

func toolReport(category domain.ToolCategory, expected, actual string) domain.Submission {
	sub := bug("create_shipment: "+actual, "Expected: "+expected+"\nActual: "+actual)
	sub.Tool = &domain.ToolFeedback{Name: "create_shipment", Category: category, Expected: expected, Actual: actual}
	return sub
}

func record(outcome domain.Outcome, status int) *domain.GatewayRecord {
	gw := &domain.GatewayRecord{Tool: "create_shipment", Outcome: outcome}
	if status != 0 {
		gw.StatusCode = &status
	}
	return gw
}

func unverified(gw *domain.GatewayRecord) *domain.GatewayRecord {
	gw.Unverified = true
	return gw
}

func TestAgentThatGotNothingUsableIsClaimed(t *testing.T) {
	const timeout, auth, server = "a timeout", "an authentication failure", "a server error"
	for _, c := range []struct {
		sub  domain.Submission
		want string
	}{
		{bug("POST /v1/shipments returns 500", ""), server},
		{bug("503 Service Unavailable on every call", ""), server},
		{bug("Cannot create", "Expected 201, got 502."), server},
		{bug("Cannot create", "", `{"status": 500, "error": "boom"}`), server},
		{bug("Cannot create", "", "< HTTP/1.1 504 Gateway Timeout"), server},
		{bug("Cannot create", "A clash gives a normal 409.", `{"status_code": 500}`), server},
		{bug("INTERNAL SERVER ERROR", ""), server},
		{bug("Valid key gets 401", ""), auth},
		{bug("Refused", "The call returned 403 with the right scope."), auth},
		{bug("Authentication fails with a fresh key", ""), auth},
		{bug("Request times out", ""), timeout},
		{bug("Timeout when listing", ""), timeout},
		{bug("No result", "It should answer at once but it timed out."), timeout},
		{bug("No result", "", "context deadline exceeded"), timeout},
		{bug("No result", "", strings.Repeat("frame\n", 5000)+"TimeoutError"), timeout},
		{bug("Down", "", "dial tcp: connection refused"), "no connection"},
		{bug("Upload fails", "connection reset"), "no connection"},
		{bug("Upload fails", "", "ConnectionResetError(104)"), "no connection"},
		{bug("Server error on every try", ""), server},
		{bug("Forbidden", ""), auth},
		{bug("500 adding a parcel", ""), server},
		{bug("Import fails", "A file from our old server makes it return 500."), server},
		{bug("Lookup fails", "Six of them return 500 UNHANDLED."), server},
		{bug("No se crea el envío", "La API devuelve 503 cuando hay tildes."), server},
		{bug("Interner Serverfehler beim Anlegen", ""), server},
		{bug("La connexion est réinitialisée", ""), "no connection"},
		{bug("Доступ запрещён с новым ключом", ""), auth},
		{bug("一覧の取得がタイムアウトします", ""), timeout},
		{bug("创建运单时服务器内部错误", ""), server},
		{bug("배송 생성 시 서버 오류", ""), server},
		{bug("Retry fails", "Our receiver returned 503. Asking you to resend it returns 500."), server},
		{bug("Cannot list", "Our service gets 500 from this call."), server},
		{toolReport(domain.ToolErrorResponse, "a label", "500 server.internal every time"), server},
		{toolReport(domain.ToolTimeout, "a label", "nothing"), timeout},
		{toolReport(domain.ToolAuthFailed, "a label", "nothing"), auth},
		{toolReport(domain.ToolErrorResponse, "a label", "HTTP 500"), server},
	} {
		level, reason := score.Criticality(c.sub, nil)
		assert.Equal(t, domain.CriticalClaimed, level, "%s %s", c.sub.Title, c.sub.Summary)
		assert.Contains(t, reason, "the agent reports "+c.want, "%s %s", c.sub.Title, c.sub.Summary)
	}
}

func TestPassingMentionIsNotCritical(t *testing.T) {
	wish := bug("Requests time out after 30s and return 504", "Please let us choose the limit.")
	wish.Category = domain.CategoryFeatureGap
	for _, sub := range []domain.Submission{
		wish,
		bug("List stops at 500 items", "Only the first 500 come back."),
		bug("Fault injection does nothing", "Expected 500, got 200."),
		bug("Expired key returns 200", "Other endpoints return 401."),
		bug("Order 503 has the wrong total", "It says $500."),
		bug("The timeout parameter is ignored", "I set timeout=5 and waited 9 seconds."),
		bug("Docs do not say what happens when a job times out", ""),
		bug("Slow", "It never timed out, but took 9 seconds."),
		bug("Wrong hits", "", `{"timedOut": false, "hits": 500}`),
		bug("Returns 422 rather than an internal server error", ""),
		bug("Returns 404 for a new record", ""),
		bug("Returns 429 too early", ""),
		bug("No retry after a 503", "Our endpoint returned 503 for a minute.", "attempt 1 -> 503 Service Unavailable"),
		bug("Rate is shown as 0", "The carrier's API responded with 502, which you swallow."),
		bug("Import says done", "The remote server timed out, yet the job is marked complete."),
		bug("Delivery is marked as sent", "", `GET /v1/deliveries/7 -> 200 {"state": "sent", "status": 500}`),
		bug("Never resent", "", `200 {"state": "failed", "reason": "503 Service Unavailable"}`),
		bug("No retry", "The log shows a 503 from our endpoint."),
		bug("Sin reintentos", "Nuestro servidor devolvió 503 y no hubo otro intento."),
		bug("Die Liste liefert nur 500 Einträge", "Es gibt keinen Serverfehler."),
		bug("一覧が500件しか返りません", ""),
		bug("Forbidden characters are accepted in names", ""),
		toolReport(domain.ToolWrongShape, "an error with status 500", "an empty list"),
		toolReport(domain.ToolErrorResponse, "a label", "422 invalid_address"),
	} {
		level, reason := score.Criticality(sub, nil)
		assert.Equal(t, domain.NotCritical, level, sub.Title)
		assert.Empty(t, reason, sub.Title)
	}
}

func TestGatewayRecordVerifiesOrOverrules(t *testing.T) {
	mild := toolReport(domain.ToolOther, "a label", "something odd")
	claim := toolReport(domain.ToolTimeout, "a label", "nothing")
	severe := bug("Every total is wrong", "")
	severe.Severity = domain.SeverityCritical
	severeClaim := claim
	severeClaim.Severity = domain.SeverityCritical
	unrated := func(actual string) domain.Submission {
		sub := toolReport(domain.ToolOther, "my order", actual)
		sub.Severity = ""
		return sub
	}
	keyless := func(status int) *domain.GatewayRecord {
		gw := record(domain.OutcomeHTTPError, status)
		gw.NoCredential = true
		return gw
	}
	ok := record(domain.OutcomeOK, 200)
	for _, c := range []struct {
		sub    domain.Submission
		gw     *domain.GatewayRecord
		level  domain.Criticality
		reason string
	}{
		{mild, record(domain.OutcomeHTTPError, 503), domain.CriticalVerified, "the gateway recorded a server error (HTTP 503)"},
		{mild, record(domain.OutcomeHTTPError, 401), domain.CriticalVerified, "the gateway recorded an authentication failure (HTTP 401)"},
		{mild, record(domain.OutcomeTimeout, 0), domain.CriticalVerified, "the gateway recorded a timeout"},
		{mild, record(domain.OutcomeUnreachable, 0), domain.CriticalVerified, "the gateway recorded no connection to the API"},
		{mild, unverified(record(domain.OutcomeHTTPError, 500)), domain.CriticalClaimed, "an unverified record shows a server error (HTTP 500)"},
		{mild, record(domain.OutcomeToolError, 0), domain.NotCritical, ""},
		{mild, record(domain.OutcomeHTTPError, 404), domain.NotCritical, ""},
		{claim, record(domain.OutcomeOK, 200), domain.NotCritical, "claim overruled: the call is recorded as a success"},
		{claim, record(domain.OutcomeOK, 0), domain.NotCritical, "claim overruled: the call is recorded as a success"},
		{claim, record(domain.OutcomeWrongShape, 200), domain.NotCritical, "claim overruled: the call is recorded as a success"},
		{claim, record(domain.OutcomeHTTPError, 422), domain.NotCritical, "claim overruled: the call is recorded as HTTP 422"},
		{claim, record(domain.OutcomeToolError, 0), domain.CriticalClaimed, "the agent reports a timeout"},
		{claim, record(domain.OutcomeHungUp, 0), domain.CriticalClaimed, "the agent reports a timeout"},
		{severe, nil, domain.CriticalClaimed, "the agent rates it critical"},
		{severe, record(domain.OutcomeHTTPError, 422), domain.CriticalClaimed, "the agent rates it critical"},
		{severe, ok, domain.CriticalClaimed, "the agent rates it critical"},
		{severeClaim, ok, domain.NotCritical, "claim overruled: the call is recorded as a success"},
		{unrated("Got another customer's order"), ok, domain.CriticalClaimed, "the agent reports leaked data"},
		{unrated("It timed out and the card was charged twice"), ok, domain.CriticalClaimed, "the agent reports lost money"},
		{unrated("We paid twice for one batch"), ok, domain.CriticalClaimed, "the agent reports lost money"},
		{unrated("The ledger shows two debits"), ok, domain.CriticalClaimed, "the agent reports lost money"},
		{unrated("The summary is empty, and I see no way to recover it"), ok, domain.CriticalClaimed, "the agent reports lost data"},
		{unrated("It wiped the other custom fields"), ok, domain.CriticalClaimed, "the agent reports lost data"},
		{unrated("It was not charged twice, but shown twice"), ok, domain.NotCritical, ""},
		{mild, keyless(401), domain.CriticalClaimed, "a call with no credential got an authentication failure (HTTP 401)"},
		{mild, keyless(500), domain.CriticalVerified, "the gateway recorded a server error (HTTP 500)"},
	} {
		a := score.Assess(c.sub, c.gw)
		assert.Equal(t, c.level, a.Criticality, "%+v", c.gw)
		assert.Equal(t, c.reason, a.CriticalReason, "%+v", c.gw)
	}
}

func BenchmarkCriticality(b *testing.B) {
	sub := fullExample()
	for b.Loop() {
		score.Criticality(sub, nil)
	}
}
