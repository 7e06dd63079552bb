package main

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"earshot/cmd/earshot/datadir"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// connectionTimeout is short, since reports wait for the banner.
const connectionTimeout = 3 * time.Second

// printBanner tells whoever started the server what to do next. Only the first start has a sign-in link.
func (s *server) printBanner(ctx context.Context, link string) error {
	env := s.cfg.Get().Env
	token := "in " + filepath.Join(env.DataDir, datadir.AdminTokenFile)
	if env.AdminToken != "" {
		token = "from EARSHOT_ADMIN_TOKEN"
	}
	signIn := "sign in with a token, or with a link from `earshot login`"
	if link != "" {
		signIn = link + " (works once, within an hour)"
	}
	slack, github := s.connections(ctx)
	_, err := fmt.Fprintf(s.out, `
Earshot is at %[1]s

  Dashboard    %[6]s
  Temporal     %[1]s/temporal/
  Admin token  %[2]s
  Slack        %[3]s
  GitHub       %[4]s

Report a fault as an agent would:

    curl -sS '%[1]s/api/v1/feedback?wait=10' -d '%[5]s'

%[7]s`, env.PublicURL, token, slack, github, protocol.SampleReport, signIn,
		clientConfig(s.cfg.Get()))
	return err
}

// connections tries the credentials of Slack and GitHub, and says how each stands.
func (s *server) connections(ctx context.Context) (slack, github string) {
	ctx, cancel := context.WithTimeout(ctx, connectionTimeout)
	defer cancel()
	slack = "previews only, until EARSHOT_SLACK_BOT_TOKEN is set"
	github = "previews only, until EARSHOT_GITHUB_TOKEN is set"
	var group sync.WaitGroup
	if s.clients.Slack != nil {
		group.Go(func() { slack = connectionStatus(s.clients.Slack.Check(ctx, nil)) })
	}
	if s.clients.GitHub != nil {
		group.Go(func() { github = connectionStatus(s.clients.GitHub.Check(ctx, nil)) })
	}
	group.Wait()
	return slack, github
}

func connectionStatus(findings []domain.Finding) string {
	for _, finding := range findings {
		if !finding.OK {
			return "not confirmed: " + finding.Detail + ". Run `earshot doctor`"
		}
	}
	return "connected"
}
