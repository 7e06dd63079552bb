package destinations_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/activities/delivery/deliverytest"
	"earshot/activities/destinations"
	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
	"earshot/internal/route"
)

const (
	token = domain.Source("token:tester")
	repo  = "acme/api"
)

// site is an installation with stand-ins. Nothing is sent until it is flushed or stepped.
type site struct {
	*commandtest.Installation
	t         *testing.T
	pager     *pagerdutytest.Server
	hook      *webhooktest.Server
	slack     *slacktest.Server
	github    *githubtest.Server
	publisher *delivery.Publisher
	// timeout replaces publishing.timeout when the site is next configured.
	timeout time.Duration
}

// newSite takes the keys of the workspace acme.
func newSite(t *testing.T, keys string) *site {
	t.Helper()
	t.Parallel()
	s := &site{
		Installation: commandtest.New(t), t: t,
		pager: pagerdutytest.New(), hook: webhooktest.New(), slack: slacktest.New(slacktest.Options{}),
		github: githubtest.New(githubtest.Options{Repos: []string{repo}}),
	}
	t.Cleanup(s.pager.Close)
	t.Cleanup(s.hook.Close)
	t.Cleanup(s.slack.Close)
	t.Cleanup(s.github.Close)
	s.configure(keys)
	return s
}

// configure gives the publisher new settings, as a reload would.
func (s *site) configure(keys string) {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "earshot.yaml")
	require.NoError(s.t, os.WriteFile(path, []byte(`
publishing: {pages_per_hour: 8, storm_alerts: 100}
workspaces:
  - {name: beta, domains: [api.beta.example], pagerduty: {routing_key: "${OTHER_KEY}"}}
  - {name: acme, domains: [api.acme.example], slack: {channel: C0ACME}, `+keys+`}`), 0o600))
	cfg, err := config.Load(func(name string) string {
		return map[string]string{
			"EARSHOT_CONFIG": path, "EARSHOT_DATA_DIR": filepath.Dir(path), "EARSHOT_PAGERDUTY_API_URL": s.pager.URL,
			"KEY": pagerdutytest.RoutingKey, "OTHER_KEY": pagerdutytest.OtherKey,
			"URL": s.hook.URL, "SECRET": webhooktest.Secret,
		}[name]
	})
	require.NoError(s.t, err)
	require.NoError(s.t, s.DB.SetConfiguredWebhooks(s.t.Context(), cfg.WebhookIDs()))
	cfg.Publishing.Timeout = cmp.Or(s.timeout, cfg.Publishing.Timeout)
	live := config.NewLive(cfg)
	clients := destinations.Clients{Slack: slack.New(slack.Options{Token: slacktest.BotToken, APIURL: s.slack.URL})}
	clients.GitHub, err = github.New(github.Options{Token: githubtest.Token, APIURL: s.github.URL})
	require.NoError(s.t, err)
	s.publisher = delivery.New(s.DB, live, route.New(live), destinations.All(s.DB, clients)...)
}

func (s *site) flush() {
	s.t.Helper()
	deliverytest.Flush(s.t.Context(), s.t, s.DB, s.publisher)
}

// step tries each of the problem's writes once.
func (s *site) step(id string) {
	s.t.Helper()
	deliverytest.Step(s.t.Context(), s.t, s.DB, s.publisher, id)
}

// settle makes the problem's writes, whether or not it has changed.
func (s *site) settle(id string) {
	s.t.Helper()
	require.NoError(s.t, s.DB.Wake(s.t.Context(), false, []string{id}))
	s.flush()
}

func (s *site) file(from domain.Source, req intake.Request) (problemID string) {
	s.t.Helper()
	req.Source = from
	_, problemID = s.File(req)
	return problemID
}

func (s *site) send(from domain.Source, req intake.Request) (problemID string) {
	s.t.Helper()
	problemID = s.file(from, req)
	s.flush()
	return problemID
}

func (s *site) do(action command.Action, id string) {
	s.t.Helper()
	s.Run(command.Command{Action: action, ID: id})
	s.flush()
}

func (s *site) delivery(id string, kind domain.Destination) query.Delivery {
	s.t.Helper()
	for _, d := range s.Problem(id).Deliveries {
		if d.Destination.Kind() == kind {
			return d
		}
	}
	return query.Delivery{}
}

// stored returns all that Postgres holds of deliveries, routes and timelines.
func (s *site) stored() string {
	s.t.Helper()
	var all strings.Builder
	for _, table := range []string{"deliveries", "events", "problems", "webhooks", "rate_limits", "tallies"} {
		var text string
		row := s.DB.Pool.QueryRow(s.t.Context(), "SELECT coalesce(string_agg(t::text, ' '), '') FROM "+table+" t")
		require.NoError(s.t, row.Scan(&text))
		all.WriteString(text)
	}
	return all.String()
}

func address(n int) domain.Source { return domain.Source(fmt.Sprint("ip:192.0.2.", n)) }

// crash is a critical report. Those about one resource are duplicates.
func crash(resource string) intake.Request {
	req := commandtest.Bug(resource)
	sub := &req.Submission
	sub.Title, sub.Evidence = "Creating "+resource+" returns 500", nil
	sub.Summary = fmt.Sprintf(`Expected 201. Got 500 with {"code": "%s_failed"} for the documented body.`, resource)
	return req
}

// verified adds the gateway's record of a 500.
func verified(req intake.Request) intake.Request {
	method, path, _ := strings.Cut(req.Submission.Surface, " ")
	req.Via = domain.ViaTool
	req.Gateway = &domain.GatewayRecord{
		Deployment: "api", Tool: "call", Method: method, Path: path,
		Outcome: domain.OutcomeHTTPError, StatusCode: new(500),
	}
	return req
}
