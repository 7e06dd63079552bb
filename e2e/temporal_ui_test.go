package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
)

const workflowList = "/temporal/api/v1/namespaces/default/workflows"

// session signs in with a token, and returns the header that the browser would then send.
func (w *world) session(token string) []string {
	w.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(w.t, err)
	response, err := (&http.Client{Jar: jar}).PostForm(w.URL+"/login", url.Values{"token": {token}})
	require.NoError(w.t, err)
	require.NoError(w.t, response.Body.Close())
	cookies := jar.Cookies(response.Request.URL)
	require.Len(w.t, cookies, 1)
	return []string{"Cookie", cookies[0].String()}
}

func TestTemporalsUINeedsTheSessionOfAnAdminOfAllWorkspaces(t *testing.T) {
	w := newWorld(t, setup{})
	// An API process finds the Temporal that another process embeds.
	api := w.newServer("api")
	require.NoError(t, api.Start())
	admin := w.session(rig.AdminToken)
	reply, err := api.Do(http.MethodGet, workflowList, nil, admin...)
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, reply.Status, "%s", reply.Body)

	w.call(http.StatusUnauthorized, http.MethodGet, workflowList, nil)
	assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/temporal/", nil).Body), "Sign in")
	for role, workspace := range map[string]string{"operator": "*", "admin": "default"} {
		created := w.call(http.StatusOK, http.MethodPost, "/ops/v1/tokens",
			object{"name": "the " + role, "role": role, "workspace": workspace})
		other := w.session(regexp.MustCompile(`earshot_\w+`).FindString(string(created.Body)))
		w.call(http.StatusForbidden, http.MethodGet, workflowList, nil, other...)
		w.call(http.StatusForbidden, http.MethodGet, "/temporal/", nil, other...)
	}

	const start = `{"workflowType": {"name": "Idle"}, "taskQueue": {"name": "nobody"}}`
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		for _, site := range []string{"cross-site", "same-site"} {
			w.call(http.StatusForbidden, method, workflowList+"/idle", start, append(admin, "Sec-Fetch-Site", site)...)
		}
	}
	w.call(http.StatusOK, http.MethodPost, workflowList+"/idle", start, append(admin, "Sec-Fetch-Site", "same-origin")...)
	assert.True(t, w.running("idle"))
}

func TestBrowserFollowsAReportIntoTemporalsUI(t *testing.T) {
	w, b := browse(t, setup{})
	receipt := w.file(critical(1))
	id := "report/" + *receipt.FeedbackID
	w.file(defect(2))
	b.click("#nav a", "Temporal")
	b.shows("body", id)
	b.visit("/temporal/namespaces/default/workflows?query=" + url.QueryEscape("EarshotReceipt='"+receipt.ID+"'"))
	b.shows("body", id)
	b.shows("h1", "1 Workflow")
	b.visit("/temporal/namespaces/default/workflows/" + url.PathEscape(id))
	b.shows("body", "ScoreReport")
	assert.Empty(t, ask[[]string](b, `performance.getEntriesByType("resource").
		filter((r) => !r.name.startsWith(location.origin + "/temporal/")).map((r) => r.name)`))
}
