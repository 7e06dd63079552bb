package otlp_test

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"earshot/activities/delivery"
	"earshot/activities/delivery/deliverytest"
	"earshot/activities/destinations"
	"earshot/api"
	"earshot/api/agent"
	"earshot/api/otlp"
	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/spans"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/route"
)

const (
	asProtobuf = "Content-Type: application/x-protobuf"
	asJSON     = "Content-Type: application/json"

	settings = `
publishing: {slack_interval: 1us, slack_edit_interval: 1us}
workspaces:
  - name: acme
    domains: [api.acme.example]
    slack: {channel: C0ALERTS}
    traces: {link: "https://logs.acme.example/?q={request_id}", customer_attribute: acme.org}
  - {name: beta, domains: [api.beta.example], require_token: true}
`
)

// site is an installation that serves OTLP and the agents' protocol, with no workflows.
type site struct {
	*commandtest.Installation
	t         *testing.T
	url       string
	token     string
	slack     *slacktest.Server
	publisher *delivery.Publisher
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{Installation: commandtest.NewWith(t, settings), t: t, slack: slacktest.New(slacktest.Options{})}
	t.Cleanup(s.slack.Close)
	e, tokens := api.New(s.DB.Pool.Ping), auth.New(s.DB, s.Hub, "")
	otlp.Register(e, spans.New(s.DB, s.Config, s.Intake), tokens)
	agent.Register(e, s.Intake, tokens, s.Config, s.DB)
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	s.url, s.token = server.URL, s.newToken("acme", auth.RoleService)
	client := slack.New(slack.Options{Token: slacktest.BotToken, APIURL: s.slack.URL})
	s.publisher = delivery.New(s.DB, s.Config, route.New(s.Config), destinations.All(s.DB, destinations.Clients{Slack: client})...)
	return s
}

func (s *site) newToken(workspace, role string) string {
	return s.Run(command.Command{Action: command.CreateToken, Workspace: workspace, Name: rand.Text(), Role: role}).Token.Secret
}

type answer struct {
	status int
	header http.Header
	body   string
}

// post sends acme's service token, unless a header replaces it.
func (s *site) post(path string, body []byte, headers ...string) answer {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+path, bytes.NewReader(body))
	require.NoError(s.t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func (s *site) encode(all ...*tracepb.Span) []byte {
	body, err := proto.Marshal(&collectorpb.ExportTraceServiceRequest{
		ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{Spans: all}}}},
	})
	require.NoError(s.t, err)
	return body
}

// export sends spans, and returns what the answer says of those that were not taken whole.
func (s *site) export(all ...*tracepb.Span) *collectorpb.ExportTracePartialSuccess {
	s.t.Helper()
	got := s.post(otlp.TracesPath, s.encode(all...), asProtobuf)
	require.Equal(s.t, http.StatusOK, got.status, got.body)
	var response collectorpb.ExportTraceServiceResponse
	require.NoError(s.t, proto.Unmarshal([]byte(got.body), &response))
	return response.PartialSuccess
}

// span is a server span of 120 ms. Each attribute is "name=value", and comes before the usual ones.
func span(status string, attributes ...string) *tracepb.Span {
	end := time.Now()
	made := &tracepb.Span{
		TraceId: []byte(rand.Text()[:16]), SpanId: []byte(rand.Text()[:8]), Kind: tracepb.Span_SPAN_KIND_SERVER,
		StartTimeUnixNano: uint64(end.Add(-120 * time.Millisecond).UnixNano()), EndTimeUnixNano: uint64(end.UnixNano()),
	}
	usual := []string{"http.request.method=POST", "http.route=/v1/orders", "http.response.status_code=" + status}
	seen := map[string]bool{}
	for _, attribute := range append(attributes, usual...) {
		if name, value, _ := strings.Cut(attribute, "="); !seen[name] {
			seen[name] = true
			made.Attributes = append(made.Attributes, &commonpb.KeyValue{
				Key: name, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}},
			})
		}
	}
	return made
}

func withID(id string) string { return "http.response.header.x-request-id=" + id }

func traceOf(span *tracepb.Span) string { return hex.EncodeToString(span.TraceId) }

// complaint is a report that is not critical by its own words.
func complaint(quote string) intake.Request {
	req := commandtest.Bug("orders")
	sub := &req.Submission
	sub.Title, sub.Evidence = "Gift wrap orders are not placed", nil
	sub.Summary = "Ordering with gift_wrap set leaves no order behind. " + quote
	return req
}

// outage is a report that claims a server error.
func outage(quote string) intake.Request {
	req := complaint(quote)
	req.Submission.Title = "Gift wrap orders return 500"
	return req
}

// work does what the worker would, until the outbox is empty and Slack is up to date.
func (s *site) work() {
	s.t.Helper()
	ctx := s.t.Context()
	for _, observations := range []bool{false, true} {
		entries, err := s.DB.ClaimOutbox(ctx, time.Minute, 5000, observations)
		require.NoError(s.t, err)
		var ids []string
		for _, entry := range entries {
			if entry.Job == domain.JobObserve {
				ids = append(ids, entry.SubjectID)
			} else {
				require.NoError(s.t, s.Pipeline.Triage(ctx, entry.SubjectID))
			}
		}
		require.NoError(s.t, s.Pipeline.Observe(ctx, ids))
	}
	require.Zero(s.t, s.Count("SELECT count(*) FROM outbox"))
	s.Exec("UPDATE wakeups SET signal_at = now() WHERE overdue_at < now() + interval '16 seconds'")
	deliverytest.Flush(ctx, s.t, s.DB, s.publisher)
}

// stored returns everything that spans have left in the database.
func (s *site) stored() (text string) {
	require.NoError(s.t, s.DB.Pool.QueryRow(s.t.Context(), `SELECT concat(
		(SELECT json_agg(c) FROM calls c), (SELECT json_agg(h) FROM call_hours h), (SELECT json_agg(o) FROM observations o),
		(SELECT json_agg(p) FROM problem_sources p))`).Scan(&text))
	return text
}
