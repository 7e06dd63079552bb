package githubsync_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/activities/delivery/deliverytest"
	"earshot/activities/destinations"
	"earshot/activities/githubsync"
	"earshot/api/hooks"
	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/route"
	"earshot/internal/store"
)

const (
	repo     = "acme/api"
	secret   = "webhook-secret"
	settings = `
publishing: {github_interval: 1ms}
workspaces:
  - name: acme
    github: {repo: acme/api}
    source_paths:
      - {match: {path: "/v1/pay/**"}, paths: [pay/]}
      - {match: {path: "/v1/users/**"}, paths: [users/]}
`
)

// fixture runs each step by hand, so that a test decides the order in which things happen.
type fixture struct {
	*githubsync.Syncer
	*commandtest.Installation
	t         *testing.T
	github    *githubtest.Server
	dev       githubtest.Person
	hookURL   string
	publisher *delivery.Publisher
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return newFixtureWith(t, settings)
}

func newFixtureWith(t *testing.T, settings string) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, Installation: commandtest.NewWith(t, settings), github: githubtest.New(githubtest.Options{Repos: []string{repo, "acme/web"}})}
	f.dev = f.github.As("dev")
	f.github.SetPermission(repo, "dev", githubtest.PermissionWrite)
	client := f.newClient()
	f.publisher = delivery.New(f.DB, f.Config, route.New(f.Config), destinations.All(f.DB, destinations.Clients{GitHub: client})...)
	f.Syncer = githubsync.New(f.DB, f.Config, f.Commands, client)

	e := echo.New()
	hooks.RegisterGitHub(e, f.DB, secret)
	hooks := httptest.NewServer(e)
	f.hookURL = hooks.URL + "/hooks/github"
	t.Cleanup(hooks.Close)
	t.Cleanup(f.github.Close)
	return f
}

// newClient returns the client of one more process.
func (f *fixture) newClient() *github.Client {
	client, err := github.New(github.Options{Token: githubtest.Token, APIURL: f.github.URL, Throttle: f.DB.Throttle("github")})
	require.NoError(f.t, err)
	return client
}

// report files a report about a resource and returns its problem's id.
func (f *fixture) report(resource string) string {
	f.t.Helper()
	_, id := f.File(commandtest.Bug(resource))
	return id
}

// published returns a problem that has issue 1.
func (f *fixture) published() string {
	f.t.Helper()
	id := f.report("pay/charges")
	f.publish(id)
	require.Len(f.t, f.github.Issues(repo), 1)
	return id
}

func (f *fixture) until(holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(f.t, time.Now().Before(deadline), "gave up waiting")
	}
}

// publish makes every write that the problem needs.
func (f *fixture) publish(id string) {
	f.t.Helper()
	f.until(func() bool {
		return !deliverytest.Step(f.t.Context(), f.t, f.DB, f.publisher, id)
	})
}

// deliver sends webhooks that were held back, in the given order.
func (f *fixture) deliver(hooks ...githubtest.Delivery) {
	f.t.Helper()
	f.github.SetWebhook(f.hookURL, secret)
	defer f.github.SetWebhook("", "")
	for _, hook := range hooks {
		require.Equal(f.t, http.StatusOK, f.github.Deliver(hook).Status)
	}
}

// drain applies events until none waits.
func (f *fixture) drain() {
	f.t.Helper()
	f.until(func() bool {
		require.NoError(f.t, f.ApplyEvents(f.t.Context()))
		return f.Count(`SELECT count(*) FROM github_events WHERE event IS NOT NULL`) == 0
	})
}

func (f *fixture) hear(hooks ...githubtest.Delivery) {
	f.t.Helper()
	f.deliver(hooks...)
	f.drain()
}

// poll is hear for an installation that gets no webhooks.
func (f *fixture) poll(...githubtest.Delivery) {
	f.t.Helper()
	require.NoError(f.t, f.Poll(f.t.Context()))
	f.drain()
}

// eitherWay runs a story once with webhooks and once with polls.
func eitherWay(t *testing.T, story func(t *testing.T, f *fixture, learn func(...githubtest.Delivery))) {
	t.Parallel()
	t.Run("webhook", func(t *testing.T) { f := newFixture(t); story(t, f, f.hear) })
	t.Run("poll", func(t *testing.T) { f := newFixture(t); story(t, f, f.poll) })
}

// nextSecond waits until GitHub's clock, which counts whole seconds, has moved on.
func (f *fixture) nextSecond() {
	second := time.Now().Unix()
	f.until(func() bool { return time.Now().Unix() > second })
}

func (f *fixture) problem(id string) store.Problem {
	f.t.Helper()
	problem, err := f.DB.LockProblem(f.t.Context(), id)
	require.NoError(f.t, err)
	return problem
}

func (f *fixture) delivery(id string) store.Delivery {
	f.t.Helper()
	row, err := f.DB.LockIssueDelivery(f.t.Context(), id)
	require.NoError(f.t, err)
	return row
}

// commandsFromGitHub counts the audit entries that GitHub caused.
func (f *fixture) commandsFromGitHub() int {
	return f.Count(`SELECT count(*) FROM events WHERE actor LIKE 'github:%'`)
}
