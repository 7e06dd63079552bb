package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/faulttest"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/domain"
)

func TestPagesAndAWebhookThatIsAddedLater(t *testing.T) {
	pager, hook := pagerdutytest.New(), webhooktest.New()
	t.Cleanup(pager.Close)
	t.Cleanup(hook.Close)
	const paging = "workspaces:\n- slack: {channel: " + channel + "}\n  pagerduty: {routing_key: \"${KEY}\"}\n"
	w := newWorld(t, setup{config: paging, errorsExpected: true, env: []string{
		"EARSHOT_PAGERDUTY_API_URL=" + pager.URL, "KEY=" + pagerdutytest.RoutingKey,
		"HOOK_URL=" + hook.URL, "HOOK_SECRET=" + webhooktest.Secret,
	}})
	earshot := func(code int, args ...string) string { return w.earshot(code, append(args, "--token", w.Token)...) }
	id := *w.file(critical(1), from(1)...).ProblemID
	assert.Contains(t, w.awaitDelivery(id, "pagerduty", "none"), "3 sources")
	w.alerts(1)
	w.file(critical(1), from(2)...)
	w.file(critical(1), from(3)...)
	awaitPage := func(state pagerdutytest.State) {
		w.await("a page that is "+string(state), func() bool { return slices.Contains(pager.States(id), state) })
	}
	awaitPage(pagerdutytest.Triggered)
	assert.Contains(t, w.metrics(), `earshot_open_critical_problems{workspace="default"} 1`)
	assert.Contains(t, earshot(0, "problems", "rule", id), "matched 1 of the 1 problems")

	w.configure(paging + `  webhooks: {name: tracker, url: "${HOOK_URL}", secret: "${HOOK_SECRET}"}`)
	w.await("the webhook", func() bool { return strings.Contains(w.doctorSays(), "Webhook default/tracker") })
	hook.Inject(faulttest.Fault{Status: http.StatusNotFound})
	w.command("/problems/"+id+"/resolve", "{}")
	awaitPage(pagerdutytest.Resolved)
	w.awaitDelivery(id, "webhook:default/tracker", "parked")
	shown := earshot(0, "parked") + earshot(1, "doctor", "--send-test") + earshot(0, "problems", "show", id)
	assert.Regexp(t, `ok +Test in PagerDuty`, shown)
	assert.Regexp(t, `FAIL +Test in Webhook.*404`, shown)
	assert.Len(t, pager.Alerts(), 1, "a test pages nobody")

	hook.ClearFaults()
	earshot(0, "retry")
	w.awaitDelivery(id, "webhook:default/tracker", "sent")
	require.Equal(t, []domain.Topic{domain.TopicResolved}, hook.Topics(id))
	assert.Contains(t, w.metrics(), `earshot_open_critical_problems{workspace="default"} 0`)

	everywhere := shown + w.dump() + w.Output() + w.history(domain.WorkflowID(id)) + w.published()
	for _, secret := range []string{pagerdutytest.RoutingKey, webhooktest.Token, webhooktest.Secret[len("whsec_"):]} {
		assert.NotContains(t, everywhere, secret)
	}
}
