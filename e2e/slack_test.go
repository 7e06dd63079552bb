package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

const slackUser = "U0ONCALL"

// eachSlackTransport tells a story once with only signed callbacks set up, and once with only Socket Mode.
func eachSlackTransport(t *testing.T, story func(*testing.T, *world)) {
	t.Parallel()
	for _, transport := range []struct {
		name, env string
		sockets   int
	}{
		{"callback", "EARSHOT_SLACK_SIGNING_SECRET=" + slacktest.SigningSecret, 0},
		{"socket", "EARSHOT_SLACK_APP_TOKEN=" + slacktest.AppToken, 1},
	} {
		t.Run(transport.name, func(t *testing.T) {
			w := newWorld(t, setup{env: []string{transport.env}, slack: slacktest.Options{TriggerLifetime: rig.Patience}})
			w.slack.SetUser(slacktest.User{ID: slackUser, Name: "oncall"})
			w.slack.SetRequestURL(w.URL + "/hooks/slack")
			w.await("the socket", func() bool { return w.slack.Sockets() == transport.sockets })
			story(t, w)
		})
	}
}

// press clicks a button of the only alert, and returns the alert once it shows the text.
func (w *world) press(label, shows string) slacktest.Message {
	w.t.Helper()
	require.NoError(w.t, w.slack.Click(w.t.Context(), slackUser, w.alerts(1)[0], label))
	w.await("the alert to show "+shows, func() bool { return strings.Contains(w.slack.Messages("")[0].Shown(), shows) })
	return w.alerts(1)[0]
}

func (w *world) awaitReply(alert slacktest.Message, text string) {
	w.t.Helper()
	w.await("the thread to show "+text, func() bool {
		return slices.ContainsFunc(w.slack.Thread(alert), func(m slacktest.Message) bool { return strings.Contains(m.Shown(), text) })
	})
}

func TestEvidenceRequestedInSlackReachesTheThreadAndTheIssue(t *testing.T) {
	eachSlackTransport(t, func(t *testing.T, w *world) {
		const question, answer = "Which request id did you get?", "request req_8f3a failed in ledger.commit"
		receipt := w.file(critical(1))
		alert := w.alerts(1)[0]
		require.NoError(t, w.slack.Click(t.Context(), slackUser, alert, "Request evidence"))
		w.await("the form", func() bool { return len(w.slack.Views(slackUser)) == 1 })
		ack, err := w.slack.Submit(t.Context(), w.slack.Views(slackUser)[0], question, "log_excerpt")
		require.NoError(t, err)
		require.Empty(t, ack.Errors)

		asked := w.awaitReceipt(receipt.ID, "the request", func(r domain.Receipt) bool { return r.Status == domain.ReceiptNeedsEvidence })
		assert.Equal(t, question, asked.EvidenceRequest.Message)
		assert.Equal(t, []domain.EvidenceType{domain.EvidenceLog}, asked.EvidenceRequest.Types)
		w.awaitReply(alert, "Evidence requested by oncall (Slack): "+question)

		w.attach(receipt, rig.Evidence{Type: "log_excerpt", Content: answer})
		w.awaitReply(alert, "Evidence attached")
		w.await("the issue to show the evidence", func() bool { return strings.Contains(w.issues(1)[0].Body, answer) })
		assert.Equal(t, domain.ReceiptAccepted, w.receipt(receipt.ID).Status)
		assert.Len(t, w.slack.Thread(alert), 2)
		assert.Empty(t, w.slack.Ephemerals(slackUser))
	})
}

func TestEachButtonEditsTheAlert(t *testing.T) {
	eachSlackTransport(t, func(t *testing.T, w *world) {
		receipt := w.file(critical(1))
		w.issues(1)

		w.slack.SetUser(slacktest.User{ID: "U0GUEST", Name: "visitor", Guest: true})
		require.NoError(t, w.slack.Click(t.Context(), "U0GUEST", w.alerts(1)[0], "Resolve"))
		w.await("the guest to be told", func() bool { return len(w.slack.Ephemerals("U0GUEST")) == 1 })
		assert.False(t, w.issues(1)[0].Closed)

		assert.Equal(t, []string{"Request evidence", "Resolve", "Ignore", "Snooze", "Take"}, w.press("Accept", "Accepted by oncall (Slack)").Buttons())
		assert.Contains(t, w.press("Snooze", "Snoozed by oncall (Slack)").Shown(), "or it spikes")

		assert.Equal(t, []string{"Reopen"}, w.press("Resolve", "Resolved by oncall (Slack)").Buttons())
		assert.Equal(t, "completed", w.issues(1)[0].Reason)
		assert.Equal(t, domain.ResolutionFixed, *w.receipt(receipt.ID).KnownIssue.Resolution)

		w.press("Reopen", "Reopened by oncall (Slack)")
		assert.False(t, w.issues(1)[0].Closed)

		w.press("Ignore", "Ignored by oncall (Slack)")
		assert.Equal(t, "not_planned", w.issues(1)[0].Reason)
		assert.Empty(t, w.slack.Ephemerals(slackUser))
	})
}

func TestARegressionMentionsWhomTheRouteNames(t *testing.T) {
	w := newWorld(t, setup{config: `workspaces: [{name: acme, slack: {channel: ` + channel + `}, alert: {mention: here}}]`})
	receipt := w.file(critical(1))
	alert := w.alerts(1)[0]
	assert.Equal(t, []string{"<!here>"}, alert.Mentions())
	w.command("/problems/"+*receipt.ProblemID+"/resolve", "")
	w.idle()
	w.file(critical(1), from(2)...)
	w.awaitReply(alert, "Regressed")
	reply := w.slack.Thread(alert)[0]
	assert.True(t, reply.Broadcast)
	assert.Equal(t, []string{"<!here>"}, reply.Mentions())
}
