// Package activities holds the steps that workflows take. Each takes ids, reads what it needs from
// Postgres, and is safe to run twice.
package activities

import (
	"earshot/activities/delivery"
	"earshot/activities/githubsync"
	"earshot/internal/config"
	"earshot/internal/operator/command"
	"earshot/internal/store"
	"earshot/internal/triage"
)

// Activities holds what the steps need. Every exported method is an activity.
type Activities struct {
	DB        *store.DB
	Config    *config.Live
	Commands  *command.Service
	Pipeline  *triage.Pipeline
	Publisher *delivery.Publisher
	GitHub    *githubsync.Syncer
}
