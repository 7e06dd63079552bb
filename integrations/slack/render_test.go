package slack_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

const (
	pageURL  = "https://earshot.example/problems/prb_1"
	issueURL = "https://github.example/acme/api/issues/7"
)

func sampleCard() domain.Card {
	at := time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC)
	return domain.Card{
		ProblemID: "prb_1", Workspace: "acme", URL: pageURL, IssueURL: issueURL, Marker: "m4rker", Status: domain.StatusOpen,
		Criticality: domain.CriticalVerified, CriticalReason: "the gateway recorded a 502",
		Alert: &domain.NoticeItem{Kind: domain.EventRegressed, Text: "reported again after it was resolved"},
		Report: domain.Submission{
			Title: "Refunds fail with 502", Summary: "Every refund with a customer_id fails.", Domain: "api.acme.example",
		},
		Gateway:   &domain.GatewayRecord{Outcome: domain.OutcomeHTTPError, StatusCode: new(502), LatencyMS: 31},
		Operation: "POST /v1/refunds", Reports: 12, Observations: 1, Sources: 3, Agents: []string{"acme/bot"},
		FirstSeen: at, LastSeen: at.Add(time.Hour), Route: domain.Route{Team: "payments", Owners: []string{"@acme/pay"}},
		Suspect: &domain.Suspect{Version: "2.4.0", Commits: []domain.Commit{{SHA: "0123456789abcdef", Subject: "Batch refunds", Author: "pay-lead"}}},
	}
}

// shown posts a message and returns it as Slack holds it.
func shown(t *testing.T, m slack.Message) slacktest.Message {
	t.Helper()
	server, client := setup(t, slacktest.Options{})
	post(t, client, alerts, "", m)
	require.Empty(t, server.Violations())
	return server.Messages(alerts)[0]
}

func TestAnAlertSaysWhatWhereAndWhy(t *testing.T) {
	card := sampleCard()
	card.LastAction = "Reopened by oncall"
	require.Equal(t, `Refunds fail with 502
:red_circle: *Critical, verified* · the gateway recorded a 502
Why this alerted: reported again after it was resolved
The agent says:
Every refund with a customer_id fails.
*Where*
POST /v1/refunds on api.acme.example
*Seen*
12 reports and 1 observation from 3 sources
first <!date^1772616600^{date_short_pretty} {time}|2026-03-04 09:30 UTC>, last <!date^1772620200^{date_short_pretty} {time}|2026-03-04 10:30 UTC>
*Owner*
payments, @acme/pay
*Status*
Open
*Gateway record*
HTTP 502 after 31 ms
*Agents*
acme/bot
*Suspect release:* 2.4.0
• Suspect commit 0123456 Batch refunds · pay-lead
Reopened by oncall · <`+issueURL+`|GitHub issue> · <`+pageURL+`|Open in Earshot> · prb_1
Accept
Request evidence
Resolve
Ignore
Snooze
Take`, shown(t, slack.RenderCard(card)).Shown())
}

func TestAClaimNeverReadsAsVerified(t *testing.T) {
	card := sampleCard()
	card.Criticality = domain.CriticalClaimed
	message := shown(t, slack.RenderCard(card))
	for _, text := range []string{message.Shown(), message.Text} {
		require.Contains(t, text, "Critical, claimed")
		require.NotContains(t, text, "verified")
		require.NotContains(t, text, ":red_circle:")
	}
}

func TestAnOutageThatOnlyTheGatewaySawQuotesNoAgent(t *testing.T) {
	card := domain.Card{
		ProblemID: "prb_1", Status: domain.StatusOpen, Observations: 24, Sources: 4,
		Report:  domain.Submission{Summary: "A call of getOrder timed out"},
		Gateway: &domain.GatewayRecord{Tool: "getOrder", Outcome: domain.OutcomeTimeout},
	}
	text := shown(t, slack.RenderCard(card)).Shown()
	require.Contains(t, text, "Recorded by the gateway")
	require.NotContains(t, text, "Not critical")
	require.NotContains(t, text, "The agent says")

	card.Gateway.Unverified = true
	require.NotContains(t, shown(t, slack.RenderCard(card)).Shown(), "Recorded by the gateway")
}

func TestButtonsFitTheStatus(t *testing.T) {
	resolved := func(how domain.Resolution, to string) func(*domain.Card) {
		return func(c *domain.Card) {
			c.Status, c.Resolution, c.MovedTo, c.FixedIn = domain.StatusResolved, how, to, "2.4.1"
		}
	}
	for says, c := range map[string]struct {
		change  func(*domain.Card)
		buttons string
	}{
		"Reviewed":                {func(c *domain.Card) { c.Status, c.Accepted = domain.StatusReviewed, true }, "Request evidence,Resolve,Ignore,Snooze,Take"},
		"*Status*\nReviewed":      {func(c *domain.Card) { c.Status = domain.StatusReviewed }, "Accept,Request evidence,Resolve,Ignore,Snooze,Take"},
		"Snoozed until it spikes": {func(c *domain.Card) { c.Snooze = &domain.Snooze{UntilSpike: true} }, "Accept,Request evidence,Resolve,Ignore,Take"},
		"*Resolved* in 2.4.1":     {resolved(domain.ResolutionFixed, ""), "Reopen"},
		"*Ignored*":               {resolved(domain.ResolutionIgnored, ""), "Reopen"},
		"*Merged* into prb_2":     {resolved(domain.ResolutionMerged, "prb_2"), ""},
		"*Handed over* to beta":   {func(c *domain.Card) { c.MovedTo = "beta" }, ""},
	} {
		card := sampleCard()
		c.change(&card)
		message := shown(t, slack.RenderCard(card))
		require.Contains(t, message.Shown(), says)
		require.Equal(t, c.buttons, strings.Join(message.Buttons(), ","), says)
	}
}

func TestOnlyTheRouteMentions(t *testing.T) {
	for configured, want := range map[string][]string{
		"": nil, "here": {"<!here>"}, "channel": {"<!channel>"}, "U0ONCALL": {"<@U0ONCALL>"}, "S0PAY": {"<!subteam^S0PAY>"}, "U1><!here": nil,
	} {
		card := sampleCard()
		card.Route.Alert.Mention = configured
		require.Equal(t, want, shown(t, slack.RenderCard(card)).Mentions(), configured)
		require.Equal(t, want, shown(t, slack.RenderNotice(domain.Notice{Mention: configured})).Mentions(), configured)
	}
}

func TestAWithheldCardHoldsNoAgentText(t *testing.T) {
	card := sampleCard()
	card.Withheld = "it was erased"
	preview, err := json.Marshal(slack.RenderCard(card))
	require.NoError(t, err)
	require.Contains(t, string(preview), "it was erased")
	for _, text := range []string{card.Report.Title, card.Report.Summary, card.Report.Domain, card.Operation, card.Agents[0]} {
		require.NotContains(t, string(preview), text)
	}
}

func TestOversizeTextIsShortenedAndDelivered(t *testing.T) {
	card := sampleCard()
	card.Report.Title, card.Report.Summary = strings.Repeat("t", 151), strings.Repeat("&", 2900)
	message := shown(t, slack.RenderCard(card))
	require.True(t, strings.HasPrefix(message.Shown(), strings.Repeat("t", 149)+"…\n"))
	require.Contains(t, message.Shown(), "&&&…\n")
}

func TestALongDigestCountsWhatItLeavesOut(t *testing.T) {
	list := domain.DigestSection{Heading: "In the storm", Total: 200}
	for i := range 60 {
		list.Lines = append(list.Lines, domain.DigestLine{URL: pageURL, Title: fmt.Sprint("Fault ", i, strings.Repeat("x", 150)), Reports: 1})
	}
	text := shown(t, slack.RenderDigest(domain.Digest{Title: "Storm", Sections: []domain.DigestSection{list}})).Shown()
	listed := strings.Count(text, "Fault ")
	require.Greater(t, listed, 30)
	require.Contains(t, text, "*In the storm (200)*")
	require.Contains(t, text, fmt.Sprintf("and %d more", 200-listed))
}

func TestALongNoticeKeepsTheLatest(t *testing.T) {
	var long domain.Notice
	for i := range 200 {
		long.Items = append(long.Items, domain.NoticeItem{Kind: domain.EventEvidenceRequested, Actor: "oncall", Text: fmt.Sprint("question ", i)})
	}
	text := shown(t, slack.RenderNotice(long)).Shown()
	require.True(t, strings.HasSuffix(text, "Evidence requested by oncall: question 199"))
	require.Contains(t, text, fmt.Sprintf("%d earlier events not shown", 200-strings.Count(text, "question")))
}
