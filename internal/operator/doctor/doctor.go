// Package doctor checks an installation from inside the running server, and says how to fix what is wrong.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/store"
)

const (
	// localTimeout bounds the checks of the database, Temporal and the deployments.
	localTimeout = 5 * time.Second
	// slowBacklog is how long a submission may wait before something is taken to be wrong.
	slowBacklog = time.Minute
)

// Service holds what is checked. Temporal is nil in a process that runs no worker, and LanguageModel when there is none.
type Service struct {
	DB            *store.DB
	Config        *config.Live
	Temporal      func(context.Context) error
	LanguageModel func(context.Context) domain.Finding
	// SignIn reads the OpenID provider's settings.
	SignIn func(context.Context) error
	// Connections is the most that this process opens to Postgres.
	Connections int
	// Deployments checks the MCP deployments of those workspaces.
	Deployments func(context.Context, []*config.Workspace) []domain.Finding
	// Probes lists what there is to check at the destinations of those workspaces.
	Probes func(*config.Config, []*config.Workspace) []Probe
	// UntrustedProxy returns a proxy that requests come through and trusted_proxies does not name.
	UntrustedProxy func() (netip.Addr, bool)
}

// Checkup is the outcome of all checks.
type Checkup struct {
	OK       bool             `json:"ok"`
	Findings []domain.Finding `json:"findings"`
}

// Check looks at everything that concerns the workspaces in which the principal is an admin. It writes nothing.
func (s *Service) Check(ctx context.Context, p auth.Principal) (Checkup, error) {
	workspaces, err := s.administered(p)
	if err != nil {
		return Checkup{}, err
	}
	everywhere := p.Can(domain.AllWorkspaces, domain.RoleAdmin)
	local, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	checks := []func() []domain.Finding{
		func() []domain.Finding { return s.checkDatabase(local, p) },
		func() []domain.Finding { return s.checkTemporal(local, everywhere) },
		func() []domain.Finding { return s.checkConnections(local, everywhere) },
		func() []domain.Finding { return s.checkSignIn(ctx, everywhere) },
		func() []domain.Finding { return s.checkSettings(everywhere) },
		func() []domain.Finding { return s.checkProxy(everywhere) },
		func() []domain.Finding { return s.checkLocalModel(local, everywhere) },
		func() []domain.Finding { return s.checkLanguageModel(ctx, p) },
		func() []domain.Finding {
			return s.checkCodeOwners(local, Targets(workspaces, (*config.Workspace).Repos))
		},
		func() []domain.Finding { return s.checkDeployments(local, workspaces) },
	}
	for _, probe := range s.probes(workspaces) {
		checks = append(checks, func() []domain.Finding { return probe.Check(ctx) })
	}
	return checkupOf(runParallel(checks)), nil
}

// runParallel runs checks side by side, and lists their findings in order.
func runParallel(checks []func() []domain.Finding) []domain.Finding {
	findings := make([][]domain.Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { findings[i] = check() })
	}
	group.Wait()
	return slices.Concat(findings...)
}

func checkupOf(findings []domain.Finding) Checkup {
	return Checkup{OK: !slices.ContainsFunc(findings, func(f domain.Finding) bool { return !f.OK }), Findings: findings}
}

func (s *Service) administered(p auth.Principal) ([]*config.Workspace, error) {
	workspaces := slices.DeleteFunc(s.Config.Get().AllWorkspaces(), func(w *config.Workspace) bool { return !p.Can(w.Name, domain.RoleAdmin) })
	if len(workspaces) == 0 {
		return nil, p.Require(domain.AllWorkspaces, domain.RoleAdmin, "workspace")
	}
	return workspaces, nil
}

// Targets lists the channels, repositories or the like of some workspaces, each once.
func Targets(workspaces []*config.Workspace, of func(*config.Workspace) []string) []string {
	var names []string
	for _, w := range workspaces {
		names = append(names, of(w)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Service) checkDatabase(ctx context.Context, p auth.Principal) []domain.Finding {
	if err := s.DB.Writable(ctx); errors.Is(err, store.ErrUnwritable) {
		return []domain.Finding{domain.Failed("Database", "Agents get 503, because "+err.Error()+".",
			"Free space on Postgres's disk, or enlarge it. If the database is read-only, make it writable.")}
	}
	status, err := query.New(s.DB, s.Config).Status(ctx, p, "")
	if err != nil {
		return []domain.Finding{domain.Failed("Database", cause(err, p.Can(domain.AllWorkspaces, domain.RoleAdmin)),
			"Check that Postgres is running, has disk space, and is what EARSHOT_DATABASE_URL names.")}
	}
	return append([]domain.Finding{domain.Passed("Database", "It answers.")}, statusFindings(status)...)
}

// cause hides an error, which can name inner hosts, from those who administer only a workspace.
func cause(err error, everywhere bool) string {
	if !everywhere {
		return "It does not answer."
	}
	return err.Error()
}

func statusFindings(status query.Status) []domain.Finding {
	oldest := time.Duration(status.OldestSeconds) * time.Second
	backlog := domain.Passed("Backlog", "Nothing awaits triage.")
	if status.Backlog > 0 {
		backlog.Detail = fmt.Sprintf("Awaiting triage: %d, the oldest for %s.", status.Backlog, oldest)
	}
	if oldest > slowBacklog {
		backlog = domain.Failed("Backlog", backlog.Detail, "Check that a worker is running (earshot serve --role worker) and can reach Temporal.")
	}
	findings := []domain.Finding{backlog}
	if status.JobsParked+status.DeliveriesParked > 0 {
		findings = append(findings, domain.Failed("Parked work", fmt.Sprintf("Deliveries: %d. Jobs: %d.", status.DeliveriesParked, status.JobsParked),
			"See the causes with `earshot parked`, fix them, then run `earshot retry`."))
	}
	for _, pause := range status.Pauses {
		findings = append(findings, domain.Failed("Outbound writes",
			fmt.Sprintf("Paused for workspace %s by %s, since %s.", pause.Workspace, pause.Actor, pause.PausedAt.Format(time.RFC3339)),
			"Run `earshot resume`."))
	}
	return findings
}

func (s *Service) checkTemporal(ctx context.Context, everywhere bool) []domain.Finding {
	if s.Temporal == nil {
		return []domain.Finding{domain.Skipped("Temporal", "Not checked: this process runs no worker. A growing backlog would show a fault.")}
	}
	if err := s.Temporal(ctx); err != nil {
		return []domain.Finding{domain.Failed("Temporal", cause(err, everywhere),
			"Check EARSHOT_TEMPORAL_ADDRESS, the namespace, the credentials and the TEMPORAL_TLS settings, "+
				"or for the embedded one the server's log. Reports are kept meanwhile.")}
	}
	return []domain.Finding{domain.Passed("Temporal", "It answers.")}
}

func (s *Service) checkSettings(everywhere bool) []domain.Finding {
	if !everywhere {
		return nil
	}
	if err := s.Config.Err(); err != nil {
		return []domain.Finding{domain.Failed("Configuration", err.Error(), "Correct the file. Until then the last good settings stay in force.")}
	}
	return []domain.Finding{domain.Passed("Configuration", "It is loaded.")}
}

func (s *Service) checkProxy(everywhere bool) []domain.Finding {
	if !everywhere || s.UntrustedProxy == nil {
		return nil
	}
	proxy, seen := s.UntrustedProxy()
	if !seen {
		return nil
	}
	return []domain.Finding{domain.Failed("Proxy",
		fmt.Sprintf("Requests from %s name another client, but it is not a trusted proxy. "+
			"All agents behind it share one budget and count as one source.", proxy),
		fmt.Sprintf("If %s is your proxy, add it to trusted_proxies in the config file.", proxy))}
}
