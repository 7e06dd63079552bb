package dashboard_test

import (
	"net/http"
	"testing"

	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/store/pgtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProblemsPageLeadsToARule(t *testing.T) {
	s := newSite(t)
	_, own := s.file("acme", "alpha")
	_, foreign := s.file("globex", "beta")
	v := s.signIn(s.token("acme", "viewer").Secret)
	assert.Contains(t, v.get("/problems/"+own).body, "/problems/"+own+"/rule")
	page := v.get("/problems/" + own + "/rule").body
	assert.Contains(t, page, "alpha")
	assert.Contains(t, page, "matched 1 of the 1 problems")
	assert.Equal(t, http.StatusNotFound, v.get("/problems/"+foreign+"/rule").status)
}

func TestADryRunForeseesRulesPagesAndWebhooks(t *testing.T) {
	t.Parallel()
	s := startSite(t, pgtest.URL(t), adminToken, `workspaces:
  - webhooks: {name: tracker, url: "https://hooks.acme.example/", secret: `+webhooktest.Secret+`}
    pagerduty: {routing_key: `+pagerdutytest.RoutingKey+`, min_sources: 1}
    slack: {channel: C0ALERTS}
    routes:
      - {name: leaks, match: {text: charged twice}, priority: urgent, alert: {when: always}}
      - {name: keys, match: {error_code: key_expired}, alert: {when: never}}`, map[string]string{})
	require.NoError(t, s.DB.SetConfiguredWebhooks(t.Context(), s.Config.Get().WebhookIDs()))
	v := s.signIn(adminToken)
	for title, want := range map[string][]string{
		"Creating an order returns 500":  {"Would post to service-", "Would post to default/tracker", "Next is problem.opened."},
		"Returns 500 with key_expired":   {"No alert: its route never alerts", "No open page: its route never alerts"},
		"Is a test card charged twice? ": {"urgent", "Would alert C0ALERTS", "No open page: it is not critical"},
	} {
		form := trial("acme.example")
		form.Set("content.title", title)
		form.Set("signal.severity", "low")
		dry := v.post("/simulator/try", form).body
		for _, text := range want {
			assert.Contains(t, dry, text)
		}
	}
	assert.NotContains(t, v.get("/routes").body, pagerdutytest.RoutingKey)
	assert.Contains(t, v.get("/routes").body, "text: charged twice")
}
