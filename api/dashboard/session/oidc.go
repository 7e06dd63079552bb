package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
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
	if attempt == "" || state != attempt.derive("state") {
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
	return s.identityOf(token)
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

func (s *Service) identityOf(token *oidc.IDToken) (Identity, error) {
	// Providers differ in the names and the types of their claims.
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return Identity{}, fmt.Errorf("read the ID token's claims: %w", err)
	}
	cfg := s.cfg.Get()
	id := Identity{Issuer: cfg.Env.OIDC.Issuer, Subject: token.Subject}
	if verified := claims["email_verified"]; verified == true || verified == "true" {
		id.Email, _ = claims["email"].(string)
	}
	id.HostedDomain, _ = claims["hd"].(string)
	switch groups := claims[cfg.OIDC.GroupsClaim].(type) {
	case string:
		id.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			id.Groups = append(id.Groups, fmt.Sprint(group))
		}
	}
	return id, nil
}
