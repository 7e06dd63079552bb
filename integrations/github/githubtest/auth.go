package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	gh "github.com/google/go-github/v60/github"
)

// credential is what a token stands for. A personal token has no installation and no end.
type credential struct {
	login        string
	installation int64
	expires      time.Time
	// denied is what a fine-grained token lacks the permission for.
	denied []Op
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// AppKey returns the App's private key in PEM form. The App is installed for every owner.
func AppKey() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())}))
}

// AddToken makes a personal token valid. With an empty login it acts like an installation token made elsewhere.
// It is refused the denied operations, whatever its account may do.
func (s *Server) AddToken(token, login string, denied ...Op) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if login == "" {
		login = AppLogin
	}
	s.tokens[token] = credential{login: login, denied: denied}
}

// RevokeTokens ends every token so far, Token included. The App can fetch new ones.
func (s *Server) RevokeTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (c *call) token() string {
	_, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	return token
}

func (s *Server) authenticate(c *call) *response {
	if c.op == OpApp || c.op == OpInstallation || c.op == OpToken {
		if !validJWT(c.token()) {
			return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		c.login = AppLogin
		return nil
	}
	held, ok := s.tokens[c.token()]
	if !ok || (!held.expires.IsZero() && time.Now().After(held.expires)) {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if slices.Contains(held.denied, c.op) {
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	c.login = held.login
	return nil
}

func validJWT(token string) bool {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil },
		jwt.WithValidMethods([]string{"RS256"}))
	return err == nil && claims.Issuer == strconv.Itoa(AppID) && claims.IssuedAt != nil &&
		claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
}

// installation is the same for all of an owner's repositories.
func (r *repo) installation() int64 {
	owner, _, _ := strings.Cut(fold(r.name), "/")
	return int64(crc32.ChecksumIEEE([]byte(owner))) + 1
}

func (s *Server) canSee(c *call) bool {
	if held := s.tokens[c.token()]; held.installation != 0 && held.installation != c.repo.installation() {
		return false
	}
	return c.repo.permission(c.login) != PermissionNone || (c.repo.Public && c.op != OpInstallation)
}

func user(login string) *gh.User {
	if strings.HasSuffix(login, "[bot]") {
		return &gh.User{Login: &login, Type: new("Bot")}
	}
	return &gh.User{Login: &login, Type: new("User")}
}

func (s *Server) getUser(c *call) *response {
	if c.login == AppLogin {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return answer(http.StatusOK, user(c.login))
}

func (s *Server) getTeam(c *call) *response {
	return answer(http.StatusOK, gh.Team{Slug: new(c.PathValue("team"))})
}

func (s *Server) getApp(*call) *response {
	return answer(http.StatusOK, gh.App{ID: new(int64(AppID)), Slug: new(appSlug)})
}

func (s *Server) getInstallation(c *call) *response {
	return answer(http.StatusOK, gh.Installation{ID: new(c.repo.installation())})
}

func (s *Server) createToken(c *call) *response {
	installation, err := strconv.ParseInt(c.PathValue("installation"), 10, 64)
	if err != nil {
		return notFound()
	}
	token, expires := fmt.Sprintf("stand-in-installation-%d", s.nextID()), now().Add(time.Hour)
	s.tokens[token] = credential{login: AppLogin, installation: installation, expires: expires}
	return answer(http.StatusCreated, gh.InstallationToken{
		Token:       &token,
		ExpiresAt:   &gh.Timestamp{Time: expires},
		Permissions: &gh.InstallationPermissions{Issues: new("write"), Contents: new("read"), Metadata: new("read")},
	})
}
