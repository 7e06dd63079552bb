// Package auth says who holds a token, and what they may do.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// RoleAgent is the role of a token that verifies an agent. It opens nothing to operators' eyes.
const RoleAgent = "agent"

// RoleService is the role of an API's own server, which may only export spans and report for its customers.
const RoleService = "service"

// TokenRoles lists the roles that a token may have.
func TokenRoles() []string { return append(domain.Names(domain.Roles), RoleAgent, RoleService) }

// AdminName is the actor who holds the installation's admin token.
const AdminName = "admin"

const (
	// The prefixes let people, redaction and secret scanners tell what a token is.
	operatorPrefix = "earshot_op_"
	agentPrefix    = "earshot_agent_"
	servicePrefix  = "earshot_service_"
	// cacheLife bounds how long a revocation goes unseen while notifications are cut off.
	cacheLife = 30 * time.Second
)

// ErrUnauthorized means that a token is missing, unknown, revoked or of the other kind.
var ErrUnauthorized = errors.New("the token is missing, unknown or revoked")

// Agent is a verified agent, or the holder of a service token. Its Workspace may be domain.AllWorkspaces.
type Agent struct {
	ID        string
	Workspace string
}

// Service checks tokens.
type Service struct {
	db         *store.DB
	adminToken string
	revoked    <-chan struct{}

	mu      sync.Mutex
	agents  *sync.Map
	staleAt time.Time
}

// New returns a service for the life of the process. With an empty admin token, only stored tokens work.
func New(db *store.DB, hub *notify.Hub, adminToken string) *Service {
	revoked, _ := hub.Subscribe(notify.Tokens)
	return &Service{db: db, adminToken: strings.TrimSpace(adminToken), revoked: revoked}
}

// NewToken returns the secret of a new token with that role, and the hash to store in its place.
func NewToken(role string) (secret string, hash []byte) {
	prefix := cmp.Or(map[string]string{RoleAgent: agentPrefix, RoleService: servicePrefix}[role], operatorPrefix)
	secret = prefix + strings.ToLower(rand.Text())
	return secret, hashOf(secret)
}

// hashOf needs no salt and no stretching, since a token is 130 random bits.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Operator returns the holder of an operator's token, given without the word "Bearer".
// The admin token is checked without the database, so that it can ask what is wrong with it.
func (s *Service) Operator(ctx context.Context, bearer string) (Principal, error) {
	bearer = strings.TrimSpace(bearer)
	if s.isAdmin(bearer) {
		return Grant(AdminName, domain.AllWorkspaces, domain.RoleAdmin), nil
	}
	token, err := s.find(ctx, operatorPrefix, bearer)
	if err != nil {
		return Principal{}, err
	}
	return Grant(token.Name, token.Workspace, domain.Role(token.Role)), nil
}

// Agent returns the holder of an agent's token, given without the word "Bearer".
func (s *Service) Agent(ctx context.Context, bearer string) (Agent, error) {
	return s.findCached(ctx, agentPrefix, bearer)
}

// Server returns the holder of a service token, given without the word "Bearer".
func (s *Service) Server(ctx context.Context, bearer string) (Agent, error) {
	return s.findCached(ctx, servicePrefix, bearer)
}

// IsService reports whether a credential has the form of a service token.
func IsService(credential string) bool { return strings.HasPrefix(credential, servicePrefix) }

func (s *Service) findCached(ctx context.Context, prefix, bearer string) (Agent, error) {
	bearer = strings.TrimSpace(bearer)
	// The cache is taken before the read, so that a token revoked meanwhile lands in a discarded one.
	cache, key := s.agentCache(), prefix+string(hashOf(bearer))
	cached, _ := cache.Load(key)
	if agent, ok := cached.(Agent); ok {
		return agent, nil
	}
	token, err := s.find(ctx, prefix, bearer)
	if err != nil {
		return Agent{}, err
	}
	agent := Agent{ID: token.ID, Workspace: token.Workspace}
	cache.Store(key, agent)
	return agent, nil
}

// IsOwn reports whether a credential is meant for Earshot, valid or not, and so must never be passed on.
func (s *Service) IsOwn(credential string) bool {
	return strings.HasPrefix(credential, agentPrefix) || strings.HasPrefix(credential, operatorPrefix) ||
		IsService(credential) || s.isAdmin(credential)
}

func (s *Service) isAdmin(token string) bool {
	return token != "" && subtle.ConstantTimeCompare(hashOf(token), hashOf(s.adminToken)) == 1
}

// agentCache holds only real tokens, so guessing cannot fill it.
func (s *Service) agentCache() *sync.Map {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.revoked:
		s.staleAt = time.Time{}
	default:
	}
	if now := time.Now(); now.After(s.staleAt) {
		s.agents, s.staleAt = &sync.Map{}, now.Add(cacheLife)
	}
	return s.agents
}

func (s *Service) find(ctx context.Context, prefix, bearer string) (store.Token, error) {
	if !strings.HasPrefix(bearer, prefix) {
		return store.Token{}, ErrUnauthorized
	}
	token, err := s.db.TokenByHash(ctx, hashOf(bearer))
	if store.IsNotFound(err) {
		return store.Token{}, ErrUnauthorized
	}
	if err != nil {
		return store.Token{}, fmt.Errorf("look up the token: %w", err)
	}
	return token, nil
}
