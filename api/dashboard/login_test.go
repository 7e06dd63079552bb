package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/dashboard/session"
	"earshot/internal/auth"
	"earshot/internal/operator/command"
	"earshot/internal/store/pgtest"
)

func TestSigningInReturnsToThePageAskedForAndNeverToAnotherSite(t *testing.T) {
	s := newSite(t)
	const wanted = "/?workspace=acme&storm=bul_0123456789abcdefg"
	v := s.browser()
	next := v.get(wanted).all(`name="next" value="([^"]*)"`)
	require.Equal(t, []string{wanted}, next)
	assert.Equal(t, wanted, v.post("/login", url.Values{"token": {" " + adminToken + "\n"}, "next": next}).path)

	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, elsewhere := range []string{"https://other.example", "//other.example", `/\other.example`, "/\t/other.example", "javascript:1", ""} {
		assert.Equal(t, "/", v.post("/login", url.Values{"token": {adminToken}, "next": {elsewhere}}).header.Get("Location"), elsewhere)
	}
}

func TestOnlyAnOperatorsTokenSignsIn(t *testing.T) {
	s := newSite(t)
	for _, token := range []string{"", "wrong", s.token("acme", auth.RoleAgent).Secret} {
		v := s.browser()
		assert.Equal(t, http.StatusUnauthorized, v.post("/login", url.Values{"token": {token}}).status)
		assert.Equal(t, "/login", v.get("/").path)
		assert.Equal(t, http.StatusUnauthorized, v.post(session.LinkPath, nil, "Authorization", "Bearer "+token).status)
		assert.Equal(t, http.StatusUnauthorized, v.get("/live").status)
	}
}

func TestALinkSurvivesAPreviewWorksOnceAndIsPrintedOnce(t *testing.T) {
	s := newSite(t)
	link, err := s.Sessions.FirstLink(t.Context(), adminToken)
	require.NoError(t, err)
	path := strings.TrimPrefix(link, s.url)
	preview := s.browser()
	form := url.Values{"code": preview.get(path).all(`name="code" value="([^"]*)"`)}
	assert.Equal(t, "/login", preview.get("/").path)
	_, err = s.Sessions.Principal(t.Context(), form.Get("code"))
	require.ErrorIs(t, err, auth.ErrUnauthorized, "a link is no session")

	assert.Equal(t, "/", s.browser().post("/login", form).path)
	assert.Contains(t, s.browser().post("/login", form).body, "has been used")
	link, err = s.Sessions.FirstLink(t.Context(), adminToken)
	require.NoError(t, err)
	assert.Empty(t, link)
}

func TestALinkHasItsMintersRoleAndExpires(t *testing.T) {
	s := newSite(t)
	bearer := "Bearer " + s.token("acme", "viewer").Secret
	mint := func() url.Values {
		return url.Values{"code": s.browser().post(session.LinkPath, nil, "Authorization", bearer).all(`code=(\w+)`)}
	}
	v := s.browser()
	require.Equal(t, "/", v.post("/login", mint()).path)
	assert.Equal(t, http.StatusForbidden, v.get("/tokens").status)

	unused := mint()
	_, err := s.DB.Pool.Exec(t.Context(), "UPDATE sessions SET expires_at = now()")
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, s.browser().post("/login", unused).status)
	assert.Equal(t, "/login", v.get("/").path)
}

func TestASessionWorksInEveryProcessUntilItsTokenGoes(t *testing.T) {
	s := newSite(t)
	token := s.token("acme", "operator")
	operator, owner := s.signIn(token.Secret), s.signIn(adminToken)
	operator.site = startSite(t, s.databaseURL, adminToken, twoWorkspaces, map[string]string{})
	owner.site = operator.site
	assert.Equal(t, "/", operator.get("/").path)
	assert.Equal(t, "/", owner.get("/").path)

	var leaked bool
	require.NoError(t, s.DB.Pool.QueryRow(t.Context(), "SELECT bool_or(position($1::bytea IN sealed) > 0) FROM sessions", []byte(adminToken)).Scan(&leaked))
	assert.False(t, leaked)

	s.run(command.Command{Action: command.RevokeToken, ID: token.ID})
	assert.Equal(t, "/login", operator.get("/").path)
	owner.site = startSite(t, s.databaseURL, "a-rotated-admin-token", twoWorkspaces, map[string]string{})
	assert.Equal(t, "/login", owner.get("/").path)
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	s := newSite(t)
	address, err := url.Parse(s.url)
	require.NoError(t, err)
	v, copied := s.signIn(adminToken), s.browser()
	copied.Jar.SetCookies(address, v.Jar.Cookies(address))
	require.Equal(t, "/", copied.get("/").path)
	v.post("/logout", nil)
	assert.Equal(t, "/login", copied.get("/").path)
}

func TestCookiesAreSecureBehindHTTPS(t *testing.T) {
	v := startSite(t, pgtest.URL(t), adminToken, "", map[string]string{"EARSHOT_PUBLIC_URL": "https://earshot.example"}).browser()
	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// The proxy has rewritten Host, so only the public URL vouches for this origin.
	answer := v.post("/login", url.Values{"token": {adminToken}}, "Origin", "https://earshot.example")
	cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(cookie.Name, "__Host-") && cookie.Secure && cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode, cookie)
}

func TestAnotherSiteCannotPostOrEmbed(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	pause := url.Values{"command": {string(command.Pause)}, "token": {adminToken}}
	for _, path := range []string{"/commands", "/simulator/try", "/simulator/send", "/login", "/logout"} {
		for _, header := range [][]string{{"Origin", "https://other.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
			assert.Equal(t, http.StatusForbidden, v.post(path, pause, header...).status, path, header)
		}
	}
	assert.NotContains(t, v.get("/").body, "are paused")
	assert.Equal(t, http.StatusOK, v.post("/commands", pause, "Sec-Fetch-Site", "same-origin").status)
	assert.Contains(t, v.get("/").body, "are paused")

	for _, page := range []reply{v.get("/"), v.get("/problems/none"), s.browser().get("/login")} {
		policy := page.header.Get("Content-Security-Policy")
		assert.Contains(t, policy, "default-src 'none'")
		assert.Contains(t, policy, "frame-ancestors 'none'")
		assert.NotContains(t, policy, "unsafe")
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, v.post("/commands", url.Values{"text": {strings.Repeat("x", 600<<10)}}).status)
}
