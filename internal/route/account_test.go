package route_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/route"
)

func saying(summary string, evidence ...string) route.Case {
	in := about("POST /v1/charges", evidence...)
	in.Report.Summary = summary
	return in
}

func withRecord(in route.Case, record *domain.GatewayRecord) route.Case {
	in.Gateway = record
	return in
}

func TestConditionsOnWhatAReportSays(t *testing.T) {
	attached := saying("It fails.", "charged twice")
	attached.Report.Evidence[0].AttachedAt = time.Now()
	expecting := saying("")
	expecting.Report.Tool = &domain.ToolFeedback{Expected: "key_expired", Actual: "It accepted the old key."}
	for _, c := range []struct {
		match string
		in    route.Case
		want  bool
	}{
		{`text: [another customer, charged twice]`, saying("We were CHARGED\r\n  twice."), true},
		{`text: another customer`, saying("It shows another customer’s invoice."), true},
		{`text: another customer`, saying("Another call, for one customer."), false},
		{`text: double-charge`, saying("It fails.", "a double charge"), true},
		{`text: key`, saying("A monkey."), false},
		{`text: 二重請求`, saying("カードが二重請求されました"), true},
		{`text: "ÜBERWEISUNG"`, saying("Die U\u0308berweisung fehlt."), true},
		{`text: charged twice`, attached, false},
		{`error_code: key_expired`, saying("It fails.", `{"code":"KEY_EXPIRED"}`), true},
		{`error_code: key_expired`, saying("Got api_key_expired, then key_expired."), true},
		{`error_code: key_expired`, saying("Got api_key_expired and key_expired_soon."), false},
		{`error_code: key_expired`, expecting, false},
		{`error_code: 40012`, saying("Error 40012."), true},
		{`error_code: key_expired`, withRecord(saying("No."), &domain.GatewayRecord{ErrorCode: "key_expired"}), true},
		{`error_code: key_expired`, withRecord(saying("First key_expired, now 500."), &domain.GatewayRecord{ErrorCode: "db_timeout"}), false},
		{`status: 5xx`, saying("Expected 201 but got 502."), true},
		{`status: 2xx`, saying("Expected 201 but got 502."), false},
		{`status: 5xx`, withRecord(saying("Got 500."), record(domain.OutcomeHTTPError, 422)), false},
		{`status: 5xx`, saying("The call timed out."), false},
		{`status: [5xx, Timeout]`, saying("The call timed out."), true},
		{`status: timeout`, saying("It fails.", "context deadline exceeded"), true},
		{`status: timeout`, saying("The timeout parameter is not documented."), false},
		{`status: timeout`, withRecord(saying("No."), &domain.GatewayRecord{Outcome: domain.OutcomeTimeout}), true},
		{`status: timeout`, withRecord(saying("It timed out."), record(domain.OutcomeOK, 200)), false},
	} {
		routed := route.Route(workspace(t, "routes: {name: r, match: {"+c.match+"}}"), c.in).Decide(nil)
		assert.Equal(t, c.want, routed.Name == "r", "%s on %q", c.match, c.in.Report.Summary)
	}
}

func TestARouteHoldsNeitherTheAgentsWordsNorAKey(t *testing.T) {
	const key = "0123456789abcdef0123456789abcdef"
	cfg := workspace(t, `routes: {name: r, match: {text: refund}, priority: High, pagerduty: {routing_key: `+key+`}}`)
	in := saying("REFUNDS vanish.")
	routed := route.Route(cfg, in).Decide(nil)
	assert.Equal(t, "Route r matched text refund.", routed.Reason)
	assert.Equal(t, domain.PriorityHigh, routed.Priority)
	assert.EqualValues(t, key, cfg.RoutingKey(routed.Page.Service))
	stored, err := json.Marshal(routed)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), key[:8])

	in.Adjustment.Priority = domain.PriorityLow
	assert.Equal(t, domain.PriorityLow, route.Route(cfg, in).Decide(nil).Priority, "a team's step has the last word")
}

// BenchmarkRoutesOnText has twenty routes read a report that none of them matches.
func BenchmarkRoutesOnText(b *testing.B) {
	cfg := config.Default()
	w := &cfg.Workspaces[0]
	for i := range 20 {
		match := config.Match{Text: []string{fmt.Sprint("charged twice ", i)}}
		if i%2 == 0 {
			match = config.Match{ErrorCode: []string{fmt.Sprint("key_expired_", i)}}
		}
		w.Routes = append(w.Routes, config.Route{Name: fmt.Sprint(i), Match: match})
	}
	for _, lines := range []int{10, 10_000} {
		in := saying("It fails.", strings.Repeat("the key was charged once\n", lines))
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			for b.Loop() {
				route.Route(cfg, in)
			}
		})
	}
}
