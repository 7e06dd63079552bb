package dashboard_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/store/trends"
)

func TestEachViewListsItsOwnProblems(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	assert.Contains(t, v.get("/").body, "No agent has reported anything yet")
	ids := map[string]string{}
	for _, title := range []string{"open", "accepted", "snoozed", "fixed", "held", "latent"} {
		_, ids[title] = s.file("acme", title)
	}
	s.file("globex", "elsewhere", func(sub *domain.Submission) { sub.Category, sub.Severity = domain.CategoryBug, domain.SeverityCritical })
	s.file("acme", "gateway", func(sub *domain.Submission) { sub.Blame = domain.BlameRuntime })
	s.run(command.Command{Action: command.AcceptProblem, ID: ids["accepted"]})
	s.run(command.Command{Action: command.Snooze, ID: ids["snoozed"]})
	s.run(command.Command{Action: command.Resolve, ID: ids["fixed"]})
	for title, sql := range map[string]string{
		"held":   "INSERT INTO deliveries (subject_id, destination, workspace, state) VALUES ($1, 'slack', 'acme', 'held')",
		"fixed":  "INSERT INTO deliveries (subject_id, destination, workspace, storm_id) VALUES ($1, 'slack', 'acme', 'bul_1')",
		"latent": "UPDATE problems SET latent = true WHERE id = $1",
	} {
		_, err := s.DB.Pool.Exec(t.Context(), sql, ids[title])
		require.NoError(t, err)
	}
	for path, titles := range map[string][]string{
		"/":                                    {"open", "held", "elsewhere"},
		"/?status=Reviewed":                    {"accepted"},
		"/?status=snoozed":                     {"snoozed"},
		"/?status=resolved":                    {"fixed"},
		"/?workspace=*":                        {"open", "held", "elsewhere", "gateway"},
		"/?workspace=ACME":                     {"open", "held"},
		"/?critical=yes":                       {"elsewhere"},
		"/?category=bug&agent=example/agent":   {"elsewhere"},
		"/?operation=GET+/open&from=1h&to=now": {"open"},
		"/?to=2d":                              nil,
		"/?q=fixed":                            {"fixed"},
		"/?q=" + ids["accepted"]:               {"accepted"},
		"/?workspace=acme&storm=bul_1":         {"fixed"},
		"/held":                                {"held"},
		"/platform":                            {"gateway"},
		"/reports?status=reviewed":             {"accepted"},
		"/reports?workspace=platform":          {"gateway"},
	} {
		assert.ElementsMatch(t, titles, v.get(path).titles(), path)
	}
	assert.Equal(t, []string{"3", "1", "1"}, v.get("/").all(`class="size">(\d+)`))

	first := v.get("/?limit=2")
	assert.ElementsMatch(t, []string{"open", "held", "elsewhere"}, append(first.titles(), v.get(first.all(`rel="next" href="([^"]*)"`)[0]).titles()...))

	refused := v.get("/?from=soonish&q=open")
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.body, "From: write a date")
	assert.Contains(t, refused.body, `name="q" value="open"`)
}

func TestAWorkspaceSeesAndTouchesNothingOfAnother(t *testing.T) {
	s := newSite(t)
	_, own := s.file("acme", "alpha")
	report, problem := s.file("globex", "confidential")
	require.NoError(t, trends.Fold(t.Context(), s.DB, time.Now()))
	v, owner := s.signIn(s.token("acme", "admin").Secret), s.signIn(adminToken)
	for _, path := range []string{
		"/", "/?workspace=*", "/?workspace=globex", "/?q=" + problem, "/reports", "/reports?q=" + report, "/problems/" + problem,
		"/reports/" + report, "/trends", "/trends?workspace=globex", "/parts/suggestions",
	} {
		assert.NotContains(t, v.get(path).body, "confidential", path)
		assert.Contains(t, owner.get(path).body, "confidential", path)
	}
	for _, path := range []string{"/", "/routes", "/health", "/tokens", "/simulator", "/parts/checks", "/parts/candidates?problem=" + own} {
		page := v.get(path)
		assert.Equal(t, http.StatusOK, page.status, path)
		assert.NotContains(t, page.body, "globex", path)
	}
	assert.Equal(t, http.StatusNotFound, v.get("/parts/candidates?problem="+problem).status)
	assert.Equal(t, http.StatusNotFound, v.post("/commands", url.Values{"command": {"problem.resolve"}, "id": {problem}}).status)
	assert.Equal(t, http.StatusNotFound, v.post("/simulator/try", trial("globex.example")).status)

	viewer := s.signIn(s.token("acme", "viewer").Secret)
	assert.NotContains(t, viewer.get("/problems/"+own).body, "/commands")
	assert.Equal(t, http.StatusForbidden, viewer.post("/commands", url.Values{"command": {"problem.resolve"}, "id": {own}}).status)
	assert.Contains(t, viewer.post("/commands", url.Values{"command": {"problem.undo"}, "id": {own}}).body, "needs the operator role")
	assert.Equal(t, http.StatusForbidden, viewer.post("/simulator/send", trial("acme.example")).status)
	assert.Equal(t, "/platform", s.signIn(s.token("platform", "viewer").Secret).get("/").path)
}

func trial(host string) url.Values {
	return url.Values{
		"reporter.agent_vendor": {"example"}, "reporter.agent_product": {"agent"}, "subject.surface": {"POST /v1/orders"}, "subject.domain": {host},
		"signal.category": {"bug"}, "signal.severity": {"critical"}, "signal.confidence": {"0.8"}, "content.title": {"Creating an order returns 500"},
		"evidence.type": {"http_summary"}, "evidence.content": {"POST /v1/orders\r\nAuthorization: Bearer hunter2hunter2hunter2"},
	}
}

func TestADryRunStoresNothingAndForeseesWhatSendingDoes(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	dry := v.post("/simulator/try", trial("acme.example")).body
	for _, text := range []string{"It would be a new one.", "Only a preview", "Claimed", "REDACTED"} {
		assert.Contains(t, dry, text)
	}
	assert.NotContains(t, dry, "hunter2")
	var rows int
	require.NoError(t, s.DB.Pool.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM reports) + (SELECT count(*) FROM problems) +
		(SELECT count(*) FROM outbox) + (SELECT count(*) FROM deliveries) + (SELECT count(*) FROM trend_changes)`).Scan(&rows))
	assert.Zero(t, rows)

	id := v.post("/simulator/send", trial("acme.example")).all(`/reports/(\w+)`)[0]
	assert.Contains(t, v.get("/reports/"+id).body, "waits in the backlog")
	require.NoError(t, s.pipeline.Triage(t.Context(), id))
	again := v.post("/simulator/try", trial("acme.example")).body
	assert.Contains(t, again, "Joins")

	untitled := trial("acme.example")
	untitled.Del("content.title")
	assert.Contains(t, v.post("/simulator/try", untitled).body, "title is required")
}

func TestTheStreamSignalsChangesAndEndsWithItsSession(t *testing.T) {
	s := newSite(t)
	token := s.token("acme", "viewer")
	response, err := s.signIn(token.Secret).Get(s.url + "/live")
	require.NoError(t, err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	signal := func() bool { return lines.Scan() && lines.Text() == "data: changed" && lines.Scan() }
	require.True(t, signal())
	s.file("acme", "alpha")
	require.True(t, signal())
	s.run(command.Command{Action: command.RevokeToken, ID: token.ID})
	signals := 0
	for signal() {
		signals++
		require.Less(t, signals, 3)
	}
}

func TestAssetsAreServedAndNothingBesideThem(t *testing.T) {
	v := newSite(t).signIn(adminToken)
	paths := v.get("/trends").all(`(?:src|href)="(/assets/[^"]*)"`)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		assert.Contains(t, v.get(path).header.Get("Cache-Control"), "immutable", path)
	}
	for _, path := range []string{"/assets/v/", "/assets/v/vendor", "/assets/v/%2e%2e/guard.go"} {
		assert.Equal(t, http.StatusNotFound, v.get(path).status, path)
	}
}

func TestTheLinkToReportsDropsTheFiltersThatOnlyProblemsHave(t *testing.T) {
	links := regexp.MustCompile(`href="/reports\?[^"]*"`).
		FindAllString(newSite(t).signIn(adminToken).get("/?q=orders&latent=true&team=pay").body, -1)
	require.NotEmpty(t, links)
	assert.Contains(t, fmt.Sprint(links), "q=orders")
	assert.NotRegexp(t, "latent|team", fmt.Sprint(links))
}
