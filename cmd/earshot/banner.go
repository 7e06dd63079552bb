package main

import (
	"fmt"
	"path/filepath"

	"earshot/internal/datadir"
)

const sampleReport = `{
      "reporter": {"agent_vendor": "example", "agent_product": "curl"},
      "subject": {"surface": "POST /v1/orders", "domain": "api.example.com"},
      "signal": {"category": "bug", "severity": "critical", "confidence": 0.9},
      "content": {"title": "Creating an order returns 500",
        "summary": "Expected 201 with the new order. Got 500 internal_error whenever currency is EUR."}}`

// greet tells whoever started the server what to do next.
func (s *server) greet() error {
	env := s.cfg.Get().Env
	token := "in " + filepath.Join(env.DataDir, datadir.AdminTokenFile)
	if env.AdminToken != "" {
		token = "from EARSHOT_ADMIN_TOKEN"
	}
	mode := func(connected bool, setting string) string {
		if connected {
			return "connected"
		}
		return "previews only, until " + setting + " is set"
	}
	_, err := fmt.Fprintf(s.out, `
Earshot is at %[1]s

  Admin token  %[2]s
  Slack        %[3]s
  GitHub       %[4]s

Report a fault as an agent would:

    curl -sS '%[1]s/api/v1/feedback?wait=10' -d '%[5]s'

`, env.PublicURL, token, mode(s.slack != nil, "EARSHOT_SLACK_BOT_TOKEN"), mode(s.github != nil, "EARSHOT_GITHUB_TOKEN"), sampleReport)
	return err
}
