package github_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
)

func TestCheckFindsATokenWithLessAccessThanItsAccount(t *testing.T) {
	server, _ := setup(t, githubtest.Options{})
	server.As("dev").Push(repo, "Start", map[string]string{"main.go": ""})
	for name, c := range map[string]struct {
		denied           []githubtest.Op
		writes, mentions bool
	}{
		"whole":       {nil, true, true},
		"read-only":   {githubtest.Writes, false, true},
		"no-contents": {[]githubtest.Op{githubtest.OpCommits, githubtest.OpTree, githubtest.OpContents}, false, true},
		"no-members":  {[]githubtest.Op{githubtest.OpTeam}, true, false},
	} {
		server.AddToken("github_pat_"+name, githubtest.Login, c.denied...)
		client := newClient(t, github.Options{Token: "github_pat_" + name, APIURL: server.URL})
		assert.Equal(t, c.writes, client.Check(t.Context(), []string{repo})[1].OK, name)
		assert.Equal(t, c.mentions, client.CheckTeam(t.Context(), repo, "acme/payments").OK, name)
	}
	assert.Empty(t, server.Issues(repo))
}

func TestATruncatedListOfFilesIsCompleted(t *testing.T) {
	server, client := setup(t, githubtest.Options{TreeSize: 2})
	files := map[string]string{"go.mod": "", "a/one.go": "", "a/b/two.go": "", "a/b/c/three.go": "", "z/last.go": ""}
	server.As("dev").Push(repo, "Start", files)
	ownership, err := client.Ownership(t.Context(), repo, "main", "")
	require.NoError(t, err)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(files)), ownership.Files)
}

func TestCommentsFollowATransferredIssue(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	create(t, client)
	server.As("dev").Transfer(repo, 1, "acme/web")
	_, err := client.Comment(t.Context(), repo, 1, github.Comment{Body: "Fixed."})
	require.NoError(t, err)
	assert.Len(t, server.Issues("acme/web")[0].Comments, 1)
	_, listed, err := client.Commands(t.Context(), repo, 1)
	require.NoError(t, err)
	assert.Equal(t, 1, listed)
}

func TestAnAppFindsItsOwnIssue(t *testing.T) {
	server, _ := setup(t, githubtest.Options{})
	client := newClient(t, github.Options{AppID: githubtest.AppID, AppKey: githubtest.AppKey(), APIURL: server.URL})
	create(t, client)
	found, err := client.Find(t.Context(), repo, "m1", time.Time{})
	require.NoError(t, err)
	assert.Len(t, found, 1)
}

func TestADeploymentCanSayThatItIsProduction(t *testing.T) {
	for flag, want := range map[bool]string{true: "production", false: "blue"} {
		body := fmt.Appendf(nil, `{"action": "created", "repository": {"full_name": "acme/api"}, "sender": {"login": "dev"},
			"deployment": {"ref": "v1", "environment": "blue", "production_environment": %t},
			"deployment_status": {"state": "success", "created_at": "2026-01-01T00:00:00Z"}}`, flag)
		mac := hmac.New(sha256.New, []byte("secret"))
		mac.Write(body)
		header := http.Header{}
		header.Set("X-GitHub-Event", "deployment_status")
		header.Set("X-GitHub-Delivery", "1")
		header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		event, err := github.ReadWebhook(header, body, "secret")
		require.NoError(t, err)
		assert.Equal(t, want, event.Release.Environment)
	}
}
