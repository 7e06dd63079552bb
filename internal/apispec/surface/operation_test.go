package surface_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/apispec/surface"
)

func TestSpellingsOfOneOperationAgree(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"POST /v1/orders/{id}": {
			"POST /v1/orders/{id}", "post /v1/orders/ord_8Hq2/", " Post  /V1/Orders/481?expand=items#top", "POST /v1/orders/:orderId",
			"POST /v1/orders/<order id>", "`POST /v1/orders/${id}`", "POST https://api.acme.example:8443/v1/orders/ABC-12",
			"POST api.acme.example/v1/orders/3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f", "POST v1/orders/{{order}}", "POST:/v1/orders/1",
			"POST /v1/orders/[REDACTED:email]", "POST /v1/orders/WEB", "POST /V1/ORDERS/17", "POST /v1/orders/9 HTTP/1.1",
			"POST /v1/orders/ord_aBcDeFgH", "POST /v1/orders/abc123", "POST /v1/orders/ord_abc12",
			"curl -X POST https://api.acme.example/v1/orders/2", "POST {base}/v1/orders/*",
		},
		"/v1/orders":                    {"/v1/orders/", "https://api.acme.example/v1/orders?limit=5"},
		"GET /oauth2/s3/2fa/sha256":     {"GET /oauth2/s3/2fa/sha256"},
		"GET /v2beta1/jobs/{id}:cancel": {"GET /v2beta1/jobs/17:cancel", "GET /v2beta1/jobs/{job}:cancel"},
		"GET /v1/feed17/{id}":           {"GET /v1/feed17/feed17x9"},
		"create_order":                  {"create_order", "Create_Order()", "MCP tool: create_order", "mcp__acme__create_order"},
		"acme deploy":                   {"acme deploy --env prod", "$ acme deploy 4812", "acme deploy ./site/index.html"},
		"get the list":                  {"get the list"},
		"":                              {"", "  "},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, want, surface.Parse(spelling, nil).String(), spelling)
		}
	}
}

func TestTemplatesSettleSlugsAndNames(t *testing.T) {
	t.Parallel()
	templates := surface.NewTemplates([]surface.Template{
		{Method: "get", Path: "/v1/repos/{owner}/{repo}", Name: "getRepo"},
		{Method: "delete", Path: "/v1/repos/{owner}/{repo}"},
		{Method: "get", Path: "/v1/repos/search/recent"},
		{Method: "post", Path: "/v1/jobs/{job}:cancel"},
		{Method: "get", Path: "/teams/{team}"},
		{Method: "get", Path: "/v2/teams/{slug}"},
		{Method: "get", Path: "/api/v1/plans/{plan}"},
		{Method: "get", Path: "/api/users/{name}"},
		{Method: "get", Path: "/users/{login}"},
	})
	for spelling, want := range map[string]string{
		"GET /v1/repos/acme/widgets":   "GET /v1/repos/{owner}/{repo}",
		"GET /repos/acme/widgets":      "GET /v1/repos/{owner}/{repo}",
		"GET /v1/repos/search/widgets": "GET /v1/repos/{owner}/{repo}",
		"get_repo":                     "GET /v1/repos/{owner}/{repo}",
		"/v1/repos/acme/widgets":       "/v1/repos/{owner}/{repo}",
		"PUT /v1/repos/acme/widgets":   "PUT /v1/repos/{owner}/{repo}",
		"/v1/repos/Search/recent/":     "GET /v1/repos/search/recent",
		"POST /v1/jobs/nightly:cancel": "POST /v1/jobs/{job}:cancel",
		"GET /api/v3/teams/blue":       "GET /teams/{team}",
		"GET /teams/blue":              "GET /teams/{team}",
		"GET /v2/teams/blue":           "GET /v2/teams/{slug}",
		"GET /api/v2/teams/blue":       "GET /v2/teams/{slug}",
		"GET /v1/plans/gold":           "GET /api/v1/plans/{plan}",
		"GET /v2/plans/gold":           "GET /v2/plans/gold",
		"GET /users/ann":               "GET /users/{login}",
		"GET /api/users/ann":           "GET /api/users/{name}",
		"GET /v2/repos/acme/widgets":   "GET /v2/repos/acme/widgets",
		"list_repos":                   "list_repos",
	} {
		assert.Equal(t, want, surface.Parse(spelling, templates).String(), spelling)
	}
}

func TestParsingAPathAgainChangesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		surface.Parse(rapid.String().Draw(t, "anything"), nil)
		path := rapid.StringMatching(`(GET |post |)(/([a-z]{1,8}|[a-z]{2,3}_[0-9]{1,5}|:[a-z]{2}|v[12])){1,6}/?`).Draw(t, "path")
		once := surface.Parse(path, nil)
		require.Equal(t, once, surface.Parse(once.String(), nil))
	})
}
