package slack

import (
	"context"
	"regexp"
	"strings"

	slackapi "github.com/slack-go/slack"
)

const pageSize = 200

// Names are in lower case, so they never look like this.
var channelIDForm = regexp.MustCompile(`^[CGD][A-Z0-9]+$`)

// channelAddress returns a channel's id, or its name as "#name".
func channelAddress(channel string) (address string, isID bool) {
	channel = strings.TrimSpace(channel)
	if channelIDForm.MatchString(channel) {
		return channel, true
	}
	return "#" + strings.ToLower(strings.TrimPrefix(channel, "#")), false
}

// channelID resolves a name, which only posting accepts, among the channels that the bot is in.
func (c *Client) channelID(ctx context.Context, channel string) (string, error) {
	address, isID := channelAddress(channel)
	if isID {
		return address, nil
	}
	query := slackapi.GetConversationsForUserParameters{Types: []string{"public_channel", "private_channel"}, Limit: pageSize}
	for {
		channels, next, err := c.api.GetConversationsForUserContext(ctx, &query)
		if err != nil {
			return "", err
		}
		for _, found := range channels {
			if "#"+found.Name == address {
				return found.ID, nil
			}
		}
		if query.Cursor = next; next == "" {
			return "", slackapi.SlackErrorResponse{Err: "channel_not_found"}
		}
	}
}
