package slack_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

const alerts = "C0ALERTS"

func setup(t testing.TB, options slacktest.Options) (*slacktest.Server, *slack.Client) {
	t.Helper()
	server := slacktest.New(options)
	t.Cleanup(server.Close)
	return server, slack.New(slack.Options{Token: slacktest.BotToken, APIURL: server.URL})
}

func notice(marker string) slack.Message {
	return slack.RenderNotice(domain.Notice{Marker: marker, Items: []domain.NoticeItem{{Kind: domain.EventAccepted, Actor: "oncall"}}})
}

func post(t *testing.T, client *slack.Client, channel, thread string, m slack.Message) slack.Posted {
	t.Helper()
	posted, err := client.Post(t.Context(), channel, thread, m)
	require.NoError(t, err)
	return posted
}

func failure(t *testing.T, err error) *domain.Failure {
	t.Helper()
	failed, ok := errors.AsType[*domain.Failure](err)
	require.True(t, ok, "%v is not a failure", err)
	require.NotContains(t, failed.Cause, slacktest.BotToken)
	return failed
}

func TestPostEditReplyAndDelete(t *testing.T) {
	server, _ := setup(t, slacktest.Options{})
	for _, address := range []string{server.URL, strings.TrimSuffix(server.URL, "/")} {
		client := slack.New(slack.Options{Token: slacktest.BotToken, APIURL: address})
		card := sampleCard()
		posted := post(t, client, alerts, "", slack.RenderCard(card))
		card.Reports = 77
		require.NoError(t, client.Update(t.Context(), posted.Channel, posted.TS, slack.RenderCard(card)))
		post(t, client, alerts, posted.TS, notice("quiet"))
		post(t, client, alerts, posted.TS, slack.RenderNotice(domain.Notice{Loud: true, Items: []domain.NoticeItem{{Kind: domain.EventSpiked}}}))

		message := server.Messages(alerts)[0]
		require.Contains(t, message.Shown(), "77 reports")
		require.Len(t, message.Edits, 1)
		thread := server.Thread(message)
		require.Equal(t, []bool{false, true}, []bool{thread[0].Broadcast, thread[1].Broadcast})

		for range 2 {
			require.NoError(t, client.Delete(t.Context(), alerts, posted.TS))
		}
		require.Empty(t, server.Messages(alerts))
		require.Equal(t, domain.FailureGone, failure(t, client.Update(t.Context(), alerts, posted.TS, notice("m"))).Class)
	}
	require.Empty(t, server.Violations())
}

func TestRefusedBlocksFallBackToText(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	server.Inject(slacktest.Fault{Method: slacktest.PostMessage, Error: "invalid_blocks", Times: 1})
	card := sampleCard()
	posted := post(t, client, alerts, "", slack.RenderCard(card))
	message := server.Messages(alerts)[0]
	require.Empty(t, message.Buttons())
	require.Contains(t, message.Shown(), card.Report.Title)
	require.Contains(t, message.Links(), card.URL)
	found, err := client.Find(t.Context(), alerts, "", card.Marker, time.Time{})
	require.NoError(t, err)
	require.Equal(t, []slack.Posted{posted}, found)

	server.Inject(slacktest.Fault{Method: slacktest.Update, Error: "msg_blocks_too_long", Times: 1})
	card.Reports = 9
	require.NoError(t, client.Update(t.Context(), alerts, posted.TS, slack.RenderCard(card)))
	require.Contains(t, server.Messages(alerts)[0].Shown(), "9 reports")
}

func TestFailuresAreClassed(t *testing.T) {
	for _, c := range []struct {
		fault slacktest.Fault
		class domain.FailureClass
		says  string
	}{
		{slacktest.Fault{RetryAfter: 3 * time.Second}, domain.FailureThrottled, "pause"},
		{slacktest.Fault{Status: 429}, domain.FailureThrottled, "pause"},
		{slacktest.Fault{Status: 503}, domain.FailureUncertain, "503"},
		{slacktest.Fault{Status: 404}, domain.FailureOperator, "EARSHOT_SLACK_API_URL"},
		{slacktest.Fault{Status: 200}, domain.FailureUncertain, "unreadable"},
		{slacktest.Fault{Empty: true}, domain.FailureUncertain, "unreadable"},
		{slacktest.Fault{Act: true, Drop: true}, domain.FailureUncertain, "lost"},
		{slacktest.Fault{Error: "internal_error"}, domain.FailureUncertain, "internal_error"},
		{slacktest.Fault{Error: "service_unavailable"}, domain.FailureRetry, "service_unavailable"},
		{slacktest.Fault{Error: "token_revoked"}, domain.FailureOperator, "EARSHOT_SLACK_BOT_TOKEN"},
		{slacktest.Fault{Error: "not_in_channel"}, domain.FailureOperator, "/invite"},
		{slacktest.Fault{Error: "update_failed"}, domain.FailureRetry, "update_failed"},
		{slacktest.Fault{Error: "is_archived"}, domain.FailureOperator, "unarchive"},
		{slacktest.Fault{Error: "restricted_action_read_only_channel"}, domain.FailureOperator, "Slack admin"},
		{slacktest.Fault{Error: "cannot_reply_to_message"}, domain.FailureGone, "cannot_reply_to_message"},
		{slacktest.Fault{Error: "bad token=" + slacktest.BotToken}, domain.FailureOperator, "unknown error"},
	} {
		t.Run(fmt.Sprint(c.fault), func(t *testing.T) {
			server, client := setup(t, slacktest.Options{})
			server.Inject(c.fault)
			_, err := client.Post(t.Context(), alerts, "", notice("m"))
			failed := failure(t, err)
			require.Equal(t, c.class, failed.Class)
			require.Contains(t, failed.Cause, c.says)
			require.GreaterOrEqual(t, failed.RetryAfter, c.fault.RetryAfter)
			require.Len(t, server.Calls(""), 1, "the client must not retry by itself")
		})
	}
}

func TestOnlyARequestThatWasSentIsUncertain(t *testing.T) {
	var server *slacktest.Server
	var err error
	// On a busy machine, a short timeout can pass before anything is sent.
	for timeout := 50 * time.Millisecond; server == nil || len(server.Calls("")) == 0; timeout *= 2 {
		require.Less(t, timeout, time.Minute)
		server, _ = setup(t, slacktest.Options{})
		server.Inject(slacktest.Fault{Stall: time.Hour})
		_, err = slack.New(slack.Options{Token: slacktest.BotToken, APIURL: server.URL, Timeout: timeout}).Post(t.Context(), alerts, "", notice("m"))
	}
	require.Equal(t, domain.FailureUncertain, failure(t, err).Class)

	server.Close()
	_, err = slack.New(slack.Options{Token: slacktest.BotToken, APIURL: server.URL}).Post(t.Context(), alerts, "", notice("m"))
	require.Equal(t, domain.FailureRetry, failure(t, err).Class)
}

func TestTheTokenDoesNotFollowARedirect(t *testing.T) {
	server, _ := setup(t, slacktest.Options{})
	redirector := httptest.NewServer(http.RedirectHandler(server.URL+slacktest.PostMessage, http.StatusTemporaryRedirect))
	defer redirector.Close()
	_, err := slack.New(slack.Options{Token: slacktest.BotToken, APIURL: redirector.URL}).Post(t.Context(), alerts, "", notice("m"))
	require.Equal(t, domain.FailureOperator, failure(t, err).Class)
	require.Empty(t, server.Calls(""))
}

func TestFindPagesByNameAndSkipsOtherApps(t *testing.T) {
	server, client := setup(t, slacktest.Options{PageSize: 2, OnlyKnownChannels: true})
	for _, name := range []string{"one", "two", "three"} {
		server.SetChannel(slacktest.Channel{ID: "C" + strings.ToUpper(name), Name: name})
	}
	server.SetChannel(slacktest.Channel{ID: alerts, Name: "alerts", Private: true})
	since := time.Now().Add(-time.Second)
	first := post(t, client, "#Alerts", "", notice("wanted"))
	var replies []slack.Posted
	for range 3 {
		post(t, client, alerts, "", notice("other"))
		replies = append(replies, post(t, client, alerts, first.TS, notice("reply")))
	}
	server.Copy(server.Messages(alerts)[0])
	duplicate := post(t, client, "alerts", "", notice("wanted"))

	found, err := client.Find(t.Context(), "#alerts", "", "wanted", since)
	require.NoError(t, err)
	require.Equal(t, []slack.Posted{first, duplicate}, found)
	found, err = client.Find(t.Context(), alerts, first.TS, "reply", since)
	require.NoError(t, err)
	require.Equal(t, replies, found)
	found, err = client.Find(t.Context(), alerts, "", "wanted", since.Add(time.Hour))
	require.NoError(t, err)
	require.Empty(t, found)
}

func TestAFailedSearchIsNeverAnEmptyOne(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	server.Inject(slacktest.Fault{Method: slacktest.History, Status: 500, Times: 1})
	_, err := client.Find(t.Context(), alerts, "", "m", time.Time{})
	require.Equal(t, domain.FailureRetry, failure(t, err).Class)

	server.Configure(func(o *slacktest.Options) { o.Scopes = []string{"chat:write"} })
	_, err = client.Find(t.Context(), alerts, "", "m", time.Time{})
	require.Equal(t, domain.FailureOperator, failure(t, err).Class)
	require.Contains(t, err.Error(), "channels:history")
}

func TestCheckSaysHowToFixEachFault(t *testing.T) {
	server, client := setup(t, slacktest.Options{OnlyKnownChannels: true})
	server.SetChannel(slacktest.Channel{ID: alerts, Name: "alerts"})
	server.SetChannel(slacktest.Channel{ID: "C0OLD", Archived: true})
	server.SetChannel(slacktest.Channel{ID: "C0OUT", NotMember: true})
	server.Configure(func(o *slacktest.Options) { o.Scopes = o.Scopes[:len(o.Scopes)-1] })
	got := map[string]string{}
	for _, finding := range client.Check(t.Context(), []string{alerts, "#alerts", "C0OLD", "C0OUT", "#nowhere", alerts}) {
		require.Equal(t, finding.OK, finding.Fix == "")
		got[finding.Check] = fmt.Sprint(finding.OK, " ", finding.Detail)
	}
	require.Equal(t, map[string]string{
		"Slack token":            "true earshot in Stand-in",
		"Slack scopes":           "false missing users:read",
		"Slack channel C0ALERTS": "true the app is a member",
		"Slack channel #alerts":  "true the app is a member",
		"Slack channel C0OLD":    "false Slack answered is_archived",
		"Slack channel C0OUT":    "false Slack answered not_in_channel",
		"Slack channel #nowhere": "false Slack answered channel_not_found",
	}, got)
	require.Empty(t, server.All())

	findings := slack.New(slack.Options{Token: "wrong", APIURL: server.URL}).Check(t.Context(), []string{alerts})
	require.Len(t, findings, 1)
	require.Contains(t, findings[0].Fix, "EARSHOT_SLACK_BOT_TOKEN")
}

func TestCheckButtonsTestsTheAppToken(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	require.True(t, client.CheckButtons(t.Context(), slacktest.AppToken, false).OK)
	require.Zero(t, server.Sockets())
	require.Contains(t, client.CheckButtons(t.Context(), "xapp-revoked", true).Fix, "EARSHOT_SLACK_APP_TOKEN")
	require.Contains(t, client.CheckButtons(t.Context(), "", true).Detail, "signed callback")
	require.Contains(t, client.CheckButtons(t.Context(), "", false).Detail, "off until")
}

func TestFindNeedsNoIdentity(t *testing.T) {
	for _, fault := range []slacktest.Fault{{Error: "unknown_method"}, {Status: http.StatusNotFound}} {
		server, client := setup(t, slacktest.Options{})
		fault.Method = "auth.test"
		server.Inject(fault)
		posted := post(t, client, alerts, "", notice("m1"))
		found, err := client.Find(t.Context(), alerts, "", "m1", time.Time{})
		require.NoError(t, err)
		require.Equal(t, []slack.Posted{posted}, found)
	}
}

func TestAReplyToADeletedMessageIsWithdrawnFromTheChannel(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	parent := post(t, client, alerts, "", notice("parent"))
	server.Remove(server.Messages(alerts)[0])
	_, err := client.Post(t.Context(), alerts, parent.TS, notice("reply"))
	require.Equal(t, domain.FailureGone, failure(t, err).Class)
	require.Empty(t, server.All())
}

func TestAnEditInAnArchivedChannelSaysSo(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	posted := post(t, client, alerts, "", notice("parent"))
	server.SetChannel(slacktest.Channel{ID: alerts, Archived: true})
	err := client.Update(t.Context(), alerts, posted.TS, notice("parent"))
	require.Contains(t, failure(t, err).Cause, "is_inactive; unarchive")
}
