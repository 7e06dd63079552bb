package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery/deliverytest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/problem"
	"earshot/internal/store"
	"earshot/internal/store/trends"
)

func (r reply) marks() []string { return r.all(`class="tag accent mark">([^<]*)`) }

// answer has an operator ask for evidence, and the agent attach some.
func (s *site) answer(reportID, problemID, content string) {
	s.t.Helper()
	ctx := s.t.Context()
	_, err := s.Commands.Commit(ctx, admin, command.Command{Action: command.AskProblem, ID: problemID})
	require.NoError(s.t, err)
	var entry int64
	require.NoError(s.t, s.DB.Pool.QueryRow(ctx, "SELECT id FROM outbox WHERE job = 'request-evidence'").Scan(&entry))
	_, err = s.pipeline.RequestEvidence(ctx, reportID, entry)
	require.NoError(s.t, err)
	require.Empty(s.t, s.signIn(adminToken).get("/").titles(), "it waits for the agent")
	_, err = s.intake.Attach(ctx, reportID, []domain.Evidence{{Type: domain.EvidenceReproSteps, Content: content}})
	require.NoError(s.t, err)
	require.NoError(s.t, s.pipeline.Triage(ctx, reportID))
}

// specific makes a report sure to join its problem even when that is closed.
func specific(sub *domain.Submission) {
	sub.Summary = "Expected 10 orders with limit=10, as the docs say. Got 200 OK with all 250 instead."
}

func TestWhatNeedsAPersonAgainReturnsToTheInboxUntilOneDecides(t *testing.T) {
	for mark, cause := range map[string]func(s *site, reportID, problemID string){
		"Regressed": func(s *site, _, id string) {
			s.run(command.Command{Action: command.Resolve, ID: id})
			s.file("acme", "orders", specific)
		},
		"Evidence arrived": func(s *site, reportID, id string) { s.answer(reportID, id, "1. Order twice") },
		"Back from snooze": func(s *site, _, id string) {
			s.run(command.Command{Action: command.Snooze, ID: id, Count: 1})
			s.file("acme", "orders", specific)
		},
		"Likely duplicate": func(s *site, _, id string) {
			s.exec("DELETE FROM suggestions")
			s.exec(`INSERT INTO suggestions SELECT id, $1, 'acme', 0.7, 'Alike.' FROM problems WHERE id < $1`, id)
		},
	} {
		t.Run(mark, func(t *testing.T) {
			s := newSite(t)
			v := s.signIn(adminToken)
			_, earlier := s.file("acme", "zebras")
			reportID, id := s.file("acme", "orders", specific)
			for _, accepted := range []string{earlier, id} {
				s.run(command.Command{Action: command.AcceptProblem, ID: accepted})
			}
			require.Empty(t, v.get("/").titles())

			cause(s, reportID, id)
			s.run(command.Command{Action: command.Note, ID: id, Text: "A note decides nothing."})
			inbox := v.get("/")
			assert.Equal(t, []string{"orders"}, inbox.titles())
			assert.Equal(t, []string{mark}, inbox.marks())
			assert.Equal(t, []string{"1"}, inbox.all(`class="size">(\d+)`))
			assert.Equal(t, []string{mark}, v.get("/problems/"+id).marks())

			assert.True(t, s.run(command.Command{Action: command.AcceptProblem, ID: id}).Changed)
			assert.Empty(t, v.get("/").titles())
			s.run(command.Command{Action: command.UndoProblem, ID: id})
			assert.Equal(t, []string{mark}, v.get("/").marks(), "an undo brings the mark back")
		})
	}
}

func TestAPageTellsAClearedListFromAClearedPageAndADisplacedRow(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, fixed := s.file("acme", "alpha")
	_, displaced := s.file("acme", "bravo")
	s.file("acme", "charlie")
	s.run(command.Command{Action: command.Resolve, ID: fixed})
	first := v.do(http.MethodGet, "/?limit=1&sort=newest", nil, "Earshot-Rows", fixed+" "+displaced)
	assert.Equal(t, []string{displaced}, first.all(`data-displaced="([^"]*)"`))

	s.run(command.Command{Action: command.Resolve, ID: displaced})
	assert.Equal(t, []string{"charlie"}, v.get(first.all(`rel="next" href="([^"]*)"`)[0]).titles())
}

func TestASearchFindsWhatAPersonHasInHand(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	reportID, id := s.file("acme", "pagination", func(sub *domain.Submission) {
		sub.Summary = "The cursor skips subscriptions."
		sub.Evidence = []domain.Evidence{{Type: domain.EvidenceHTTPSummary, Content: "HTTP/1.1 200\nX-Request-Id: req_8f3a2b91c4"}}
	})
	s.answer(reportID, id, "request_id=0b1c7e52-93aa-4c1d-8f20-6d7e5a4b3c21")
	s.run(command.Command{Action: command.AcceptProblem, ID: id})
	s.file("acme", "zebras")
	observed := domain.NewID(domain.ObservationPrefix, time.Now())
	s.exec(`INSERT INTO observations (id, workspace, origin, source, via, received_at, body, triaged_at, problem_id)
		VALUES ($1, 'acme', 'acme', 'ip:192.0.2.2', 'http', now(), '{}', now(), $2)`, observed, id)
	for _, path := range []string{
		"/?status=open&q=" + domain.ReceiptID(reportID), "/?q=" + domain.ReceiptID(observed),
		"/?q=req_8f3a2b91c4", "/reports?q=req_8f3a2b91c4", "/?q=0b1c7e52-93aa-4c1d-8f20-6d7e5a4b3c21",
		"/reports?q=subscri", "/reports?q=GINAT", "/?q=subscri",
	} {
		assert.Equal(t, []string{"pagination"}, v.get(path).titles(), path)
	}
	assert.Empty(t, v.get("/reports?q="+url.QueryEscape(`' & !:*`)).titles())
}

func TestATimelineNeverPassesALaterScoreOffAsTheFirst(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	reportID, id := s.file("acme", "orders")
	first := v.get("/reports/" + reportID).all(`Scores (\d\.\d\d)`)
	require.Len(t, first, 1)
	s.answer(reportID, id, "1. POST /v1/orders with currency EUR\n2. Read the 500")
	assert.Equal(t, first, v.get("/reports/"+reportID).all(`(?:Scores|went from) (\d\.\d\d)`))
}

func TestTimesAreReadInTheReadersZone(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, id := s.file("acme", "orders")
	zone, err := time.LoadLocation("America/Los_Angeles")
	require.NoError(t, err)
	now := time.Now().In(zone)
	for until, want := range map[string]time.Time{
		fmt.Sprint(now.Year()+1, "-01-05 09:00"): time.Date(now.Year()+1, 1, 5, 17, 0, 0, 0, time.UTC),
		"tomorrow":                               time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, zone),
	} {
		v.post("/commands", url.Values{"command": {"problem.snooze"}, "id": {id}, "until": {until}, "zone": {zone.String()}})
		problem, err := s.Queries.Problem(t.Context(), admin, id)
		require.NoError(t, err)
		assert.WithinDuration(t, want, problem.Snooze.Until, 0, until)
	}
}

func TestOtherEnvironmentsNeverCrowdOutAProductionRelease(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	s.file("acme", "orders")
	require.NoError(t, trends.Fold(t.Context(), s.DB, time.Now()))
	recorded := v.post("/commands", url.Values{"command": {"release.add"}, "release": {"v1"}, "workspace": {"acme"}, "released_at": {"2h ago"}})
	require.Equal(t, http.StatusOK, recorded.status, recorded.body)
	s.exec(`INSERT INTO releases (workspace, version, commit, environment, released_at)
		SELECT 'acme', 'rc' || n, '', 'staging', now() FROM generate_series(1, 600) n`)
	page := v.get("/trends")
	assert.Equal(t, "v1", page.all(`<td><strong>([^<]*)`)[0])
	chart := page.all(`data-chart="([^"]*)"`)[0]
	assert.Contains(t, chart, `"name":"v1"`)
	assert.NotContains(t, chart, `"name":"rc`)
}

func TestAWorkspacesPauseOutlastsThePauseOfAll(t *testing.T) {
	s := newSite(t)
	s.run(command.Command{Action: command.Pause, Workspace: "acme"})
	s.run(command.Command{Action: command.Pause, Workspace: "*"})
	s.run(command.Command{Action: command.Resume, Workspace: "*"})
	for workspace, want := range map[string]bool{"acme": true, "globex": false} {
		paused, err := s.DB.IsPaused(t.Context(), workspace)
		require.NoError(t, err)
		assert.Equal(t, want, paused, workspace)
	}
	_, err := s.Commands.Run(t.Context(), admin, command.Command{Action: command.Resume})
	assert.ErrorContains(t, err, "acme has a pause of its own")
}

func TestHealthCallsNothingWellThatItHasNotChecked(t *testing.T) {
	s := newSite(t)
	s.run(command.Command{Action: command.Pause, Workspace: "acme"})
	checks := s.signIn(adminToken).get("/parts/checks")
	assert.Subset(t, checks.all(`<strong>([^<]*)</strong><p class="muted">[^<]*</p></div> ?<span class="tag">Not checked`), []string{"Slack", "GitHub"})
	assert.Contains(t, checks.body, "<code>earshot resume</code>")
	assert.NotContains(t, checks.body, "`")
}

func TestAMendedSlackTokenBringsTheAlertAndNoStaleWarning(t *testing.T) {
	s := newSiteWith(t, routed)
	ctx := t.Context()
	s.slack.Inject(slacktest.Fault{Error: "invalid_auth"})
	_, id := s.file("acme", "orders", func(sub *domain.Submission) {
		sub.Category, sub.Severity, sub.Summary = domain.CategoryBug, domain.SeverityCritical, "Expected 200. Got HTTP 500 ledger_locked."
	})
	deliverytest.Step(ctx, t, s.DB, s.publisher, id)
	parked, err := s.Queries.Parked(ctx, admin, "")
	require.NoError(t, err)
	require.Len(t, parked.Deliveries, 1)
	warning, err := s.DB.OpenDigest(ctx, store.OpenDigestParams{
		ID: domain.NewID(domain.DigestPrefix, time.Now()), Workspace: "acme", Kind: domain.DigestWarning, Key: "slack",
		Text: "Deliveries are parked: " + parked.Deliveries[0].Reason, At: time.Now(), Route: domain.Route{Channel: "C0ALERTS"},
	})
	require.NoError(t, err)
	deliverytest.Step(ctx, t, s.DB, s.publisher, warning)

	s.slack.ClearFaults()
	s.run(command.Command{Action: command.RetryParked, Workspace: "acme"})
	for _, subject := range []string{warning, warning, id} {
		deliverytest.Step(ctx, t, s.DB, s.publisher, subject)
	}
	require.Len(t, s.slack.All(), 1)
	assert.Contains(t, s.slack.All()[0].Shown(), "orders")
}

func TestFailedCallsAreNotShownAsAgentsObservations(t *testing.T) {
	s := newSite(t)
	_, id := s.file("acme", "orders")
	require.NoError(t, s.DB.InTx(t.Context(), func(q *store.Queries) error {
		call := store.Observation{Source: "ip:192.0.2.2", Via: domain.ViaGateway, ReceivedAt: time.Now()}
		call.Body.Agent = domain.Agent{Vendor: "bystander", Product: "agent"}
		change, err := problem.Lock(t.Context(), q, id)
		require.NoError(t, err)
		change.AddObservation(&call)
		return change.Save(t.Context())
	}))
	s.exec(`INSERT INTO observations (id, workspace, origin, source, via, received_at, body, triaged_at, problem_id)
		VALUES ('obs_1', 'acme', 'acme', 'ip:192.0.2.2', 'gateway', now(), '{}', now(), $1)`, id)
	page := s.signIn(adminToken).get("/problems/" + id).body
	assert.Contains(t, page, "<dt>Failed calls</dt>")
	assert.NotContains(t, page, "<dt>Observations</dt>")
	assert.NotContains(t, page, "bystander")
}

func TestOneWorkspaceWithNoGatewaySeesNothingAboutSeveral(t *testing.T) {
	s := newSiteWith(t, "workspaces: [{name: acme}]")
	v := s.signIn(adminToken)
	_, id := s.file("acme", "orders")
	for _, path := range []string{"/", "/problems/" + id, "/trends", "/health", "/routes"} {
		page := strings.ToLower(v.get(path).body)
		for _, word := range []string{"platform", "gateway calls", "gateway has no record", `aria-label="workspace"`} {
			assert.NotContains(t, page, word, path)
		}
	}
	s.file("acme", "tunnel", func(sub *domain.Submission) { sub.Blame = domain.BlameRuntime })
	assert.Contains(t, v.get("/").body, `href="/platform"`, "a report that went there is never hidden")
}

func TestAnUnknownURLIsAPageForABrowserAndJSONForAProgram(t *testing.T) {
	v := newSite(t).browser()
	for accept, want := range map[string]string{"text/html,*/*": "text/html", "*/*": "application/json"} {
		missing := v.do(http.MethodGet, "/nowhere", nil, "Accept", accept)
		assert.Equal(t, http.StatusNotFound, missing.status)
		assert.Contains(t, missing.header.Get("Content-Type"), want)
	}
}

func TestReopeningWakesASnoozedProblem(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, id := s.file("acme", "orders")
	s.run(command.Command{Action: command.Snooze, ID: id, Until: "1d"})
	v.post("/commands", url.Values{"command": {"problem.status"}, "id": {id}, "status": {"open"}})
	assert.Equal(t, []string{"orders"}, v.get("/").titles())
}

func TestAReportNamesOnlyProblemsThatResembleIt(t *testing.T) {
	s := newSite(t)
	_, alike := s.file("acme", "alpha")
	_, unrelated := s.file("acme", "bravo")
	reportID, _ := s.file("acme", "orders")
	s.exec("UPDATE reports SET resembles = $1 WHERE id = $2",
		[]domain.Similar{{ProblemID: alike, Score: 0.4}, {ProblemID: unrelated, Score: 0.001}}, reportID)
	assert.Equal(t, []string{alike}, s.signIn(adminToken).get("/reports/"+reportID).all(`<code>(prb_\w+)`))
}
