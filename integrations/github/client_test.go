package github_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
)

const repo = "acme/api"

func newClient(t *testing.T, o github.Options) *github.Client {
	t.Helper()
	client, err := github.New(o)
	require.NoError(t, err)
	return client
}

func setup(t *testing.T, o githubtest.Options) (*githubtest.Server, *github.Client) {
	t.Helper()
	o.Repos = []string{repo, "acme/web", "other/tools"}
	server := githubtest.New(o)
	t.Cleanup(server.Close)
	return server, newClient(t, github.Options{Token: githubtest.Token, APIURL: server.URL})
}

func draft(title string, reports int64) github.Draft {
	return github.RenderCard(domain.Card{Marker: "m1", Reports: reports, Report: domain.Submission{Title: title, Summary: "It fails."}})
}

func create(t *testing.T, client *github.Client) github.Issue {
	t.Helper()
	issue, err := client.Create(t.Context(), repo, draft("Orders fail", 1))
	require.NoError(t, err)
	return issue
}

func failure(t *testing.T, err error, class domain.FailureClass) domain.Failure {
	t.Helper()
	var f *domain.Failure
	require.ErrorAs(t, err, &f)
	assert.Equal(t, class, f.Class, f.Cause)
	assert.NotContains(t, f.Cause, githubtest.Token)
	return *f
}

func TestCreateOmitsEmptyLabelsAndAssignees(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	_, err := client.Create(t.Context(), repo, github.RenderCard(domain.Card{Route: domain.Route{Labels: []string{"", " "}, Assignees: []string{"dev"}}}))
	require.NoError(t, err)
	sent := server.Calls(githubtest.OpCreate)[0].Body
	assert.NotContains(t, sent, `"labels"`)
	assert.NotContains(t, sent, `"assignees"`)
}

func TestAssignSkipsWhoCannotBeAssigned(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	server.SetPermission(repo, "dev", githubtest.PermissionWrite)
	create(t, client)
	_, err := client.Assign(t.Context(), repo, 1, []string{"departed", "@acme/api", "a@acme.example"})
	require.NoError(t, err)
	assert.Empty(t, server.Calls(githubtest.OpAssign))

	server.As("lead").Edit(repo, 1, func(i *githubtest.Issue) { i.Assignees = []string{"lead"} })
	_, err = client.Assign(t.Context(), repo, 1, []string{"departed", "@dev"})
	require.NoError(t, err)
	assert.Equal(t, []string{"lead", "dev"}, server.Issue(repo, 1).Assignees)
}

func TestFindAdoptsOnlyOwnIssues(t *testing.T) {
	server, client := setup(t, githubtest.Options{PageSize: 1})
	body, began := draft("x", 1).Body, time.Now()
	server.As("stranger").Open(repo, githubtest.Issue{Body: body})
	server.As(githubtest.Login).Open(repo, githubtest.Issue{Body: "Quoting:\n" + body})
	server.As(githubtest.Login).Open(repo, githubtest.Issue{Body: body, PullRequest: true})
	server.Inject(githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 1})
	_, err := client.Create(t.Context(), repo, draft("x", 1))
	failure(t, err, domain.FailureUncertain)
	create(t, client)
	server.As("dev").Close(repo, 4, github.ReasonCompleted)

	server.Inject(githubtest.Fault{Op: githubtest.OpList, Status: 500, Times: 1})
	_, err = client.Find(t.Context(), repo, "m1", began)
	failure(t, err, domain.FailureRetry)

	server.AddToken("made-elsewhere", "")
	for _, finder := range []*github.Client{client, newClient(t, github.Options{Token: "made-elsewhere", APIURL: server.URL})} {
		found, err := finder.Find(t.Context(), repo, "m1", began)
		require.NoError(t, err)
		require.Len(t, found, 2)
		assert.Equal(t, []int{4, 5}, []int{found[0].Number, found[1].Number})
		assert.True(t, found[0].Closed)
	}
}

func TestHasCommentIgnoresCopies(t *testing.T) {
	server, client := setup(t, githubtest.Options{PageSize: 1})
	create(t, client)
	comment := github.RenderNotice(domain.Notice{Marker: "n1", Items: []domain.NoticeItem{{Kind: domain.EventRegressed}}})
	server.As("stranger").Comment(repo, 1, comment.Body)
	found, err := client.FindComment(t.Context(), repo, 1, "n1", time.Now().Add(-time.Hour))
	require.NoError(t, err)
	assert.Empty(t, found)

	id, err := client.Comment(t.Context(), repo, 1, comment)
	require.NoError(t, err)
	found, err = client.FindComment(t.Context(), repo, 1, "n1", time.Now().Add(-time.Hour))
	require.NoError(t, err)
	assert.Equal(t, id, found)

	for range 2 {
		require.NoError(t, client.DeleteComment(t.Context(), repo, id))
	}
	assert.Len(t, server.Issue(repo, 1).Comments, 1)
}

func TestRenamesAndTransfersAreFollowed(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	server.Rename(repo, "acme/core")
	assert.Equal(t, "acme/core", create(t, client).Repo)
	require.Len(t, server.Issues("acme/core"), 1)

	server.As("dev").Open("acme/web", githubtest.Issue{Title: "Unrelated"})
	server.As("dev").Transfer(repo, 1, "acme/web")
	_, err := client.Comment(t.Context(), repo, 1, github.Comment{Body: "News"})
	require.NoError(t, err)
	moved, err := client.Update(t.Context(), repo, 1, github.Edit{State: &github.State{Closed: true, Reason: github.ReasonNotPlanned}})
	require.NoError(t, err)
	there := server.Issue("acme/web", 2)
	assert.Equal(t, github.Issue{
		Repo: "acme/web", Number: 2, URL: there.URL, Closed: true, UpdatedAt: there.UpdatedAt,
		Fields: moved.Fields,
	}, moved)
	assert.Equal(t, "not_planned", there.Reason)
	assert.Len(t, there.Comments, 1)
}

func TestUnsafeRedirectsAreRefused(t *testing.T) {
	var reached atomic.Int32
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	elsewhere := httptest.NewServer(count)
	defer elsewhere.Close()
	mux := http.NewServeMux()
	mux.Handle("/repos/acme/api/issues/1/comments", http.RedirectHandler(elsewhere.URL+"/repos/acme/api/issues/1/comments", http.StatusTemporaryRedirect))
	mux.Handle("/repos/acme/api/issues/2/comments", http.RedirectHandler("/repos/acme/web/issues/9", http.StatusMovedPermanently))
	mux.Handle("/repos/acme/api/issues/3/comments", http.RedirectHandler("/repos/acme/api/issues/3/comments", http.StatusTemporaryRedirect))
	mux.Handle("/", count)
	api := httptest.NewServer(mux)
	defer api.Close()

	client := newClient(t, github.Options{Token: githubtest.Token, APIURL: api.URL})
	for number := 1; number <= 3; number++ {
		_, err := client.Comment(t.Context(), repo, number, github.Comment{Body: "News"})
		failure(t, err, domain.FailureOperator)
	}
	assert.Zero(t, reached.Load())
}

func TestFailuresAreClassed(t *testing.T) {
	type server = *githubtest.Server
	inject := func(f githubtest.Fault) func(server) { return func(s server) { s.Inject(f) } }
	edit := func(change func(*githubtest.Issue)) func(server) {
		return func(s server) { s.As("dev").Edit(repo, 1, change) }
	}
	for name, c := range map[string]struct {
		cause func(server)
		class domain.FailureClass
		says  string
	}{
		"revoked":    {server.RevokeTokens, domain.FailureOperator, "EARSHOT_GITHUB_TOKEN"},
		"archived":   {func(s server) { s.Configure(repo, githubtest.Settings{Archived: true}) }, domain.FailureOperator, "unarchive"},
		"issues off": {func(s server) { s.Configure(repo, githubtest.Settings{IssuesOff: true}) }, domain.FailureOperator, "turn them on"},
		"no access":  {func(s server) { s.SetPermission(repo, githubtest.Login, githubtest.PermissionNone) }, domain.FailureOperator, "has access"},
		"forbidden":  {inject(githubtest.Fault{Status: 403}), domain.FailureOperator, "write access"},
		"invalid":    {inject(githubtest.Fault{Status: 422}), domain.FailureOperator, "422"},
		"deleted":    {func(s server) { s.As("dev").Delete(repo, 1) }, domain.FailureGone, "deleted"},
		"locked":     {edit(func(i *githubtest.Issue) { i.Locked = true }), domain.FailureGone, "locked"},
		"full":       {edit(func(i *githubtest.Issue) { i.Comments = make([]githubtest.Comment, 2500) }), domain.FailureGone, "comments"},
		"502":        {inject(githubtest.Fault{Status: 502, Act: true}), domain.FailureUncertain, "502"},
		"dropped":    {inject(githubtest.Fault{Drop: true}), domain.FailureUncertain, "did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			s, client := setup(t, githubtest.Options{})
			create(t, client)
			c.cause(s)
			_, err := client.Comment(t.Context(), repo, 1, github.Comment{Body: "News"})
			assert.Contains(t, failure(t, err, c.class).Cause, c.says)
		})
	}
}

func TestTimeoutIsUncertainAndRefusedConnectionIsNot(t *testing.T) {
	var server *githubtest.Server
	var err error
	// On a busy machine, a short timeout can pass before anything is sent.
	for timeout := 100 * time.Millisecond; server == nil || len(server.Issues(repo)) == 0; timeout *= 2 {
		require.Less(t, timeout, time.Minute)
		server, _ = setup(t, githubtest.Options{})
		server.Inject(githubtest.Fault{DelayResponse: time.Hour})
		_, err = newClient(t, github.Options{Token: githubtest.Token, APIURL: server.URL, Timeout: timeout}).Create(t.Context(), repo, draft("x", 1))
	}
	failure(t, err, domain.FailureUncertain)

	server.Close()
	_, err = newClient(t, github.Options{Token: githubtest.Token, APIURL: server.URL}).Create(t.Context(), repo, draft("x", 1))
	failure(t, err, domain.FailureRetry)
}

func TestRateLimitsStopEveryCall(t *testing.T) {
	for _, status := range []int{403, 429} {
		for wait, limits := range map[time.Duration]githubtest.Limits{
			time.Hour:   {CallsPerHour: 1, Status: status},
			time.Minute: {WritesPerMinute: 1, Status: status},
		} {
			t.Run(fmt.Sprint(status, wait), func(t *testing.T) {
				server, client := setup(t, githubtest.Options{Limits: limits})
				create(t, client)
				_, err := client.Create(t.Context(), repo, draft("x", 1))
				assert.InEpsilon(t, wait.Seconds(), failure(t, err, domain.FailureThrottled).RetryAfter.Seconds(), 0.5)
				_, err = client.IsPublic(t.Context(), repo)
				failure(t, err, domain.FailureThrottled)
				assert.Len(t, server.Calls(), 2)
				assert.Len(t, server.Violations(), 1)
			})
		}
	}
	server, client := setup(t, githubtest.Options{})
	server.Inject(githubtest.Fault{Status: 429})
	_, err := client.IsPublic(t.Context(), repo)
	assert.Equal(t, time.Minute, failure(t, err, domain.FailureThrottled).RetryAfter)
}

func TestAppUsesEachOwnersInstallation(t *testing.T) {
	server, _ := setup(t, githubtest.Options{})
	client := newClient(t, github.Options{AppID: githubtest.AppID, AppKey: githubtest.AppKey(), APIURL: server.URL + "/"})
	server.Inject(githubtest.Fault{Op: githubtest.OpToken, Status: 502, Times: 1})
	_, err := client.Create(t.Context(), repo, draft("x", 1))
	failure(t, err, domain.FailureRetry)

	create(t, client)
	_, err = client.Create(t.Context(), "other/tools", draft("x", 1))
	require.NoError(t, err)
	found, err := client.Find(t.Context(), repo, "m1", time.Time{})
	require.NoError(t, err)
	assert.Len(t, found, 1)
	assert.Equal(t, githubtest.AppLogin, server.Issue(repo, 1).Author)
	assert.Len(t, server.Calls(githubtest.OpToken), 3)

	server.RevokeTokens()
	_, err = client.Create(t.Context(), repo, draft("x", 1))
	failure(t, err, domain.FailureRetry)
	create(t, client)

	server.Rename(repo, "other/api")
	_, err = client.IsPublic(t.Context(), repo)
	require.NoError(t, err, "the old installation's token finds nothing, and is dropped")
	assert.Equal(t, "other/api", create(t, client).Repo)

	_, err = client.Create(t.Context(), "acme/absent", draft("x", 1))
	assert.Contains(t, failure(t, err, domain.FailureOperator).Cause, "not installed")
}

func TestCheckSaysHowToFix(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	repos := map[string]string{repo: "", "a/public": "", "a/archived": "unarchive", "a/off": "turn them on", "a/read": "Write role"}
	for name := range repos {
		server.AddRepo(name)
	}
	repos["a/absent"] = "check the name"
	server.Configure("a/public", githubtest.Settings{Public: true})
	server.Configure("a/archived", githubtest.Settings{Archived: true})
	server.Configure("a/off", githubtest.Settings{IssuesOff: true})
	server.SetPermission("a/read", githubtest.Login, githubtest.PermissionRead)
	for name, fix := range repos {
		findings := client.Check(t.Context(), []string{name})
		require.Len(t, findings, 2)
		assert.Equal(t, fix == "", findings[1].OK, name)
		assert.Contains(t, findings[1].Fix, fix)
		assert.Equal(t, name == "a/public", strings.HasPrefix(findings[1].Detail, "public"))
	}
	assert.Empty(t, server.Calls(githubtest.Writes...))

	server.RevokeTokens()
	assert.Contains(t, client.Check(t.Context(), []string{repo})[1].Fix, "EARSHOT_GITHUB_TOKEN")
}

func TestNewNamesTheBadSetting(t *testing.T) {
	for setting, o := range map[string]github.Options{
		"EARSHOT_GITHUB_TOKEN":   {},
		"EARSHOT_GITHUB_APP_KEY": {AppID: 1, AppKey: "not a key"},
		"EARSHOT_GITHUB_API_URL": {Token: "t", APIURL: "github.example"},
	} {
		_, err := github.New(o)
		assert.ErrorContains(t, err, setting)
	}
}

func TestOnlyAnAnswerDecidesWhetherARepositoryIsPublic(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	server.Inject(githubtest.Fault{Op: githubtest.OpRepo, Status: http.StatusNotFound, Times: 1})
	public, err := client.IsPublic(t.Context(), repo)
	require.NoError(t, err, "a public repository is always found")
	assert.False(t, public)

	server.Inject(githubtest.Fault{Op: githubtest.OpRepo, Status: http.StatusBadGateway, Times: 1})
	_, err = client.IsPublic(t.Context(), repo)
	failure(t, err, domain.FailureRetry)
}
