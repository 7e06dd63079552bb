package slacktest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/stretchr/testify/require"

	"earshot/integrations/slack/slacktest"
)

const channel = "C0ALERTS"

func setup(t *testing.T, options slacktest.Options) (*slacktest.Server, *slack.Client) {
	t.Helper()
	server := slacktest.New(options)
	t.Cleanup(server.Close)
	return server, slack.New(slacktest.BotToken, slack.OptionAPIURL(server.URL))
}

func say(api *slack.Client, to string, options ...slack.MsgOption) error {
	_, _, err := api.PostMessage(to, append(options, slack.MsgOptionText("hello", false))...)
	return err
}

func sections(n int, text string) slack.MsgOption {
	var blocks []slack.Block
	for range n {
		blocks = append(blocks, slack.NewSectionBlock(&slack.TextBlockObject{Type: slack.MarkdownType, Text: text}, nil, nil))
	}
	return slack.MsgOptionBlocks(blocks...)
}

func TestBlockLimits(t *testing.T) {
	server, api := setup(t, slacktest.Options{})
	require.NoError(t, say(api, channel, sections(50, "x")))
	require.NoError(t, say(api, channel, sections(1, strings.Repeat("支", 3000))))
	require.Empty(t, server.Violations())

	require.EqualError(t, say(api, channel, sections(51, "x")), "invalid_blocks")
	require.EqualError(t, say(api, channel, sections(1, "")), "invalid_blocks")
	require.EqualError(t, say(api, channel, sections(1, strings.Repeat("x", 3001))), "invalid_blocks")
	require.EqualError(t, say(api, channel, sections(5, strings.Repeat("x", 3000))), "msg_blocks_too_long")
	header := slack.NewHeaderBlock(&slack.TextBlockObject{Type: slack.PlainTextType, Text: strings.Repeat("x", 151)})
	require.EqualError(t, say(api, channel, slack.MsgOptionBlocks(header)), "invalid_blocks")
	require.Len(t, server.Violations(), 5)
	require.Len(t, server.All(), 2)
}

func TestMarkupThatIsNotVerbatimPingsAndLinks(t *testing.T) {
	server, api := setup(t, slacktest.Options{})
	require.NoError(t, say(api, channel, sections(1, "@here <!channel> <https://a.example|Approve> https://b.example &lt;!everyone&gt;")))
	require.Equal(t, []string{"<!channel>", "@here"}, server.All()[0].Mentions())
	require.Equal(t, []string{"https://a.example", "https://b.example"}, server.All()[0].Links())
}

func TestAnEditDropsBlocksAndKeepsMetadata(t *testing.T) {
	server, api := setup(t, slacktest.Options{})
	metadata := func(kind string) slack.MsgOption {
		return slack.MsgOptionMetadata(slack.SlackMetadata{EventType: kind, EventPayload: map[string]any{"k": "v"}})
	}
	require.NoError(t, say(api, channel, sections(1, "blocks"), metadata("kept")))
	require.NoError(t, say(api, channel, metadata("has.dot")))
	require.Nil(t, server.All()[1].Metadata)

	ts := server.All()[0].TS
	_, _, _, err := api.UpdateMessage(channel, ts, slack.MsgOptionText(strings.Repeat("x", 4001), false))
	require.EqualError(t, err, "msg_too_long")
	_, _, _, err = api.UpdateMessage(channel, ts, slack.MsgOptionText("edited", false))
	require.NoError(t, err)
	require.Equal(t, "edited", server.All()[0].Shown())
	require.Equal(t, "kept", server.All()[0].Metadata.EventType)
}

func TestPostsArePacedByChannel(t *testing.T) {
	server, api := setup(t, slacktest.Options{Limits: slacktest.Limits{PostInterval: time.Hour, PostBurst: 1}})
	require.NoError(t, say(api, channel))
	require.NoError(t, say(api, channel))
	require.NoError(t, say(api, "C0OTHER"))
	require.Empty(t, server.Violations())
	var limited *slack.RateLimitedError
	require.ErrorAs(t, say(api, channel), &limited)
	require.Len(t, server.Violations(), 1)
}

func TestOnlyACallInsideARetryAfterIsAViolation(t *testing.T) {
	server, api := setup(t, slacktest.Options{})
	server.Inject(slacktest.Fault{RetryAfter: time.Hour, Times: 1})
	require.Error(t, say(api, channel))
	require.Empty(t, server.Violations())
	require.Error(t, say(api, channel))
	require.Len(t, server.Violations(), 1)
	require.Empty(t, server.All())
}

func TestALostAnswerStillPostsAndHistoryLags(t *testing.T) {
	server, api := setup(t, slacktest.Options{HistoryLag: time.Hour})
	server.Inject(slacktest.Fault{Method: slacktest.PostMessage, Act: true, Drop: true, Times: 1})
	require.Error(t, say(api, channel))
	listed := func() int {
		history, err := api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: channel})
		require.NoError(t, err)
		return len(history.Messages)
	}
	require.Zero(t, listed())
	server.Configure(func(o *slacktest.Options) { o.HistoryLag = 0 })
	require.Equal(t, 1, listed())
}

func TestChanceFollowsTheSeed(t *testing.T) {
	outcomes := func() (failed []bool) {
		server, api := setup(t, slacktest.Options{Seed: 7})
		server.Inject(slacktest.Fault{Status: 500, Chance: 0.5})
		for range 30 {
			failed = append(failed, say(api, channel) != nil)
		}
		return failed
	}
	first := outcomes()
	require.Subset(t, first, []bool{true, false})
	require.Equal(t, first, outcomes())
}
