package dashboard_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery/deliverytest"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/command"
	"earshot/internal/store/trends"
)

const routed = `
workspaces:
  - name: acme
    domains: ["*.acme.example", acme.example]
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    teams: [{name: payments, slack: {channel: C0PAYMENTS}}]
    routes:
      - {name: billing, match: {path: /v1/invoices}, team: payments}
      - {name: trial, match: {path: /v1/beta}, preview: true}
  - {name: globex, domains: [globex.example], require_token: true}
`

// verdicts are a dry run's, for Slack and then GitHub.
func (r reply) verdicts() []string { return r.all(`</strong> <span class="tag[^"]*">([^<]*)`) }

func TestRoutesNameTheChannelThatAProblemReallyGets(t *testing.T) {
	s := newSiteWith(t, routed)
	_, id := s.file("acme", "v1/invoices")
	problem, err := s.Queries.Problem(t.Context(), admin, id)
	require.NoError(t, err)
	require.Equal(t, "C0PAYMENTS", problem.Route.Channel)
	assert.Equal(t, []string{"C0PAYMENTS", "C0ALERTS", "C0ALERTS"}, s.signIn(adminToken).get("/routes").all(`<td>(C0\w+)`))
}

func TestADryRunSaysWhatThePublisherWouldDo(t *testing.T) {
	s := newSiteWith(t, routed)
	v, form := s.signIn(adminToken), trial("acme.example")
	assert.Equal(t, []string{"Would alert C0ALERTS", "Would post to acme/api"}, v.post("/simulator/try", form).verdicts())
	s.run(command.Command{Action: command.Pause, Workspace: "acme"})
	assert.Equal(t, []string{"Paused", "Paused"}, v.post("/simulator/try", form).verdicts())
	s.run(command.Command{Action: command.Resume, Workspace: "acme"})
	require.Empty(t, s.slack.All())

	id := v.post("/simulator/send", form).all(`/reports/(\w+)`)[0]
	require.NoError(t, s.pipeline.Triage(t.Context(), id))
	deliverytest.Flush(t.Context(), t, s.DB, s.publisher)
	require.Len(t, s.slack.All(), 1)
	assert.Equal(t, []string{"Nothing new", "Nothing new"}, v.post("/simulator/try", form).verdicts())

	form = trial("acme.example")
	form.Set("subject.surface", "GET /v1/beta")
	form.Set("content.title", "Listing flags times out")
	form.Set("evidence.content", "GET /v1/beta -> HTTP 504")
	other := v.post("/simulator/try", form)
	assert.Equal(t, []string{"Only a preview", "Only a preview"}, other.verdicts())
	assert.Contains(t, other.body, "its route is set to preview")
}

func TestADryRunOffersOnlyWhatCanBeSentAndShowsOnlyWhatMayBeSeen(t *testing.T) {
	s := newSiteWith(t, routed)
	guarded := s.signIn(adminToken).post("/simulator/try", trial("globex.example")).body
	assert.Contains(t, guarded, "only with an agent token")
	assert.NotContains(t, guarded, "Send it for real")

	form := trial("acme.example")
	form.Set("signal.blame", "runtime")
	blamed := s.signIn(s.token("acme", "operator").Secret).post("/simulator/try", form)
	assert.Equal(t, http.StatusOK, blamed.status)
	assert.Contains(t, blamed.body, "go to the workspace platform")
	assert.Empty(t, blamed.verdicts())
}

func TestThePlatformIsOfferedEveryWorkspaceForAnUnclaimedDomain(t *testing.T) {
	s := newSite(t)
	_, id := s.file("unclaimed", "orders")
	page := s.signIn(s.token("platform", "operator").Secret).get("/problems/" + id)
	assert.Equal(t, []string{"acme", "globex"}, page.all(`Hand to (\w+)`))
}

func TestTheFirstReportGoesWhereItsSenderIsLooking(t *testing.T) {
	s := newSiteWith(t, routed)
	for _, workspace := range []string{"acme", "globex"} {
		page := s.signIn(s.token(workspace, "viewer").Secret).get("/")
		sub, err := protocol.ParseFeedback([]byte(page.all(`(?s)-d &#39;(.*?)&#39;`)[0]))
		require.NoError(t, err)
		assert.Equal(t, workspace, s.Config.Get().Origin(sub.Domain).Name)
		assert.Equal(t, workspace == "globex", len(page.all(`(Authorization)`)) > 0)
	}
	s.file("unclaimed", "orders")
	assert.Contains(t, s.signIn(adminToken).get("/").body, "1 problem in the platform")
}

func TestTrendsIgnoreABlockedSourceAndLetterCase(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	s.file("acme", "orders")
	s.file("acme", "orders", func(sub *domain.Submission) { sub.Agent.Vendor = "EXAMPLE" })
	s.run(command.Command{Action: command.Block, Workspace: "globex", Source: "ip:192.0.2.1"})
	for range 3 {
		s.submit("globex", "spam", func(sub *domain.Submission) {
			sub.Category, sub.Agent.Vendor = domain.CategoryOther, "spammer"
		})
	}
	require.NoError(t, trends.Fold(t.Context(), s.DB, time.Now()))
	page := v.get("/trends")
	assert.Equal(t, []string{"2", "1", "50%", "–"}, page.all(`<dd><strong>([^<]*)`))
	links := page.all(`class="clip" href="([^"]*)"`)
	require.Len(t, links, 3, "one operation, one category and one agent")
	for _, link := range links {
		assert.Len(t, v.get(link).titles(), 2, link)
	}
	for _, path := range []string{"/trends?workspace=acmee", "/?workspace=acmee"} {
		assert.Equal(t, http.StatusNotFound, v.get(path).status, path)
	}
}

func TestAnAlertNamesAnOwnerOnce(t *testing.T) {
	s := newSiteWith(t, `workspaces: [{name: acme, slack: {channel: C0ALERTS}, routes: [{name: all, match: {method: POST}, team: "@acme/pay"}]}]`)
	assert.Equal(t, []string{"acme/pay"}, s.signIn(adminToken).post("/simulator/try", trial("acme.example")).
		all(`Owner</span><span[^>]*>\s*@[^a<]*([^<]*)`))
}
