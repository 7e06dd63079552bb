package dashboard_test

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/activities/destinations"
	"earshot/api"
	"earshot/api/dashboard"
	"earshot/api/dashboard/session"
	"earshot/api/dashboard/simulate"
	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
	"earshot/internal/triage"
)

const (
	adminToken    = "an-admin-token-for-tests"
	twoWorkspaces = "workspaces: [{name: acme, domains: [acme.example]}, {name: globex, domains: [globex.example]}]\n"
)

var admin = auth.Grant("admin", domain.AllWorkspaces, domain.RoleAdmin)

// site is one API process with the dashboard on it.
type site struct {
	dashboard.Options
	t                *testing.T
	url, databaseURL string
	intake           *intake.Service
	pipeline         *triage.Pipeline
	publisher        *delivery.Publisher
	slack            *slacktest.Server
}

func newSite(t *testing.T) *site {
	t.Helper()
	return newSiteWith(t, twoWorkspaces)
}

func startSite(t *testing.T, databaseURL, token, settings string, env map[string]string) *site {
	t.Helper()
	e := api.New(func(context.Context) error { return nil })
	server := httptest.NewUnstartedServer(e)
	env["EARSHOT_LISTEN"], env["EARSHOT_DATA_DIR"] = server.Listener.Addr().String(), t.TempDir()
	env["EARSHOT_CONFIG"] = filepath.Join(env["EARSHOT_DATA_DIR"], "earshot.yaml")
	require.NoError(t, os.WriteFile(env["EARSHOT_CONFIG"], []byte(settings), 0o600))
	loaded, err := config.Load(func(name string) string { return env[name] })
	require.NoError(t, err)
	db, err := store.Open(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(db.Close)

	cfg, hub := config.NewLive(loaded), notify.NewHub(db.Pool)
	go hub.Run(t.Context())
	s := &site{t: t, databaseURL: databaseURL, intake: intake.New(db, cfg, hub), pipeline: triage.New(db, cfg, route.New(cfg))}
	s.publisher = delivery.New(db, cfg, route.New(cfg), destinations.All(db, s.standIns())...)
	s.Options = dashboard.Options{
		DB: db, Config: cfg, Hub: hub, Sessions: session.New(db, cfg, auth.New(db, hub, token)), Queries: query.New(db, cfg),
		Commands: command.New(db, cfg, hub, s.pipeline), Simulator: simulate.New(db, s.intake, s.pipeline, s.publisher),
		Doctor: &doctor.Service{DB: db, Config: cfg, Probes: destinations.Probes(db, destinations.Clients{})},
	}
	dashboard.Register(t.Context(), e, s.Options)
	server.Start()
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) standIns() destinations.Clients {
	s.slack = slacktest.New(slacktest.Options{})
	s.t.Cleanup(s.slack.Close)
	hub := githubtest.New(githubtest.Options{Repos: []string{"acme/api"}})
	s.t.Cleanup(hub.Close)
	issues, err := github.New(github.Options{Token: githubtest.Token, APIURL: hub.URL})
	require.NoError(s.t, err)
	return destinations.Clients{Slack: slack.New(slack.Options{Token: slacktest.BotToken, APIURL: s.slack.URL}), GitHub: issues}
}

func newSiteWith(t *testing.T, settings string) *site {
	t.Helper()
	t.Parallel()
	return startSite(t, pgtest.URL(t), adminToken, settings, map[string]string{})
}

func (s *site) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.DB.Pool.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}

// file triages a report whose title is also its operation, and returns the report's and the problem's ids.
func (s *site) file(workspace, title string, change ...func(*domain.Submission)) (reportID, problemID string) {
	s.t.Helper()
	reportID = s.submit(workspace, title, change...)
	problem, err := s.DB.ProblemOfReport(s.t.Context(), reportID)
	require.NoError(s.t, err)
	return reportID, problem
}

// submit is file for a report that may join no problem.
func (s *site) submit(workspace, title string, change ...func(*domain.Submission)) (reportID string) {
	s.t.Helper()
	sub := domain.Submission{
		Agent: domain.Agent{Vendor: "example", Product: "agent"}, Surface: "GET /" + title, Domain: workspace + ".example",
		Category: domain.CategoryFriction, Severity: domain.SeverityLow, Blame: domain.BlameAPI, Title: title,
	}
	for _, apply := range change {
		apply(&sub)
	}
	accepted, err := s.intake.Submit(s.t.Context(), intake.Request{Submission: sub, Source: "ip:192.0.2.1", Via: domain.ViaHTTP})
	require.NoError(s.t, err)
	require.NoError(s.t, s.pipeline.Triage(s.t.Context(), accepted.ID))
	return accepted.ID
}

func (s *site) run(cmd command.Command) command.Result {
	s.t.Helper()
	result, err := s.Commands.Run(s.t.Context(), admin, cmd)
	require.NoError(s.t, err)
	return result
}

func (s *site) token(workspace, role string) *query.Token {
	return s.run(command.Command{Action: command.CreateToken, Name: workspace + " " + role, Workspace: workspace, Role: role}).Token
}

// browser is a browser that runs no script.
type browser struct {
	*http.Client
	site *site
}

type reply struct {
	status int
	// path is where redirects ended, with its query.
	path   string
	header http.Header
	body   string
}

func (s *site) browser() *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	return &browser{Client: &http.Client{Jar: jar}, site: s}
}

func (s *site) signIn(token string) *browser {
	s.t.Helper()
	v := s.browser()
	require.Equal(s.t, http.StatusOK, v.post("/login", url.Values{"token": {token}}).status)
	return v
}

func (v *browser) get(path string) reply { return v.do(http.MethodGet, path, nil) }

func (v *browser) post(path string, form url.Values, headers ...string) reply {
	return v.do(http.MethodPost, path, form, headers...)
}

func (v *browser) do(method, path string, form url.Values, headers ...string) reply {
	t := v.site.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, v.site.url+path, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Request.URL.RequestURI(), response.Header, string(body)}
}

func (r reply) all(pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(r.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// titles are those of a list's rows.
func (r reply) titles() []string {
	return r.all(`class="title clip" href="[^"]*"><bdi class="agent">([^<]*)`)
}
