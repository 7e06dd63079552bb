// Package destinations adapts each package in integrations to the delivery engine, one file each.
package destinations

import (
	"earshot/activities/delivery"
	"earshot/integrations/github"
	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/operator/doctor"
	"earshot/internal/store"
)

// Clients holds the clients that the rest of Earshot uses too. Each is nil while its service is not set up.
type Clients struct {
	Slack  *slack.Client
	GitHub *github.Client
}

// All is the one place where destinations are registered. Slack comes before GitHub, because a problem whose
// alert went into a storm's digest gets no issue yet.
func All(db *store.DB, clients Clients) []delivery.Destination {
	return []delivery.Destination{
		slackAlerts{clients.Slack},
		githubIssues{clients.GitHub, db},
		pagerDutyPages{},
		webhookEvents{db},
	}
}

// prober is a destination that gives doctor its own targets to check.
type prober interface {
	probes(*config.Config, *config.Workspace) []doctor.Probe
}

// Probes lists a workspace's targets among those destinations.
func Probes(cfg *config.Config, w *config.Workspace) (probes []doctor.Probe) {
	for _, destination := range All(nil, Clients{}) {
		if p, ok := destination.(prober); ok {
			probes = append(probes, p.probes(cfg, w)...)
		}
	}
	return probes
}
