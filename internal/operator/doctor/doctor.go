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
	// localTimeout bounds each look at the database or Temporal. The clients of Slack and GitHub have their own.
	localTimeout = 5 * time.Second
	// slowBacklog is how long a submission may wait before something is taken to be wrong.
	slowBacklog = time.Minute
)

// Service holds what is checked. Temporal is nil in a process that runs no worker, and each client
// is nil when its service is not set up.
type Service struct {
	DB            *store.DB
	Config        *config.Live
	Temporal      func(context.Context) error
	Slack         SlackClient
	GitHub        GitHubClient
	LanguageModel func(context.Context) domain.Finding
	// SignIn reads the OpenID provider's settings.
	SignIn func(context.Context) error
	// Connections is the most that this process opens to Postgres.
	Connections int
	// Deployments checks the MCP deployments of those workspaces.
	Deployments func(context.Context, []*config.Workspace) []domain.Finding
	// Probes lists a workspace's other targets.
	Probes func(*config.Config, *config.Workspace) []Probe
	// UntrustedProxy returns a proxy that requests come through and trusted_proxies does not name.
	UntrustedProxy func() (netip.Addr, bool)
}

// Client reaches Slack or GitHub. Its targets are channels or repositories.
type Client interface {
	Check(ctx context.Context, targets []string) []domain.Finding
	// SendTest writes the digest there, and says what it did.
	SendTest(ctx context.Context, target string, test domain.Digest) (string, error)
}

// SlackClient can also tell whether clicks on buttons will arrive.
type SlackClient interface {
	Client
	CheckButtons(ctx context.Context, appToken string, signed bool) domain.Finding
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
	checks := []func() []domain.Finding{
		func() []domain.Finding { return s.checkDatabase(ctx, p) },
		func() []domain.Finding { return s.checkTemporal(ctx, everywhere) },
		func() []domain.Finding { return s.checkConnections(ctx, everywhere) },
		func() []domain.Finding { return s.checkSignIn(ctx, everywhere) },
		func() []domain.Finding { return s.checkTeams(ctx, targets(workspaces, (*config.Workspace).Repos)) },
		func() []domain.Finding { return s.checkSettings(everywhere) },
		func() []domain.Finding { return s.checkProxy(everywhere) },
		func() []domain.Finding { return s.checkLocalModel(ctx, everywhere) },
		func() []domain.Finding { return s.checkLanguageModel(ctx, p) },
		func() []domain.Finding { return s.checkSlack(ctx, targets(workspaces, (*config.Workspace).Channels)) },
		func() []domain.Finding { return s.checkGitHub(ctx, targets(workspaces, (*config.Workspace).Repos)) },
		func() []domain.Finding { return s.checkCodeOwners(ctx, targets(workspaces, (*config.Workspace).Repos)) },
		func() []domain.Finding { return s.checkDeployments(ctx, workspaces) },
		func() []domain.Finding { return s.checkProbes(workspaces) },
	}
	findings := make([][]domain.Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { findings[i] = check() })
	}
	group.Wait()
	return checkupOf(slices.Concat(findings...)), nil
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

func targets(workspaces []*config.Workspace, of func(*config.Workspace) []string) []string {
	var names []string
	for _, w := range workspaces {
		names = append(names, of(w)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func passed(check, detail string) domain.Finding {
	return domain.Finding{Check: check, OK: true, Detail: detail}
}

func skipped(check, detail string) domain.Finding {
	return domain.Finding{Check: check, OK: true, Skipped: true, Detail: detail}
}

func failed(check, detail, fix string) domain.Finding {
	return domain.Finding{Check: check, Detail: detail, Fix: fix}
}

func (s *Service) checkDatabase(ctx context.Context, p auth.Principal) []domain.Finding {
	ctx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	if err := s.DB.Writable(ctx); errors.Is(err, store.ErrUnwritable) {
		return []domain.Finding{failed("Database", "Agents get 503, because "+err.Error()+".",
			"Free space on Postgres's disk, or enlarge it. If the database is read-only, make it writable.")}
	}
	status, err := query.New(s.DB).Status(ctx, p, "")
	if err != nil {
		return []domain.Finding{failed("Database", cause(err, p.Can(domain.AllWorkspaces, domain.RoleAdmin)),
			"Check that Postgres is running, has disk space, and is what EARSHOT_DATABASE_URL names.")}
	}
	return append([]domain.Finding{passed("Database", "It answers.")}, judge(status)...)
}

// cause hides an error, which can name inner hosts, from those who administer only a workspace.
func cause(err error, everywhere bool) string {
	if !everywhere {
		return "It does not answer."
	}
	return err.Error()
}

func judge(status query.Status) []domain.Finding {
	oldest := (time.Duration(status.OldestSeconds) * time.Second).Round(time.Second)
	backlog := passed("Backlog", "Nothing awaits triage.")
	if status.Backlog > 0 {
		backlog.Detail = fmt.Sprintf("Awaiting triage: %d, the oldest for %s.", status.Backlog, oldest)
	}
	if oldest > slowBacklog {
		backlog = failed("Backlog", backlog.Detail, "Check that a worker is running (earshot serve --role worker) and can reach Temporal.")
	}
	findings := []domain.Finding{backlog}
	if status.JobsParked+status.DeliveriesFailed > 0 {
		findings = append(findings, failed("Parked work", fmt.Sprintf("Deliveries: %d. Jobs: %d.", status.DeliveriesFailed, status.JobsParked),
			"See the causes with `earshot parked`, fix them, then run `earshot retry`."))
	}
	for _, pause := range status.Pauses {
		findings = append(findings, failed("Outbound writes",
			fmt.Sprintf("Paused for workspace %s by %s, since %s.", pause.Workspace, pause.Actor, pause.PausedAt.Format(time.RFC3339)),
			"Run `earshot resume`."))
	}
	return findings
}

func (s *Service) checkTemporal(ctx context.Context, everywhere bool) []domain.Finding {
	if s.Temporal == nil {
		return []domain.Finding{skipped("Temporal", "Not checked: this process runs no worker. A growing backlog would show a fault.")}
	}
	ctx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	if err := s.Temporal(ctx); err != nil {
		return []domain.Finding{failed("Temporal", cause(err, everywhere),
			"Check EARSHOT_TEMPORAL_ADDRESS, the namespace, the credentials and the TEMPORAL_TLS settings, "+
				"or for the embedded one the server's log. Reports are kept meanwhile.")}
	}
	return []domain.Finding{passed("Temporal", "It answers.")}
}

func (s *Service) checkSettings(everywhere bool) []domain.Finding {
	if !everywhere {
		return nil
	}
	if err := s.Config.Err(); err != nil {
		return []domain.Finding{failed("Configuration", err.Error(), "Correct the file. Until then the last good settings stay in force.")}
	}
	return []domain.Finding{passed("Configuration", "It is loaded.")}
}

func (s *Service) checkProxy(everywhere bool) []domain.Finding {
	if !everywhere || s.UntrustedProxy == nil {
		return nil
	}
	proxy, seen := s.UntrustedProxy()
	if !seen {
		return nil
	}
	return []domain.Finding{failed("Proxy",
		fmt.Sprintf("Requests from %s name another client, but it is not a trusted proxy. "+
			"All agents behind it share one budget and count as one source.", proxy),
		fmt.Sprintf("If %s is your proxy, add it to trusted_proxies in the config file.", proxy))}
}

func (s *Service) checkSlack(ctx context.Context, channels []string) []domain.Finding {
	if s.Slack == nil {
		return []domain.Finding{skipped("Slack", "Not set up, so alerts are previews. Set EARSHOT_SLACK_BOT_TOKEN and EARSHOT_SLACK_CHANNEL to send them.")}
	}
	env := s.Config.Get().Env.Slack
	findings := append(s.Slack.Check(ctx, channels), s.Slack.CheckButtons(ctx, string(env.AppToken), env.SigningSecret != ""))
	if len(channels) == 0 {
		return append(findings, failed("Slack channel", "None is set, so alerts are previews.",
			"Set EARSHOT_SLACK_CHANNEL, or the workspace's slack.channel."))
	}
	return findings
}

func (s *Service) checkGitHub(ctx context.Context, repos []string) []domain.Finding {
	switch {
	case s.GitHub == nil:
		return []domain.Finding{skipped("GitHub", "Not set up, so issues are previews. Set EARSHOT_GITHUB_TOKEN and EARSHOT_GITHUB_REPO to open them.")}
	case len(repos) == 0:
		return append(s.GitHub.Check(ctx, nil), failed("GitHub repository", "None is set, so issues are previews.",
			"Set EARSHOT_GITHUB_REPO, or the workspace's github.repo."))
	}
	return s.GitHub.Check(ctx, repos)
}
