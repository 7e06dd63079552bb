package route_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

func TestRouteFollowsTheStoredRepository(t *testing.T) {
	pool := pgtest.New(t)
	cfg := config.Default()
	cfg.Workspaces[0].GitHub.Repo = "Acme/API"
	router := route.New(config.NewLive(cfg))
	in := route.Case{Workspace: domain.DefaultWorkspace, Report: domain.Submission{
		Surface:  "POST /v1/pay",
		Evidence: []domain.Evidence{{Content: "panic: nil map\n\t/build/api/pay.go:42 +0x1d"}},
	}}
	after := func(sql string) domain.Route {
		t.Helper()
		_, err := pool.Exec(t.Context(), sql)
		require.NoError(t, err)
		route, err := router.Route(t.Context(), store.New(pool), in)
		require.NoError(t, err)
		return route
	}

	route := after(`INSERT INTO repositories (name, codeowners) VALUES ('acme/other', '* @other')`)
	assert.Equal(t, "Acme/API", route.Repo)
	assert.Empty(t, route.Owners)

	route = after(`INSERT INTO repositories (name, codeowners, files) VALUES ('acme/api', '/api/ @pay-lead @acme/pay', '{api/pay.go}')`)
	assert.Equal(t, []string{"api/pay.go"}, route.Paths)
	assert.Equal(t, []string{"pay-lead"}, route.Assignees)
	assert.Equal(t, "@acme/pay", route.Team)

	assert.Equal(t, route, after(`UPDATE repositories SET codeowners = '/api/ @next'`), "it is parsed again only when changed_at moves")
	assert.Equal(t, []string{"next"}, after(`UPDATE repositories SET changed_at = changed_at + '1s'`).Assignees)

	// A lookup that fails must not pass for a repository with no owners.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := router.Route(cancelled, store.New(pool), in)
	require.ErrorIs(t, err, context.Canceled)
}
