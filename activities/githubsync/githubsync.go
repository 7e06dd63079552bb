// Package githubsync brings what happens on GitHub into Earshot: changes to issues, commands in
// comments, releases, each repository's owners, and the commits behind a problem. It never writes to GitHub.
package githubsync

import (
	"cmp"

	"earshot/integrations/github"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/store"
)

// Syncer is safe for concurrent use, and each of its steps is safe to run twice.
type Syncer struct {
	db       *store.DB
	cfg      *config.Live
	commands *command.Service
	client   *github.Client
}

// New returns a syncer. With a nil client it does only what needs no call to GitHub.
func New(db *store.DB, cfg *config.Live, commands *command.Service, client *github.Client) *Syncer {
	return &Syncer{db: db, cfg: cfg, commands: commands, client: client}
}

// operator is whoever caused an event. GitHub has already checked that they may.
func operator(e *domain.GitHubEvent, workspace string) auth.Principal {
	return auth.Grant(domain.GitHubActorPrefix+cmp.Or(e.Actor, "someone"), workspace, domain.RoleOperator)
}
