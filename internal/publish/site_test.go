package publish_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/activities/delivery/deliverytest"
	"earshot/activities/destinations"
	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/route"
)

const (
	privateRepo = "acme/api"
	publicRepo  = "acme/open"
	token       = domain.Source("token:tester")
)

func address(n int) domain.Source { return domain.Source(fmt.Sprint("ip:192.0.2.", n)) }

// settings is a config file with no pace. Limits are further publishing keys, and routes the workspace's.
func settings(limits, routes string) string {
	return `
publishing: {slack_interval: 1us, github_interval: 1us, slack_edit_interval: 1us, github_edit_interval: 1us,
  github_writes_per_hour: 100000000, storm_window: 1h, storm_quiet: 1h, ` + limits + `}
platform: {slack: {channel: C0PLATFORM}}
workspaces:
  - name: acme
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    alert: {mention: here}
    routes: [` + routes + "]\n"
}

// site is an installation with stand-ins for Slack and GitHub. Each of its methods returns once all is written.
type site struct {
	*commandtest.Installation
	t         *testing.T
	slack     *slacktest.Server
	github    *githubtest.Server
	publisher *delivery.Publisher
}

func newSite(t *testing.T, limits string) *site {
	t.Helper()
	t.Parallel()
	s := &site{
		Installation: commandtest.NewWith(t, settings(limits, "")), t: t, slack: slacktest.New(slacktest.Options{}),
		github: githubtest.New(githubtest.Options{Repos: []string{privateRepo, publicRepo}}),
	}
	t.Cleanup(s.slack.Close)
	t.Cleanup(s.github.Close)
	s.github.Configure(publicRepo, githubtest.Settings{Public: true})
	githubClient, err := github.New(github.Options{Token: githubtest.Token, APIURL: s.github.URL})
	require.NoError(t, err)
	slackClient := slack.New(slack.Options{Token: slacktest.BotToken, APIURL: s.slack.URL})
	s.publisher = delivery.New(s.DB, s.Config, route.New(s.Config),
		destinations.All(s.DB, destinations.Clients{Slack: slackClient, GitHub: githubClient})...)
	return s
}

func (s *site) flush() {
	s.t.Helper()
	s.Exec("UPDATE wakeups SET signal_at = now() WHERE overdue_at < now() + interval '16 seconds'")
	deliverytest.Flush(s.t.Context(), s.t, s.DB, s.publisher)
}

func (s *site) send(from domain.Source, req intake.Request) (reportID, problemID string) {
	s.t.Helper()
	req.Source = from
	reportID, problemID = s.File(req)
	s.flush()
	return reportID, problemID
}

func (s *site) file(from domain.Source, req intake.Request) (problemID string) {
	s.t.Helper()
	_, problemID = s.send(from, req)
	return problemID
}

func (s *site) do(action command.Action, id string) {
	s.t.Helper()
	s.Run(command.Command{Action: action, ID: id})
	s.flush()
}

func isDigest(m slacktest.Message) bool { return strings.Contains(m.Shown(), "Storm of alerts") }

// alerts returns the messages that interrupted people about one problem each, in a channel or from a thread.
func (s *site) alerts() []slacktest.Message {
	return slices.DeleteFunc(s.slack.All(), func(m slacktest.Message) bool {
		return isDigest(m) || m.ThreadTS != "" && !m.Broadcast
	})
}

func (s *site) issues() []githubtest.Issue { return s.github.Issues(privateRepo) }

// word returns the nth of a series of made-up words.
func word(n int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	first, second := consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)]
	return fmt.Sprintf("%c%c%cor%[1]cu", first, second, consonants[n*5%len(consonants)])
}

func report(surface, title, summary string) intake.Request {
	req := commandtest.Bug("")
	sub := &req.Submission
	sub.Surface, sub.Title, sub.Summary, sub.Evidence = surface, title, summary, nil
	return req
}

// crash is a well-told 500 on an operation. Different numbers give different faults.
func crash(resource string, n int) intake.Request {
	return report("POST /v1/"+resource, fmt.Sprintf("Setting %s_mode returns 500", word(n)),
		fmt.Sprintf(`Expected 201. Got 500 with {"code": "%s_failed"} whenever %[1]s_mode is set.`, word(n)))
}

// recorded adds the gateway's record of the call.
func recorded(req intake.Request, status int) intake.Request {
	method, path, _ := strings.Cut(req.Submission.Surface, " ")
	req.Via = domain.ViaTool
	req.Gateway = &domain.GatewayRecord{
		Deployment: "api", Tool: "call", Method: method, Path: path, Outcome: domain.OutcomeHTTPError, StatusCode: &status,
	}
	return req
}

func (s *site) attach(reportID, content string) {
	s.t.Helper()
	_, err := s.Intake.Attach(s.t.Context(), reportID, []domain.Evidence{{Type: domain.EvidenceLog, Content: content}})
	require.NoError(s.t, err)
	require.NoError(s.t, s.Pipeline.Triage(s.t.Context(), reportID))
	s.flush()
}
