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
	" *loud* ", " _loud_ ", "~loud~", ":loud:", ":a:loud:", "`loud`", "支", "🔥", "\x00", "\xff", "\u202e", "\U000e0041", "\n", " ", "a",
}

// Earshot's own pages have addresses as long as a message allows.
var longURL = pageURL + "?" + strings.Repeat("q", 350)

// kinds is how many kinds of message render knows.
const kinds = 7

// render fills every text of one kind of message, and repeats every list.
func render(kind int, text func() string, repeat int) slack.Message {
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
	list := domain.DigestSection{Heading: text(), Lines: slices.Repeat([]domain.DigestLine{{ProblemID: text(), Title: text(), URL: longURL}}, repeat)}
	cards := []domain.Card{card, tool, fixed, moved, withheld}
	switch kind {
	case len(cards):
		return slack.RenderNotice(domain.Notice{
			Items:    slices.Repeat([]domain.NoticeItem{*card.Alert}, repeat),
			Evidence: slices.Repeat([]domain.Evidence{{Type: domain.EvidenceType(text()), Content: text()}}, repeat),
		})
	case len(cards) + 1:
		return slack.RenderDigest(domain.Digest{
			Title: text(), Text: text(), URL: longURL, IssueURL: longURL, Sections: slices.Repeat([]domain.DigestSection{list}, repeat%13),
		})
	}
	return slack.RenderCard(cards[kind])
}

var (
	formatted   = regexp.MustCompile("[*~`]loud|:loud:|(^|\\s)_loud")
	escapedNUL  = regexp.MustCompile(`[^\\]\\u0000`)
	wholeEntity = regexp.MustCompile(`&(amp|lt|gt);`)
)

// requireSafe posts and edits a message as it comes back from storage, and looks at what Slack made of it.
func requireSafe(t require.TestingT, server *slacktest.Server, client *slack.Client, rendered slack.Message) {
	require.True(t, utf8.ValidString(rendered.Text))
	preview, err := json.Marshal(rendered)
	require.NoError(t, err)
	require.NotRegexp(t, escapedNUL, string(preview), "Postgres stores no NUL")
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
	require.NotContains(t, message.Shown(), "\U000e0041")
}

func TestAnyTextIsInertAndWithinLimits(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	piece := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(0, 5, -1))
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 3).Draw(t, "pieces"), ""), rapid.IntRange(1, 300).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		kind, repeat := rapid.IntRange(0, kinds-1).Draw(t, "kind"), rapid.IntRange(0, 14).Draw(t, "repeat")
		requireSafe(t, server, client, render(kind, func() string { return text.Draw(t, "text") }, repeat))
	})
}

func TestWideCharactersAroundEveryLimit(t *testing.T) {
	server, client := setup(t, slacktest.Options{})
	for _, character := range []string{"支", "🔥"} {
		for _, limit := range []int{40, 75, 150, 300, 3000} {
			for n := limit - 1; n <= limit+1; n++ {
				for kind := range kinds {
					requireSafe(t, server, client, render(kind, func() string { return strings.Repeat(character, n) }, 3))
				}
			}
		}
	}
}

// FuzzRender sends one message a run, and no more text than passes the widest limit, so that runs are many.
func FuzzRender(f *testing.F) {
	const widest = 3100
	for i, text := range awkward {
		f.Add(text, uint16(1), uint8(i), uint8(1))
		f.Add(text, uint16(700), uint8(i+1), uint8(3*i))
	}
	server, client := setup(f, slacktest.Options{})
	f.Fuzz(func(t *testing.T, text string, times uint16, kind, repeat uint8) {
		text = text[:min(len(text), widest)]
		long := strings.Repeat(text, min(int(times), widest/max(utf8.RuneCountInString(text), 1)))
		requireSafe(t, server, client, render(int(kind%kinds), func() string { return long }, int(repeat%61)))
	})
}
