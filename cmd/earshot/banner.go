package main

import (
	"fmt"
	"path/filepath"

	"earshot/cmd/earshot/datadir"
	"earshot/internal/intake/protocol"
)

// greet tells whoever started the server what to do next. Only the first start has a sign-in link.
func (s *server) greet(link string) error {
	env := s.cfg.Get().Env
	token := "in " + filepath.Join(env.DataDir, datadir.AdminTokenFile)
	if env.AdminToken != "" {
		token = "from EARSHOT_ADMIN_TOKEN"
	}
	signIn := "sign in with a token, or with a link from `earshot login`"
	if link != "" {
		signIn = link + " (works once, within an hour)"
	}
	mode := func(connected bool, setting string) string {
		if connected {
			return "connected"
		}
		return "previews only, until " + setting + " is set"
	}
	_, err := fmt.Fprintf(s.out, `
Earshot is at %[1]s

  Dashboard    %[6]s
  Temporal     %[1]s/temporal/
  Admin token  %[2]s
  Slack        %[3]s
  GitHub       %[4]s

Report a fault as an agent would:

    curl -sS '%[1]s/api/v1/feedback?wait=10' -d '%[5]s'

%[7]s`, env.PublicURL, token, mode(s.slack != nil, "EARSHOT_SLACK_BOT_TOKEN"), mode(s.github != nil, "EARSHOT_GITHUB_TOKEN"), protocol.SampleReport, signIn,
		clientConfig(s.cfg.Get()))
	return err
}
