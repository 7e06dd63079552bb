package agent

import (
	"encoding/json"
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
)

func TestKnownIssuesAreNamedCacheableAndFiltered(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Env.PublicURL = "https://feedback.acme.example"
	s := setup(t, cfg)
	list := "GET " + s.expect(200, "GET /.well-known/agent-feedback.json", "").text("known_issues_url")
	empty := s.expect(200, list, "")
	assert.Equal(t, []any{}, empty.at("data"))

	s.exec(`INSERT INTO problems (id, workspace, origin, first_seen, last_seen, spread_at, public, operation, workaround)
		VALUES ('prb_1', $1, $1, now(), now(), now(), true, 'POST /v1/orders/{id}/refunds', 'Cancel it.')`, cfg.Workspaces[0].Name)
	listed := s.expect(200, list, "", "If-None-Match: "+empty.header.Get("ETag"), "Authorization: Bearer the-apis-own")
	body, _ := json.Marshal(listed.body)
	assert.JSONEq(t, `{"data": [{"id": "prb_1", "title": null, "status": "open", "resolution": null,
		"workaround": "Cancel it.", "fixed_in": null}]}`, string(body))
	assert.Equal(t, "public, max-age=60", listed.header.Get("Cache-Control"))
	s.expect(304, list, "", "If-None-Match: W/"+listed.header.Get("ETag"))
	assert.Equal(t, 204, s.serve(newRequest("OPTIONS /api/v1/known-issues", "")).Code)

	for surface, n := range map[string]int{
		"post https://api.acme.example/v1/orders/1041/refunds?x=1": 1, "/v1/orders/:order/refunds/": 1, " ": 1,
		"GET /v1/orders/1041/refunds": 0, "POST /v1/orders": 0, "refund": 0, "\x00\xff": 0,
	} {
		assert.Len(t, s.expect(200, list+"?surface="+url.QueryEscape(surface), "").at("data"), n, surface)
	}
	s.expect(400, fmt.Sprintf("%s?surface=%0600d", list, 1), "")
}
