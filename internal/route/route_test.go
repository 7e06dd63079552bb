package route_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/route"
)

const description = `
openapi: 3.0.3
info: {title: Acme, version: "1"}
servers: [{url: "https://api.acme.example/v1"}]
tags: [{name: labels, x-owner: "@acme/print"}]
paths:
  /labels/{name}:
    get: {operationId: getLabel, tags: [labels]}
    delete: {operationId: voidLabel, tags: [labels], x-owner: ["@void-lead", billing]}
  /rates:
    x-source: ./ui/rates.css#L4
    get: {operationId: listRates}
`

// workspace loads one workspace, named default, from the keys given as a YAML mapping.
func workspace(t *testing.T, keys string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "earshot.yaml")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "api.yaml"), []byte(description), 0o600))
	require.NoError(t, os.WriteFile(path, []byte("workspaces: [{openapi: api.yaml, "+keys+"}]"), 0o600))
	cfg, err := config.Load(func(name string) string { return map[string]string{"EARSHOT_CONFIG": path}[name] })
	require.NoError(t, err)
	return cfg
}

func about(surface string, evidence ...string) route.Case {
	sub := bug("Fails", "", evidence...)
	sub.Surface = surface
	return route.Case{Workspace: domain.DefaultWorkspace, Report: sub}
}

func TestConditions(t *testing.T) {
	plain := about("POST /v1/payments/pay_81xQm/capture")
	outage := about("create_shipment")
	outage.Gateway, outage.Criticality = record(domain.OutcomeHTTPError, 503), domain.CriticalVerified
	outage.Gateway.Method, outage.Gateway.Path = "POST", "/v1/shipments"
	for _, c := range []struct {
		match string
		in    route.Case
		want  bool
	}{
		{`{}`, plain, true},
		{`{path: "/v1/payments/**"}`, plain, true},
		{`{path: "/v1/payments/**"}`, about("get https://API.acme.example/V1/Payments/?limit=1"), true},
		{`{path: "/v1/payments/**"}`, about("GET /v1/payments_v2"), false},
		{`{path: "/v1/payments/*"}`, plain, false},
		{`{path: "/v1/payments/{payment}/capture/"}`, plain, true},
		{`{path: "/v1/payments/:id/{capture,void}"}`, plain, true},
		{`{path: "/2024-01-01/charges/**"}`, about("GET /2024-01-01/charges/7"), true},
		{`{path: "/2024-01-01/charges/**"}`, about("GET /2025-01-01/charges/7"), false},
		{`{path: "/v1/labels/*"}`, about("GET /v1/labels/red"), true},
		{`{path: "/labels/*", method: delete}`, about("void_label"), true},
		{`{path: "**"}`, about("acme login"), false},
		{`{path: /v1/shipments, method: POST}`, outage, true},
		{`{method: [get, post]}`, plain, true},
		{`{method: GET}`, plain, false},
		{`{tool: "create_*"}`, outage, true},
		{`{tool: "create_*"}`, about("mcp__acme__create_order"), true},
		{`{tool: "*"}`, plain, false},
		{`{domain: "*.ACME.example"}`, plain, true},
		{`{domain: acme.example}`, plain, false},
		{`{category: [Bug, friction], severity: medium}`, plain, true},
		{`{category: bug, severity: high}`, plain, false},
		{`{category: other}`, plain, false},
		{`{critical: true}`, outage, true},
		{`{critical: true}`, plain, false},
		{`{critical: false, criticality: none}`, plain, true},
		{`{criticality: verified}`, outage, true},
		{`{criticality: claimed}`, outage, false},
		{`{agent: Contoso}`, plain, true},
		{`{agent: "*/task-*"}`, plain, true},
		{`{agent: fabrikam}`, plain, false},
		{`{status: 5XX}`, outage, true},
		{`{status: [401, 503]}`, outage, true},
		{`{status: [4xx, 500]}`, outage, false},
		{`{status: 5xx}`, about("GET /v1/x", "HTTP 500"), true},
	} {
		routed := route.Route(workspace(t, "routes: {name: r, match: "+c.match+"}"), c.in).Decide(nil)
		assert.Equal(t, c.want, routed.Name == "r", "%s on %s", c.match, c.in.Report.Surface)
	}
}

const owned = `slack: {channel: C0ALL}, github: {repo: acme/api, labels: [agent], assignees: [triager]},
  alert: {verified_only: true, min_sources: 2}, issue: {public_text: true},
  teams: [{name: "@acme/web", slack: {channel: C0WEB}}, {name: billing, slack: {channel: C0BILL}}],
  source_paths: [{match: {path: "/v1/pay/**"}, paths: api/pay.go}, {match: {path: /v1/theme}, paths: ui/a.css},
    {match: {path: /v1/free}, paths: /api/free/}, {match: {path: /v1/old}, paths: legacy}],
  routes: [
    {name: refunds, match: {path: /v1/pay/refunds}, team: billing, github: {repo: acme/pay, assignees: ["@pay-lead"]},
      alert: {verified_only: false}},
    {name: reads, match: {path: "/v1/pay/**", method: GET}, slack: {channel: C0READ}, github: {labels: [], assignees: []}},
    {name: late, match: {path: /v1/pay/refunds}}]`

const codeOwners = "\ufeff* @core\r\n**/*.css @acme/web\r\n[broken] @nobody\r\n!x @nobody\r\n/api/free/\r\n" +
	"/legacy/ @departed @acme/api ops@acme.example # comment\r\n"

func TestOwnerIsRouteThenCodeOwnersThenDefaults(t *testing.T) {
	cfg, repo := workspace(t, owned), route.NewRepository(codeOwners, nil)
	type target struct {
		team, channel     string
		owners, assignees []string
		reason            string
	}
	for surface, want := range map[string]target{
		"POST /v1/pay/refunds": {
			"billing", "C0BILL", []string{"@pay-lead"}, []string{"pay-lead"},
			"Route refunds matched path /v1/pay/refunds. The channel is that of billing.",
		},
		"GET /v1/pay": {
			"", "C0READ", []string{"@core"}, nil,
			"Route reads matched method GET, path /v1/pay/**. CODEOWNERS gives api/pay.go to @core.",
		},
		// A rule for **/*.css takes only its own files.
		"POST /v1/pay": {"", "C0ALL", []string{"@core"}, []string{"core"}, "No route matched. CODEOWNERS gives api/pay.go to @core."},
		"GET /v1/theme": {
			"@acme/web", "C0WEB", []string{"@acme/web"}, nil,
			"No route matched. CODEOWNERS gives ui/a.css to @acme/web. The channel is that of @acme/web.",
		},
		// Teams and e-mail addresses are named, never assigned.
		"GET /v1/old": {
			"@acme/api", "C0ALL", []string{"@departed", "@acme/api", "ops@acme.example"}, []string{"departed"},
			"No route matched. CODEOWNERS gives legacy to @departed, @acme/api, ops@acme.example.",
		},
		"GET /v1/free":  {"", "C0ALL", []string{"@triager"}, []string{"triager"}, "No route matched. The defaults of workspace default apply."},
		"GET /v1/other": {"", "C0ALL", []string{"@triager"}, []string{"triager"}, "No route matched. The defaults of workspace default apply."},
		"GET /v1/labels/red": {
			"@acme/print", "C0ALL", []string{"@acme/print"}, nil, "No route matched. x-owner gives GET /labels/{name} to @acme/print.",
		},
		"void_label": {
			"billing", "C0BILL", []string{"@void-lead", "billing"}, []string{"void-lead"},
			"No route matched. x-owner gives DELETE /labels/{name} to @void-lead, billing. The channel is that of billing.",
		},
		"/v1/rates": {
			"@acme/web", "C0WEB", []string{"@acme/web"}, nil,
			"No route matched. CODEOWNERS gives ui/rates.css to @acme/web. The channel is that of @acme/web.",
		},
	} {
		got := route.Route(cfg, about(surface)).Decide(repo)
		assert.Equal(t, want, target{got.Team, got.Channel, got.Owners, got.Assignees, got.Reason}, surface)
	}
}

func TestCatchAllOwnerTakesAProblemWithNoPath(t *testing.T) {
	routed := route.Route(workspace(t, "github: {repo: acme/api}"), about("GET /v1/other")).
		Decide(route.NewRepository("* @departed @acme/api\n/ui/ @web", nil))
	assert.Equal(t, "@acme/api", routed.Team)
	assert.Equal(t, []string{"departed"}, routed.Assignees)
}

func TestRouteInheritsOnlyWhatItLeavesOut(t *testing.T) {
	cfg := workspace(t, owned)
	refunds := route.Route(cfg, about("POST /v1/pay/refunds")).Decide(nil)
	assert.Equal(t, domain.AlertRule{MinSources: 2, RemindAfter: 4 * time.Hour}, refunds.Alert)
	assert.Equal(t, []string{"agent"}, refunds.Labels)
	assert.Equal(t, "acme/pay", refunds.Repo)
	assert.False(t, refunds.Issue.PublicText, "it was allowed for another repository")
	assert.Equal(t, []string{"api/pay.go"}, refunds.Paths)

	reads := route.Route(cfg, about("GET /v1/pay"))
	assert.Equal(t, []string{"refunds: path does not match"}, reads.Skipped)
	assert.Equal(t, domain.AlertRule{MinSources: 2, VerifiedOnly: true, RemindAfter: 4 * time.Hour}, reads.Decide(nil).Alert)
	assert.Empty(t, reads.Decide(nil).Labels)
	assert.True(t, reads.Decide(nil).Issue.PublicText)
}

func TestUnknownWorkspaceHasOnlyAReason(t *testing.T) {
	in := about("GET /v1/pay")
	in.Workspace = "gone"
	assert.Equal(t, domain.Route{Reason: "Workspace gone is not in the configuration."}, route.Route(workspace(t, owned), in).Decide(nil))
}

func TestStackFramesNameTheRepositorysFiles(t *testing.T) {
	const java = "svc/src/main/java/com/acme/pay/Charge.java"
	repo := route.NewRepository("", []string{
		"api/pay.go", "server.go", "app/views.py", "app/tax.py", "web/new/index.js", "lib/index.js", java,
		"svc/src/main/java/com/acme/ship/Charge.java", "app/models/order.rb", "src/Pay.php", "Api/Pay.cs", "src/pay.rs",
	})
	cfg := workspace(t, "name: default")
	for trace, want := range map[string][]string{
		"main.charge(0x1)\n\t/build/acme/api/pay.go:42 +0x1d\nnet/http.serve()\n\t/usr/local/go/src/net/http/server.go:9":          {"api/pay.go"},
		"Traceback (most recent call last):\n  File \"/srv/app/views.py\", line 3, in a\n  File \"/srv/app/tax.py\", line 9, in b": {"app/tax.py", "app/views.py"},
		"at pay (file:///app/web/new/index.js:4:11)\nat /app/node_modules/express/lib/index.js:2:1":                                {"web/new/index.js"},
		`at pay (C:\site\web\new\index.js:4:11)`:                                                               {"web/new/index.js"},
		"\tat com.acme.pay.Charge$1.run(Charge.java:42)":                                                       {java},
		"NoMethodError\napp/models/order.rb:12:in 'total'":                                                     {"app/models/order.rb"},
		"#0 /var/www/src/Pay.php(31): Pay->run()":                                                              {"src/Pay.php"},
		"at Api.Pay.Run() in /src/Api/Pay.cs:line 7":                                                           {"Api/Pay.cs"},
		"panicked at src/pay.rs:3:5":                                                                           {"src/pay.rs"},
		"index.js:4, Charge.java:1, /home/me/other/pay.go:1, myapi/pay.go:2, and app/tax.py is only mentioned": nil,
	} {
		quoted, err := json.Marshal(trace)
		require.NoError(t, err)
		for _, content := range []string{trace, `500 {"trace": ` + string(quoted) + `}`} {
			assert.Equal(t, want, route.Route(cfg, about("GET /v1/x", content)).Decide(repo).Paths, content)
		}
	}
}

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

func record(outcome domain.Outcome, status int) *domain.GatewayRecord {
	gw := &domain.GatewayRecord{Tool: "create_shipment", Outcome: outcome}
	if status != 0 {
		gw.StatusCode = &status
	}
	return gw
}
