// Package session keeps browsers signed in. A session grants nothing of its own: it remembers the token
// or identity that signed in, and asks on every request what that may do now.
package session

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/store"
)

// Lifetimes. An identity's is short because its groups are read only at sign-in.
const (
	tokenLife    = 14 * 24 * time.Hour
	identityLife = 12 * time.Hour
	linkLife     = time.Hour
)

// LinkPath gives the holder of an operator's token a one-time sign-in link, as {"data": {"url": …}}.
const LinkPath = "/login/links"

// ErrNoRole means that the provider knows the person but the settings give them no role.
var ErrNoRole = errors.New("this identity has no role")

// Service starts, checks and ends sessions. Whatever is unknown, spent or revoked is auth.ErrUnauthorized.
type Service struct {
	db   *store.DB
	cfg  *config.Live
	auth *auth.Service
}

// New returns a service on the database.
func New(db *store.DB, cfg *config.Live, tokens *auth.Service) *Service {
	return &Service{db: db, cfg: cfg, auth: tokens}
}

// Session is what a browser keeps.
type Session struct {
	Secret    string
	ExpiresAt time.Time
}

// credential is one of the two ways to have signed in.
type credential struct {
	Token    string    `json:"token,omitempty"`
	Identity *Identity `json:"identity,omitempty"`
}

// WithToken starts a session for the holder of an operator's token.
func (s *Service) WithToken(ctx context.Context, token string) (Session, error) {
	return s.start(ctx, credential{Token: token}, false, tokenLife)
}

// WithIdentity starts a session for someone whom the OpenID provider vouched for.
func (s *Service) WithIdentity(ctx context.Context, identity Identity) (Session, error) {
	return s.start(ctx, credential{Identity: &identity}, false, identityLife)
}

// WithLink spends a one-time link's code on a session.
func (s *Service) WithLink(ctx context.Context, code string) (Session, error) {
	sealed, err := s.db.SpendSignInLink(ctx, hashOf(code))
	held, err := opened(code, sealed, err)
	if err != nil {
		return Session{}, err
	}
	return s.WithToken(ctx, held.Token)
}

// Link returns a URL that signs one browser in as the token's holder.
func (s *Service) Link(ctx context.Context, token string) (string, error) {
	link, err := s.start(ctx, credential{Token: token}, true, linkLife)
	if err != nil {
		return "", err
	}
	return s.cfg.Get().Env.PublicURL + "/login?code=" + link.Secret, nil
}

// FirstLink is Link on an installation's first start, and "" on every later one.
func (s *Service) FirstLink(ctx context.Context, token string) (string, error) {
	claimed, err := s.db.ClaimFirstStart(ctx)
	if err != nil {
		return "", fmt.Errorf("record the first start: %w", err)
	}
	if claimed == 0 {
		return "", nil
	}
	return s.Link(ctx, token)
}

// Principal returns who holds a session.
func (s *Service) Principal(ctx context.Context, secret string) (auth.Principal, error) {
	sealed, err := s.db.SessionByHash(ctx, hashOf(secret))
	held, err := opened(secret, sealed, err)
	if err != nil {
		return auth.Principal{}, err
	}
	return s.principal(ctx, held)
}

// End signs a browser out.
func (s *Service) End(ctx context.Context, secret string) error {
	if err := s.db.DeleteSession(ctx, hashOf(secret)); err != nil {
		return fmt.Errorf("end the session: %w", err)
	}
	return nil
}

func (s *Service) principal(ctx context.Context, held credential) (auth.Principal, error) {
	if held.Identity != nil {
		return held.Identity.principal(s.cfg.Get())
	}
	return s.auth.Operator(ctx, held.Token)
}

func (s *Service) start(ctx context.Context, held credential, isLink bool, life time.Duration) (Session, error) {
	if _, err := s.principal(ctx, held); err != nil {
		return Session{}, err
	}
	started := Session{Secret: strings.ToLower(rand.Text()), ExpiresAt: time.Now().Add(life)}
	sealed, err := seal(started.Secret, held)
	if err != nil {
		return Session{}, err
	}
	if err := s.db.InsertSession(ctx, store.InsertSessionParams{
		Hash: hashOf(started.Secret), IsLink: isLink, Sealed: sealed, ExpiresAt: started.ExpiresAt,
	}); err != nil {
		return Session{}, fmt.Errorf("store the session: %w", err)
	}
	return started, nil
}

// opened turns the outcome of a lookup into its credential.
func opened(secret string, sealed []byte, lookup error) (credential, error) {
	if store.IsNotFound(lookup) {
		return credential{}, auth.ErrUnauthorized
	}
	if lookup != nil {
		return credential{}, fmt.Errorf("look up the session: %w", lookup)
	}
	return unseal(secret, sealed)
}

func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte("name\x00" + secret))
	return sum[:]
}
