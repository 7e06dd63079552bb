package auth_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
)

func setup(t *testing.T) (*store.DB, *notify.Hub) {
	t.Helper()
	db := pgtest.Store(t)
	return db, notify.NewHub(db.Pool)
}

func issue(t *testing.T, db *store.DB, role string) (id, secret string) {
	t.Helper()
	secret, hash := auth.NewToken(role)
	token, err := db.InsertToken(t.Context(), store.InsertTokenParams{
		ID: domain.NewID(domain.TokenPrefix, time.Now()), Workspace: "acme", Name: role, Role: role, Hash: hash,
	})
	require.NoError(t, err)
	return token.ID, secret
}

func TestEachTokenOpensOnlyItsOwnDoor(t *testing.T) {
	db, hub := setup(t)
	service := auth.New(db, hub, "root\n")
	agentID, agentSecret := issue(t, db, auth.RoleAgent)
	_, viewerSecret := issue(t, db, "viewer")

	agent, err := service.Agent(t.Context(), agentSecret)
	require.NoError(t, err)
	require.Equal(t, auth.Agent{ID: agentID, Workspace: "acme"}, agent)
	viewer, err := service.Operator(t.Context(), " "+viewerSecret)
	require.NoError(t, err)
	require.Equal(t, auth.Grant("viewer", "acme", domain.RoleViewer), viewer)
	admin, err := service.Operator(t.Context(), "root")
	require.NoError(t, err)
	require.True(t, admin.Can(domain.AllWorkspaces, domain.RoleAdmin))

	for _, wrong := range []string{"", agentSecret, viewerSecret + "x", "roo"} {
		_, err = service.Operator(t.Context(), wrong)
		require.ErrorIs(t, err, auth.ErrUnauthorized)
	}
	for _, wrong := range []string{"", "root", viewerSecret, agentSecret + "x"} {
		_, err = service.Agent(t.Context(), wrong)
		require.ErrorIs(t, err, auth.ErrUnauthorized)
	}
	_, err = auth.New(db, hub, "").Operator(t.Context(), "")
	require.ErrorIs(t, err, auth.ErrUnauthorized)
}

func TestRevocationEmptiesTheCache(t *testing.T) {
	db, hub := setup(t)
	service := auth.New(db, hub, "")
	id, secret := issue(t, db, auth.RoleAgent)
	listening, cancel := hub.Subscribe(notify.Tokens)
	defer cancel()
	go hub.Run(t.Context())
	<-listening

	_, err := service.Agent(t.Context(), secret)
	require.NoError(t, err)
	_, err = db.RevokeToken(t.Context(), id)
	require.NoError(t, err)
	require.NoError(t, db.Notify(t.Context(), []string{notify.Tokens}))
	require.Eventually(t, func() bool {
		_, err := service.Agent(t.Context(), secret)
		return errors.Is(err, auth.ErrUnauthorized)
	}, 15*time.Second, 5*time.Millisecond)
}

func TestRolesHoldPerWorkspace(t *testing.T) {
	p := auth.Principal{Roles: map[string]domain.Role{"acme": domain.RoleOperator, "beta": domain.RoleViewer}}
	require.NoError(t, p.Require("acme", domain.RoleOperator, "problem"))
	require.Equal(t, refusal.CodeForbidden, refusal.As(p.Require("beta", domain.RoleOperator, "problem")).Code)
	require.Equal(t, refusal.CodeForbidden, refusal.As(p.Require("*", domain.RoleViewer, "problem")).Code)
	require.Equal(t, refusal.CodeNotFound, refusal.As(p.Require("other", domain.RoleViewer, "problem")).Code)
	require.Equal(t, []string{"acme"}, p.Workspaces(domain.RoleOperator))
	require.False(t, auth.Principal{}.Can("acme", ""))

	p.Roles["*"] = domain.RoleViewer
	require.Equal(t, []string{"*"}, p.Workspaces(domain.RoleViewer))
	require.True(t, p.Can("acme", domain.RoleOperator))
	require.False(t, p.Can("other", domain.RoleOperator))
}
