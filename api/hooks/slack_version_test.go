package hooks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/publish"
)

// card files a report and posts its problem's whole card.
func (f *fixture) card(req intake.Request) (problemID string, message slacktest.Message) {
	_, problemID = f.File(req)
	card, err := f.Queries.Card(f.t.Context(), commandtest.Admin, problemID)
	require.NoError(f.t, err)
	return problemID, f.post(card)
}

func TestAcceptPublishesOnlyWhatTheCardShows(t *testing.T) {
	f := setup(t, byCallback)
	req := commandtest.Bug("orders")
	req.Submission.Title += strings.Repeat(" and more", 20) + " unseen"
	req.Submission.Summary += strings.Repeat(" a&b <c> @here", 60) + " unseen"
	req.Submission.Hypothesis, req.Submission.Product = "unseen", "unseen"
	req.Submission.Evidence[0].Content += " unseen"
	id, message := f.card(req)
	require.Empty(t, f.click(oncall, message, "Accept"))

	row, err := f.DB.GetProblemRow(t.Context(), id)
	require.NoError(t, err)
	public, err := publish.ForPublic(t.Context(), f.DB.Queries, &row, domain.Card{})
	require.NoError(t, err)
	assert.Equal(t, domain.Submission{Title: public.Report.Title, Summary: public.Report.Summary}, public.Report)
	shown := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "\u200b", "").Replace(message.Shown())
	for _, text := range []string{public.Report.Title, public.Report.Summary} {
		require.NotEmpty(t, text)
		assert.Contains(t, shown, strings.TrimSuffix(text, domain.Ellipsis))
	}
}

func TestAStaleCardOrFormSaysWhatChanged(t *testing.T) {
	f := setup(t, byCallback)
	id, message := f.card(commandtest.Bug("orders"))
	f.File(commandtest.Bug("orders"))
	form := f.openForm(message)
	require.Empty(t, f.click(oncall, message, "Snooze"), "a duplicate changes nothing that is decided on")
	f.Run(command.Command{Action: command.Resolve, ID: id, FixedIn: "v9"})

	assert.Contains(t, f.click(oncall, message, "Ignore"), "now fixed in v9 (Resolved by ann)")
	assert.Contains(t, f.submit(form, "Send the log."), "now fixed in v9")
	assert.Equal(t, 1, f.actions())
}

// post sends a problem's message, as the worker would.
func (f *fixture) post(card domain.Card) slacktest.Message {
	posted, err := f.client.Post(f.t.Context(), channel, "", slack.RenderCard(card))
	require.NoError(f.t, err)
	f.Exec(`UPDATE deliveries SET target = $2, ref = $3, routed_for = workspace WHERE subject_id = $1 AND destination = 'slack'`,
		card.ProblemID, posted.Channel, posted.TS)
	all := f.slack.All()
	return all[len(all)-1]
}
