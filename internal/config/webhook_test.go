package config_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
)

const hookSecret = "whsec_dGhlIHN0YW5kLWluJ3Mgc2lnbmluZyBzZWNyZXQu"

func TestBadRulesAndDestinationsAreRefusedWithKeyAndLine(t *testing.T) {
	faults := faultsOf(t, withFile(t, `workspaces:
  - webhooks:
      - url: hooks.acme.example/hunter2
        secret: hunter2
        events: [problem.closed]
      - {url: "${HOOK_URL}", secret: `+hookSecret+`}
      - {url: "https://a.example", secret: `+hookSecret+`, events: []}
      - {url: "https://a.example"}
    routes:
      - name: r
        match: {text: "?", error_code: key expired, status: slow}
        priority: p1
        alert: {when: sometimes}
        pagerduty: {routing_key: $hunter2, min_sources: 0}
`))
	want := map[string]int{
		"webhooks[0].url": 3, "webhooks[0].secret": 4, "webhooks[0].events[0]": 5, "webhooks[1].url": 6,
		"webhooks[2].events": 7, "webhooks[3].url": 8, "webhooks[3].secret": 8,
		"routes[0].match.text[0]": 11, "routes[0].match.error_code[0]": 11, "routes[0].match.status[0]": 11,
		"routes[0].priority": 12, "routes[0].alert.when": 13,
		"routes[0].pagerduty.routing_key": 14, "routes[0].pagerduty.min_sources": 14,
	}
	assert.Len(t, faults, len(want))
	for key, line := range want {
		assert.Contains(t, fmt.Sprint(faults), fmt.Sprintf("earshot.yaml:%d: workspaces[0].%s ", line, key))
	}
	assert.NotContains(t, fmt.Sprint(faults), "hunter2")
}

func TestAWebhooksNameHoldsNoTokenOfItsURL(t *testing.T) {
	cfg := load(t,
		`workspaces: {webhooks: {url: "https://u:hunter2@hunter2.hooks.example/${TOKEN}?k=hunter2", secret: "${S}"}}`,
		"TOKEN=hunter2", "S="+hookSecret)
	hook := cfg.Workspaces[0].Webhooks[0]
	assert.Regexp(t, `^default/hooks\.example-[0-9a-f]{8}$`, hook.ID())
	assert.Equal(t, domain.Topics, hook.Events)
	assert.NotContains(t, fmt.Sprintf("%+v", hook), "hunter2")
}

func TestRulesLoadWithoutTheirSecrets(t *testing.T) {
	e := withFile(t, `workspaces: {webhooks: {url: "${URL}", secret: "${S}"}, pagerduty: {routing_key: "${KEY}"}}`)
	assert.Len(t, faultsOf(t, e), 3)
	cfg, err := config.LoadRules(e.get)
	require.NoError(t, err)
	assert.NotEmpty(t, cfg.Workspaces[0].PagerDuty.Rule().Service)
}
