package dashboard_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"earshot/api/dashboard/session"
	"earshot/internal/store/pgtest"
)

const grants = twoWorkspaces + `oidc:
  roles:
    - {domain: "@Acme.example", workspace: acme, role: viewer}
    - {email: OnCall@acme.example, workspace: acme, role: Operator}
    - {group: admins, workspace: "*", role: admin}
    - {subject: s-42, workspace: globex, role: viewer}
`

type claims = map[string]any

// provider is a local OpenID provider that signs in whoever it is told to, and insists on PKCE.
type provider struct {
	*httptest.Server
	mu     sync.Mutex
	claims claims
	asked  url.Values
	// userInfo is what that endpoint says, and refusal what the sign-in page sends back in place of a code.
	userInfo claims
	refusal  string
	// issuer has the path of a Keycloak realm.
	issuer string
}

func newProvider(t *testing.T) *provider {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256},
	}
	p, mux := &provider{userInfo: claims{"sub": "s-1"}}, http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("/userinfo", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer a", r.Header.Get("Authorization"))
		assert.NoError(t, json.NewEncoder(w).Encode(p.userInfo))
	})
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, json.NewEncoder(w).Encode(claims{
			"issuer": p.issuer, "authorization_endpoint": p.issuer + "/auth", "token_endpoint": p.issuer + "/token",
			"jwks_uri": p.issuer + "/keys", "userinfo_endpoint": p.issuer + "/userinfo",
			"id_token_signing_alg_values_supported": []string{oidc.ES256},
		}))
	})
	mux.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		p.asked = r.URL.Query()
		http.Redirect(w, r, p.asked.Get("redirect_uri")+"?"+cmp.Or(p.refusal, "code=c")+"&state="+p.asked.Get("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret != "shh" || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != p.asked.Get("code_challenge") {
			http.Error(w, "refused", http.StatusBadRequest)
			return
		}
		all := claims{"iss": p.issuer, "aud": "earshot", "sub": "s-1", "nonce": p.asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(all, p.claims)
		payload, err := json.Marshal(all)
		assert.NoError(t, err)
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(claims{"access_token": "a", "id_token": oidctest.SignIDToken(key, "k", oidc.ES256, string(payload))}))
	})
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		http.StripPrefix("/realms/acme", mux).ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	p.issuer = p.URL + "/realms/acme"
	return p
}

func (p *provider) site(t *testing.T, databaseURL, settings string) *site {
	return startSite(t, databaseURL, adminToken, settings, map[string]string{
		"EARSHOT_OIDC_ISSUER": p.issuer, "EARSHOT_OIDC_CLIENT_ID": "earshot", "EARSHOT_OIDC_CLIENT_SECRET": "shh",
	})
}

func (p *provider) signIn(s *site, who claims) (*browser, reply) {
	p.mu.Lock()
	p.claims = who
	p.mu.Unlock()
	v := s.browser()
	return v, v.get("/login/oidc?next=" + url.QueryEscape("/reports?status=all&critical=false"))
}

func TestAnIdentityGetsTheRolesThatItsClaimsMatch(t *testing.T) {
	p := newProvider(t)
	s := p.site(t, pgtest.URL(t), grants)
	s.file("acme", "alpha")
	s.file("globex", "gamma")
	for name, c := range map[string]struct {
		who    claims
		sees   []string
		canAct bool
	}{
		"domain":           {claims{"email": "someone@ACME.example", "email_verified": true}, []string{"alpha"}, false},
		"the higher grant": {claims{"email": "oncall@acme.example", "email_verified": "true"}, []string{"alpha"}, true},
		"group":            {claims{"groups": []string{"staff", "admins"}}, []string{"alpha", "gamma"}, true},
		"subject":          {claims{"sub": "s-42"}, []string{"gamma"}, false},
	} {
		_, page := p.signIn(s, c.who)
		assert.Equal(t, "/reports?status=all&critical=false", page.path, name)
		assert.ElementsMatch(t, c.sees, page.titles(), name)
		assert.Equal(t, c.canAct, len(page.all(`(id="bulk")`)) > 0, name)
	}

	v, _ := p.signIn(s, claims{"groups": "admins"})
	require.Equal(t, "/", v.get("/").path)
	v.site = p.site(t, s.databaseURL, twoWorkspaces)
	assert.Equal(t, "/login", v.get("/").path, "the grant was withdrawn")
}

func TestAnIdentityWithNoRoleOrABadTokenSeesNothing(t *testing.T) {
	p := newProvider(t)
	s := p.site(t, pgtest.URL(t), grants)
	for name, c := range map[string]struct {
		who    claims
		status int
	}{
		"no role":              {claims{"email": "someone@other.example", "email_verified": true}, http.StatusForbidden},
		"a longer domain":      {claims{"email": "someone@notacme.example", "email_verified": true}, http.StatusForbidden},
		"another organisation": {claims{"email": "someone@acme.example", "email_verified": true, "hd": "other.example"}, http.StatusForbidden},
		"unverified":           {claims{"email": "oncall@acme.example"}, http.StatusForbidden},
		"another attempt":      {claims{"groups": "admins", "nonce": "other"}, http.StatusUnauthorized},
		"another audience":     {claims{"groups": "admins", "aud": "other"}, http.StatusBadGateway},
		"expired":              {claims{"groups": "admins", "exp": 1}, http.StatusBadGateway},
	} {
		v, page := p.signIn(s, c.who)
		assert.Equal(t, c.status, page.status, name)
		assert.Equal(t, "/login", v.get("/").path, name)
	}
	assert.Equal(t, http.StatusUnauthorized, s.browser().get(session.CallbackPath+"?code=c&state=").status)

	p.Close()
	_, page := p.signIn(s, nil)
	assert.Equal(t, http.StatusBadGateway, page.status)
	s.signIn(adminToken)
}

func TestSignInTakesClaimsAsProvidersSendThem(t *testing.T) {
	const address = "oncall@acme.example"
	p := newProvider(t)
	s := p.site(t, pgtest.URL(t), grants)
	for name, c := range map[string]struct {
		token, userInfo claims
		refusal         string
		// says is empty if the sign-in succeeds.
		says string
	}{
		"Okta's address":     {token: claims{"email": address}, userInfo: claims{"sub": "s-1", "email": address, "email_verified": true}},
		"Okta's groups":      {userInfo: claims{"sub": "s-1", "groups": []string{"Everyone", "admins"}}},
		"Okta's refusal":     {refusal: "error=access_denied&error_description=User+is+not+assigned", says: "User is not assigned"},
		"Entra ID's address": {token: claims{"email": address, "xms_edov": true}},
		"Entra ID's unverified address": {
			token: claims{"email": address}, userInfo: claims{"sub": "s-1", "email": address}, says: "no verified address",
		},
		"Entra ID's many groups": {
			token: claims{"_claim_names": claims{"groups": "src1"}, "_claim_sources": claims{"src1": claims{"endpoint": p.URL}}},
			says:  "left out your groups",
		},
		"Keycloak's group":        {token: claims{"groups": []string{"/admins"}}},
		"Keycloak's subgroup":     {token: claims{"groups": []string{"/sales/admins"}}, says: "has no role"},
		"someone else's UserInfo": {userInfo: claims{"sub": "s-2", "groups": "admins"}, says: "has no role"},
		"another address is the verified one": {
			token: claims{"email": address}, userInfo: claims{"sub": "s-1", "email": "a@other.example", "email_verified": true},
			says: "a@other.example has no role",
		},
	} {
		p.mu.Lock()
		p.userInfo, p.refusal = c.userInfo, c.refusal
		p.mu.Unlock()
		_, page := p.signIn(s, c.token)
		assert.Equal(t, c.says == "", page.status == http.StatusOK, name)
		assert.Contains(t, page.body, c.says, name)
	}
	assert.NotContains(t, s.browser().get(session.CallbackPath+"?error=x&error_description=Call+this+number").body, "Call this")

	p = newProvider(t)
	s = p.site(t, s.databaseURL, grants+"  groups_claim: realm_access.roles\n")
	_, page := p.signIn(s, claims{"realm_access": claims{"roles": []string{"admins"}}})
	assert.Equal(t, http.StatusOK, page.status, "Keycloak's roles")
}
