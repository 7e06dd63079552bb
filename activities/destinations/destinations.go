// Package destinations adapts each package in integrations to the delivery engine, one file each.
package destinations

import (
	"context"

	"earshot/activities/delivery"
	"earshot/integrations/github"
	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/domain"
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

// prober is a destination that doctor can check.
type prober interface {
	probes(*config.Config, []*config.Workspace) []doctor.Probe
}

// Probes gives doctor the probes of all destinations.
func Probes(db *store.DB, clients Clients) func(*config.Config, []*config.Workspace) []doctor.Probe {
	return func(cfg *config.Config, workspaces []*config.Workspace) (probes []doctor.Probe) {
		for _, destination := range All(db, clients) {
			if p, ok := destination.(prober); ok {
				probes = append(probes, p.probes(cfg, workspaces)...)
			}
		}
		return probes
	}
}

// settingsProbe has a finding that is known from the settings alone, and sends no test.
func settingsProbe(finding domain.Finding) doctor.Probe {
	return doctor.Probe{Check: func(context.Context) []domain.Finding { return []domain.Finding{finding} }}
}

// writeOnlyProbe is for a target that cannot be asked anything without writing to it. Done says what send does.
func writeOnlyProbe(cfg *config.Config, finding domain.Finding, done string, send func(context.Context) error) doctor.Probe {
	probe := settingsProbe(finding)
	probe.SendTest = func(ctx context.Context, _ domain.Digest) []domain.Finding {
		ctx, cancel := context.WithTimeout(ctx, cfg.Publishing.Timeout)
		defer cancel()
		return []domain.Finding{doctor.Tested(finding.Check, done, send(ctx))}
	}
	return probe
}

// client can check its credentials and its targets, and write a test to one of those.
type client interface {
	Check(ctx context.Context, targets []string) []domain.Finding
	SendTest(ctx context.Context, target string, message domain.Digest) (done string, err error)
}

// clientProbe tests one target after another, since they share the client's rate limit.
func clientProbe(c client, targets []string) doctor.Probe {
	return doctor.Probe{
		Check: func(ctx context.Context) []domain.Finding { return c.Check(ctx, targets) },
		SendTest: func(ctx context.Context, message domain.Digest) (findings []domain.Finding) {
			for _, target := range targets {
				done, err := c.SendTest(ctx, target, message)
				findings = append(findings, doctor.Tested(target, done, err))
			}
			return findings
		},
	}
}
