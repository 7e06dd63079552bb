package hooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/hooks"
	"earshot/api/httpx"
	"earshot/internal/store/pgtest"
)

const closed = `{"action": "closed", "repository": {"full_name": "acme/api"}, "issue": {"number": 1, "state": "closed"}}`

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func TestOnlySignedWebhooksAreStored(t *testing.T) {
	db := pgtest.Store(t)
	const json, form = "application/json; charset=utf-8", "application/x-www-form-urlencoded"
	for name, c := range map[string]struct {
		secret, signedWith, event, contentType, body string
		status, stored                               int
	}{
		"signed":         {"s", "s", "issues", json, closed, 200, 1},
		"as a form":      {"s", "s", "issues", form, "payload=" + url.QueryEscape(closed), 200, 1},
		"mislabelled":    {"s", "s", "issues", form, closed, 200, 1},
		"unsigned":       {"s", "", "issues", json, closed, 401, 0},
		"another secret": {"s", "t", "issues", json, closed, 401, 0},
		"no secret set":  {"", "", "issues", json, closed, 403, 0},
		"ping":           {"s", "s", "ping", json, `{}`, 200, 0},
		"unknown event":  {"s", "s", "brand_new", json, `{"issue": 7}`, 200, 0},
		"no fields":      {"s", "s", "issue_comment", json, `{"action": "created", "issue": {}}`, 200, 0},
		"pull request":   {"s", "s", "issues", json, strings.Replace(closed, `"number"`, `"pull_request": {}, "number"`, 1), 200, 0},
		"broken":         {"s", "s", "issues", json, `{`, 400, 0},
		"too large":      {"s", "s", "issues", json, closed + strings.Repeat(" ", 2<<20), 413, 0},
	} {
		t.Run(name, func(t *testing.T) {
			e := echo.New()
			e.HTTPErrorHandler = httpx.HandleError
			hooks.RegisterGitHub(e, db, c.secret)
			for range 2 {
				req, answer := httptest.NewRequest(http.MethodPost, "/hooks/github", strings.NewReader(c.body)), httptest.NewRecorder()
				req.Header.Set("Content-Type", c.contentType)
				req.Header.Set("X-GitHub-Event", c.event)
				req.Header.Set("X-GitHub-Delivery", name)
				if c.signedWith != "" {
					req.Header.Set("X-Hub-Signature-256", sign(c.signedWith, c.body))
				}
				e.ServeHTTP(answer, req)
				assert.Equal(t, c.status, answer.Code)
			}
			deleted, err := db.Pool.Exec(t.Context(), `DELETE FROM github_events`)
			require.NoError(t, err)
			assert.EqualValues(t, c.stored, deleted.RowsAffected())
		})
	}
}
