package githubtest_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
)

const repo = "acme/api"

func start(t *testing.T, o githubtest.Options) *githubtest.Server {
	t.Helper()
	o.Repos = []string{repo}
	s := githubtest.New(o)
	t.Cleanup(s.Close)
	return s
}

// send calls the repository's issues, and follows no redirect.
func send(t *testing.T, s *githubtest.Server, method, body string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+"/repos/"+repo+"/issues", strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+githubtest.Token)
	resp, err := http.DefaultTransport.RoundTrip(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return resp.StatusCode, strings.TrimSpace(string(answer))
}

func TestInvalidIssuesAreRefusedAndRecorded(t *testing.T) {
	s := start(t, githubtest.Options{})
	for field, body := range map[string]string{
		"title":     fmt.Sprintf(`{"title": %q}`, strings.Repeat("漢", 257)),
		"body":      fmt.Sprintf(`{"title": "x", "body": %q}`, strings.Repeat("x", 65537)),
		"labels":    `{"title": "x", "labels": [""]}`,
		"assignees": `{"title": "x", "assignees": ["departed"]}`,
	} {
		status, answer := send(t, s, "POST", body)
		assert.Equal(t, 422, status)
		assert.Contains(t, answer, `"field":"`+field+`"`)
	}
	assert.Empty(t, s.Issues(repo))
	assert.Len(t, s.Violations(), 4)
}

func TestLabelsNeedPushAccess(t *testing.T) {
	s := start(t, githubtest.Options{})
	s.SetPermission(repo, githubtest.Login, githubtest.PermissionRead)
	send(t, s, "POST", `{"title": "x", "labels": ["bug"]}`)
	assert.Empty(t, s.Issue(repo, 1).Labels)
}

func TestListsLagAndRenamesRedirect(t *testing.T) {
	s := start(t, githubtest.Options{ListLag: time.Hour})
	send(t, s, "POST", `{"title": "new"}`)
	_, listed := send(t, s, "GET", "")
	assert.Equal(t, "[]", listed)
	s.SetListLag(0)
	_, listed = send(t, s, "GET", "")
	assert.Contains(t, listed, `"new"`)

	s.Rename(repo, "acme/core")
	for method, want := range map[string]int{"GET": 301, "POST": 307} {
		status, _ := send(t, s, method, "")
		assert.Equal(t, want, status)
	}
}

func TestHurryAndCallsDuringARetryAfterAreViolations(t *testing.T) {
	s := start(t, githubtest.Options{Limits: githubtest.Limits{WriteGap: time.Hour}})
	send(t, s, "POST", `{"title": "x"}`)
	send(t, s, "POST", `{"title": "y"}`)
	require.Len(t, s.Violations(), 1)

	s.Inject(githubtest.Fault{Status: 429, RetryAfter: time.Hour, Times: 1})
	for deadline := time.Now().Add(time.Minute); len(s.Violations()) == 1; time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline))
		_, answer := send(t, s, "GET", "")
		assert.Contains(t, answer, "secondary-rate-limits")
	}
	assert.Contains(t, s.Violations()[1], "Retry-After")
}

func TestChanceIsRepeatable(t *testing.T) {
	run := func() (statuses []int) {
		s := start(t, githubtest.Options{Seed: 7})
		s.Inject(githubtest.Fault{Status: 502, Chance: 0.5})
		for range 20 {
			status, _ := send(t, s, "GET", "")
			statuses = append(statuses, status)
		}
		return statuses
	}
	first := run()
	assert.Subset(t, first, []int{200, 502})
	assert.Equal(t, first, run())
}
