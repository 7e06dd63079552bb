package e2e

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
)

func TestEarshotRunsOnTemporalsOwnServerByItsStandardSettings(t *testing.T) {
	cli, address := rig.Tool(t, "temporal"), rig.FreeAddress()
	w := newWorld(t, setup{before: func(w *world) {
		_, port, _ := net.SplitHostPort(address)
		server := &rig.Process{Path: cli, Args: []string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "-n", "acme"}}
		server.Ready = func() bool { return strings.Contains(server.Output(), ":"+port) }
		require.NoError(t, server.Start())
		t.Cleanup(func() {
			assert.NoError(t, w.Stop())
			server.Kill()
		})
		w.Env = append(w.Env, "TEMPORAL_ADDRESS="+address, "TEMPORAL_NAMESPACE=acme")
	}})
	filed := w.file(critical(1))
	w.alerts(1)
	w.issues(1)
	assert.NotContains(t, w.Output(), "embedded Temporal")
	assert.Contains(t, w.showWorkflow(cli, "report/"+*filed.FeedbackID), "WorkflowExecutionStarted")
}

func (w *world) showWorkflow(cli, id string) string {
	env, err := w.TemporalEnv()
	require.NoError(w.t, err)
	out, err := rig.Command(cli, env, "workflow", "show", "--workflow-id", id).CombinedOutput()
	require.NoError(w.t, err, "%s", out)
	return string(out)
}

func TestTemporalsCLIReachesTheEmbeddedServerAndItsShellCanStillStartEarshot(t *testing.T) {
	cli := rig.Tool(t, "temporal")
	w := newWorld(t, setup{})
	filed := w.file(defect(1))
	assert.Contains(t, w.showWorkflow(cli, "report/"+*filed.FeedbackID), "WorkflowExecutionStarted")
	env, err := w.TemporalEnv()
	require.NoError(t, err)
	w.restart(env...)
	w.file(defect(2))
}

func TestEveryLinkStaysUnderThePathOfThePublicURL(t *testing.T) {
	const base = "/tools/earshot"
	w := newWorld(t, setup{before: func(w *world) { w.Env = append(w.Env, "EARSHOT_PUBLIC_URL="+w.URL+base) }})
	filed := w.file(critical(1))
	accepted := w.call(http.StatusCreated, http.MethodPost, base+"/api/v1/feedback", defect(2))
	assert.Regexp(t, "^"+base+"/api/v1/receipts/", accepted.Header.Get("Location"))
	described := w.call(http.StatusOK, http.MethodGet, base+"/ops/v1/openapi.json", nil, "Authorization", "Bearer "+w.Token)
	assert.Contains(t, string(described.Body), base+"/ops/v1")

	session, paths := w.session(w.Token), regexp.MustCompile(`[\w-]+="(/[^"]*)"`)
	for _, page := range []string{
		"", "/reports", "/problems/" + *filed.ProblemID, "/reports/" + *filed.FeedbackID,
		"/trends", "/simulator", "/health", "/routes", "/tokens", "/temporal/",
	} {
		links := paths.FindAllStringSubmatch(string(w.call(http.StatusOK, http.MethodGet, base+page, nil, session...).Body), -1)
		require.NotEmpty(t, links, page)
		for _, link := range links {
			// One attribute names the key "/".
			assert.True(t, strings.HasPrefix(link[1], base+"/") || link[0] == `data-key="/"`, "%s on %s", link[0], page)
		}
	}
	w.call(http.StatusOK, http.MethodGet, base+workflowList, nil, session...)
}

func TestTheBannerAndDoctorTellOfRefusedCredentials(t *testing.T) {
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true, env: []string{
		"EARSHOT_SLACK_BOT_TOKEN=xoxb-revoked", "EARSHOT_OIDC_ISSUER=http://" + rig.FreeAddress(), "EARSHOT_OIDC_CLIENT_ID=earshot",
	}})
	w.awaitBanner()
	assert.Regexp(t, `Slack +not confirmed: .*invalid_auth`, w.Output())
	assert.Regexp(t, `GitHub +connected`, w.Output())
	assert.Contains(t, w.doctorSays(), "EARSHOT_OIDC_ISSUER")

	w.github.As("dev").Push(repo, "Name owners", map[string]string{"CODEOWNERS": "# Ask @acme/nobody\n* @acme/api\n"})
	w.github.AddToken("no-members", githubtest.Login, githubtest.OpTeam)
	w.restart("EARSHOT_GITHUB_TOKEN=no-members")
	w.await("doctor to name the team", func() bool { return strings.Contains(w.doctorSays(), "read:org") })
	assert.NotContains(t, w.doctorSays(), "acme/nobody")
}

func TestBrowserAsksForNothingOutsideThePathOfThePublicURL(t *testing.T) {
	findChromium(t)
	var streamed atomic.Bool
	var front *httptest.Server
	w := newWorld(t, setup{before: func(w *world) {
		target, err := url.Parse(w.URL)
		require.NoError(t, err)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ErrorLog = log.New(io.Discard, "", 0)
		front = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			assert.Regexp(t, "^/earshot/", r.URL.Path)
			streamed.CompareAndSwap(false, r.URL.Path == "/earshot/live")
			http.StripPrefix("/earshot", proxy).ServeHTTP(rw, r)
		}))
		t.Cleanup(front.Close)
		w.Env = append(w.Env, "EARSHOT_PUBLIC_URL="+front.URL+"/earshot")
	}})
	b := newBrowser(t, front.URL+"/earshot")
	b.signIn()
	w.await("the live stream", streamed.Load)
	b.visit("/problems/" + *w.file(defect(1)).ProblemID)
	b.loaded()
	b.visit("/health")
	b.await(`text("#checks").includes("It answers")`)
}
