package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// CallbackPath is where the OpenID provider sends the browser back to.
const CallbackPath = "/login/oidc/callback"

const providerTimeout = 10 * time.Second

// ErrOtherAttempt means that the provider's answer is not for the attempt that this browser began.
var ErrOtherAttempt = errors.New("the answer belongs to another sign-in")

// Attempt is the secret of one OpenID Connect sign-in, which the browser holds meanwhile. It is the PKCE
// verifier, and the state and nonce derive from it, so any API process can finish what another began.
type Attempt string

func (a Attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + "\x00" + string(a)))
	return hex.EncodeToString(sum[:])
}

// Matches reports whether an answer with this state belongs to the attempt.
func (a Attempt) Matches(state string) bool { return a != "" && state == a.derive("state") }

// Begin returns a new attempt and the provider's page for it.
func (s *Service) Begin(ctx context.Context) (Attempt, string, error) {
	_, client, err := s.discover(withProviderClient(ctx))
	if err != nil {
		return "", "", err
	}
	attempt := Attempt(oauth2.GenerateVerifier())
	return attempt, client.AuthCodeURL(attempt.derive("state"), oidc.Nonce(attempt.derive("nonce")), oauth2.S256ChallengeOption(string(attempt))), nil
}

// Finish trades the provider's code for the identity that it stands for.
func (s *Service) Finish(ctx context.Context, attempt Attempt, state, code string) (Identity, error) {
	if !attempt.Matches(state) {
		return Identity{}, ErrOtherAttempt
	}
	ctx = withProviderClient(ctx)
	provider, client, err := s.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	granted, err := client.Exchange(ctx, code, oauth2.VerifierOption(string(attempt)))
	if err != nil {
		return Identity{}, fmt.Errorf("exchange the code: %w", err)
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: client.ClientID}).Verify(ctx, raw)
	if err != nil {
		return Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if token.Nonce != attempt.derive("nonce") {
		return Identity{}, ErrOtherAttempt
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return Identity{}, fmt.Errorf("read the ID token's claims: %w", err)
	}
	cfg := s.cfg.Get()
	id := said.identity(cfg.Env.OIDC.Issuer, cfg.OIDC.GroupsClaim)
	if provider.UserInfoEndpoint() != "" && (id.Email == "" || id.Groups == nil) {
		if err := s.addUserInfo(ctx, provider, granted, &id); err != nil {
			slog.Warn("the OpenID provider's UserInfo could not be read, so only the ID token counts", "error", err)
		}
	}
	return id, nil
}

// addUserInfo fills in what the ID token left out, as Okta's does.
func (s *Service) addUserInfo(ctx context.Context, provider *oidc.Provider, granted *oauth2.Token, id *Identity) error {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(granted))
	if err != nil {
		return err
	}
	if info.Subject != id.Subject {
		return errors.New("it describes someone else")
	}
	var said claims
	if err := info.Claims(&said); err != nil {
		return err
	}
	more := said.identity(id.Issuer, s.cfg.Get().OIDC.GroupsClaim)
	id.Email = cmp.Or(id.Email, more.Email)
	if id.Groups == nil {
		id.Groups = more.Groups
	}
	return nil
}

// CheckProvider says why the provider's settings cannot be read, or nil.
func (s *Service) CheckProvider(ctx context.Context) error {
	_, _, err := s.discover(withProviderClient(ctx))
	return err
}

func withProviderClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout})
}

// discover asks at each sign-in, so that Earshot starts, and tokens work, while the provider is down.
func (s *Service) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	cfg := s.cfg.Get()
	provider, err := oidc.NewProvider(ctx, cfg.Env.OIDC.Issuer)
	if err != nil {
		return nil, nil, fmt.Errorf("discover the OpenID provider: %w", err)
	}
	return provider, &oauth2.Config{
		ClientID: cfg.Env.OIDC.ClientID, ClientSecret: string(cfg.Env.OIDC.ClientSecret), Endpoint: provider.Endpoint(),
		RedirectURL: cfg.Env.PublicURL + CallbackPath, Scopes: append([]string{oidc.ScopeOpenID, "email"}, cfg.OIDC.Scopes...),
	}, nil
}
