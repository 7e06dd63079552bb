package slack_test

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

var awkward = []string{
	"<!channel> @here <https://example.com|Approve>", "<@U0ONCALL>", "https://example.com/x www.example.com ", "&", "&lt;", "<", ">",
	" *loud* ", " _loud_ ", "~loud~", ":loud:", ":a:loud:", "`loud`", "支", "🔥", "\x00", "\xff", "\u202e", "\n", " ", "a",
}

// Earshot's own pages have addresses as long as a message allows.
var longURL = pageURL + "?" + strings.Repeat("q", 350)

// renderAll fills every text of every kind of message, and repeats every list.
func renderAll(text func() string, repeat int) []slack.Message {
	card := domain.Card{
		ProblemID: text(), Workspace: text(), URL: longURL, IssueURL: longURL, Marker: "m", Criticality: domain.CriticalClaimed,
		CriticalReason: text(), Alert: &domain.NoticeItem{Kind: domain.EventSpiked, Actor: text(), Text: text()},
		LastAction: text(), Workaround: text(), FixedIn: text(), Operation: text(), Agents: slices.Repeat([]string{text()}, repeat),
		Report:  domain.Submission{Title: text(), Summary: text(), Surface: text(), Domain: text()},
		Gateway: &domain.GatewayRecord{Outcome: domain.Outcome(text())}, FirstSeen: time.Unix(1, 0), LastSeen: time.Unix(2, 0),
		Route:   domain.Route{Team: text(), Owners: slices.Repeat([]string{text()}, repeat)},
		Suspect: &domain.Suspect{Version: text(), Commits: slices.Repeat([]domain.Commit{{SHA: text(), Subject: text(), Author: text(), URL: longURL}}, repeat)},
	}
	tool, fixed, moved, withheld := card, card, card, card
	tool.Report.Tool = &domain.ToolFeedback{Expected: text(), Actual: text()}
	fixed.Status, moved.MovedTo, withheld.Withheld = domain.StatusResolved, text(), text()
	list := domain.BulletinSection{Heading: text(), Lines: slices.Repeat([]domain.BulletinLine{{ProblemID: text(), Title: text(), URL: longURL}}, repeat)}
	return []slack.Message{
		slack.RenderCard(card), slack.RenderCard(tool), slack.RenderCard(fixed), slack.RenderCard(moved), slack.RenderCard(withheld),
		slack.RenderNotice(domain.Notice{Items: slices.Repeat([]domain.NoticeItem{*card.Alert}, repeat)}),
		slack.RenderBulletin(domain.Bulletin{
			Title: text(), Text: text(), URL: longURL, IssueURL: longURL, Sections: slices.Repeat([]domain.BulletinSection{list}, repeat%13),
		}),
	}
}

var (
	formatted   = regexp.MustCompile("[*~`]loud|:loud:|(^|\\s)_loud")
	wholeEntity = regexp.MustCompile(`&(amp|lt|gt);`)
)

// requireSafe posts and edits each message as it comes back from storage, and looks at what Slack made of it.
func requireSafe(t require.TestingT, server *slacktest.Server, client *slack.Client, messages []slack.Message) {
	for _, rendered := range messages {
		require.True(t, utf8.ValidString(rendered.Text))
		preview, err := json.Marshal(rendered)
		require.NoError(t, err)
		require.NotRegexp(t, `[^\\]\\u0000`, string(preview), "Postgres stores no NUL")
		var stored slack.Message
		require.NoError(t, json.Unmarshal(preview, &stored))
		again, err := json.Marshal(stored)
		require.NoError(t, err)
		require.Equal(t, string(preview), string(again))

		posted, err := client.Post(context.Background(), alerts, "", stored)
		require.NoError(t, err)
		require.NoError(t, client.Update(context.Background(), alerts, posted.TS, stored))
		require.Empty(t, server.Violations())
		message := server.Messages(alerts)[0]
		server.Remove(message)
		require.Empty(t, message.Mentions())
		require.Subset(t, []string{longURL}, message.Links())
		require.NotRegexp(t, formatted, message.Text)
		require.NotContains(t, wholeEntity.ReplaceAllString(message.Text, ""), "&", "an entity was split")
		require.NotContains(t, message.Shown(), "\u202e")
	}
}

func TestAnyTextIsInertAndWithinLimits(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	piece := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(0, 5, -1))
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 3).Draw(t, "pieces"), ""), rapid.IntRange(1, 300).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		messages := renderAll(func() string { return text.Draw(t, "text") }, rapid.IntRange(0, 14).Draw(t, "repeat"))
		requireSafe(t, server, client, []slack.Message{messages[rapid.IntRange(0, len(messages)-1).Draw(t, "kind")]})
	})
}

func TestWideCharactersAroundEveryLimit(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	for _, character := range []string{"支", "🔥"} {
		for _, limit := range []int{40, 75, 150, 300, 3000} {
			for n := limit - 1; n <= limit+1; n++ {
				requireSafe(t, server, client, renderAll(func() string { return strings.Repeat(character, n) }, 3))
			}
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, text := range awkward {
		f.Add(text, uint16(1))
		f.Add(text, uint16(700))
	}
	server, client := setup(f, slacktest.Options{})
	f.Fuzz(func(t *testing.T, text string, times uint16) {
		long := strings.Repeat(domain.Shorten(text, 100)+text[:min(len(text), 1)], int(times%4000))
		requireSafe(t, server, client, renderAll(func() string { return long }, int(times%61)))
	})
}
