package slack

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	slackapi "github.com/slack-go/slack"

	"earshot/integrations/internal/outbound"
)

const (
	defaultTimeout = 10 * time.Second
	// The type holds no dot: Slack would drop the metadata with only a warning.
	metadataType = "earshot_message"
	markerKey    = "marker"
)

// blockRefusals are the errors after which a message may still get through as text.
var blockRefusals = []string{"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "metadata_too_large"}

// Options say how to reach Slack.
type Options struct {
	Token string
	// APIURL is the base of the Web API. Empty means Slack's own.
	APIURL string
	// Timeout bounds each request. Zero means 10 seconds.
	Timeout time.Duration
}

// Client calls Slack's Web API. It never retries or waits, and every error is a *domain.Failure.
// It is safe for concurrent use.
type Client struct {
	api     *slackapi.Client
	options Options
	self    atomic.Pointer[slackapi.AuthTestResponse]
}

// Posted identifies a message. Channel is always an id.
type Posted struct {
	Channel string
	TS      string
}

// New returns a client. It makes no request.
func New(options Options) *Client {
	return &Client{api: options.connect(), options: options}
}

func (o Options) connect(more ...slackapi.Option) *slackapi.Client {
	return slackapi.New(o.Token, append(more,
		slackapi.OptionAPIURL(strings.TrimSuffix(cmp.Or(o.APIURL, slackapi.APIURL), "/")+"/"),
		slackapi.OptionHTTPClient(&http.Client{
			Timeout: cmp.Or(o.Timeout, defaultTimeout),
			// The token is in the body, which a redirect would carry to another host.
			CheckRedirect: outbound.Client.CheckRedirect,
		}))...)
}

// Post sends a message to a channel, given by id or name, or to a thread in it when threadTS is not empty.
func (c *Client) Post(ctx context.Context, channel, threadTS string, m Message) (Posted, error) {
	var place []slackapi.MsgOption
	if threadTS != "" {
		place = append(place, slackapi.MsgOptionTS(threadTS))
		if m.Broadcast {
			place = append(place, slackapi.MsgOptionBroadcast())
		}
	}
	address, _ := channelAddress(channel)
	var posted Posted
	var echo slackapi.Message
	err := send(m, func(content slackapi.MsgOption) (err error) {
		posted.Channel, posted.TS, echo, err = c.api.PostMessageWithResponseContext(ctx, address, append(place, content)...)
		return err
	})
	if err == nil && posted.TS == "" {
		err = errNoAnswer
	}
	if err == nil && threadTS != "" && echo.ThreadTimestamp == "" {
		err = c.withdrawIfOrphaned(ctx, posted, threadTS)
	}
	if err != nil {
		return Posted{}, writeFailure("post to "+channel, err)
	}
	return posted, nil
}

// withdrawIfOrphaned deals with a reply to a deleted message, which Slack accepts and shows in the channel itself.
// It returns the error that says that the thread is gone, or nil if that is not certain.
func (c *Client) withdrawIfOrphaned(ctx context.Context, reply Posted, threadTS string) error {
	_, _, err := c.page(ctx, reply.Channel, threadTS, reply.TS, "")
	if refusalCode(err) != "thread_not_found" {
		return nil
	}
	_ = c.Delete(ctx, reply.Channel, reply.TS) // A stray line is no reason to keep the alert from being posted again.
	return err
}

// Update replaces a message's content.
func (c *Client) Update(ctx context.Context, channel, ts string, m Message) error {
	id, err := c.channelID(ctx, channel)
	if err == nil {
		err = send(m, func(content slackapi.MsgOption) error {
			_, _, _, err := c.api.UpdateMessageContext(ctx, id, ts, content)
			return err
		})
	}
	return writeFailure("edit a message in "+channel, err)
}

// Delete removes a message. One that is already gone is no error.
func (c *Client) Delete(ctx context.Context, channel, ts string) error {
	id, err := c.channelID(ctx, channel)
	if err == nil {
		_, _, err = c.api.DeleteMessageContext(ctx, id, ts)
	}
	if refusalCode(err) == "message_not_found" {
		return nil
	}
	return writeFailure("delete a message in "+channel, err)
}

// send makes a call with a message, and again with its text alone if Slack refuses the blocks.
func send(m Message, call func(content slackapi.MsgOption) error) error {
	err := call(content(m))
	code := refusalCode(err)
	if !slices.Contains(blockRefusals, code) {
		return err
	}
	m.Blocks.BlockSet = nil
	if code == "metadata_too_large" {
		m.Marker = ""
	}
	return call(content(m))
}

// content turns off all of Slack's own parsing, on edits too, as an edit resets it.
func content(m Message) slackapi.MsgOption {
	options := []slackapi.MsgOption{
		slackapi.MsgOptionText(m.Text, false),
		slackapi.MsgOptionBlocks(m.Blocks.BlockSet...),
		slackapi.MsgOptionParse(false),
		slackapi.MsgOptionDisableLinkUnfurl(),
		slackapi.MsgOptionDisableMediaUnfurl(),
	}
	if m.Marker != "" {
		options = append(options, slackapi.MsgOptionMetadata(slackapi.SlackMetadata{
			EventType: metadataType, EventPayload: map[string]any{markerKey: m.Marker},
		}))
	}
	return slackapi.MsgOptionCompose(options...)
}

// identity returns who the token belongs to, asking Slack once.
func (c *Client) identity(ctx context.Context) (*slackapi.AuthTestResponse, error) {
	if self := c.self.Load(); self != nil {
		return self, nil
	}
	self, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return nil, err
	}
	c.self.Store(self)
	return self, nil
}
