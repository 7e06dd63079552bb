package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"
)

// Find returns this bot's messages with the marker, oldest first, from a channel or, when threadTS is not
// empty, from a thread. An error means "unknown", never "absent".
func (c *Client) Find(ctx context.Context, channel, threadTS, marker string, since time.Time) ([]Posted, error) {
	found, err := c.find(ctx, channel, threadTS, marker, since)
	if err != nil {
		return nil, readFailure("search "+channel, err)
	}
	slices.SortFunc(found, func(a, b Posted) int { return strings.Compare(a.TS, b.TS) })
	return slices.Compact(found), nil
}

func (c *Client) find(ctx context.Context, channel, threadTS, marker string, since time.Time) ([]Posted, error) {
	self, err := c.identity(ctx)
	if isUnoffered(err) {
		self = &slackapi.AuthTestResponse{}
	} else if err != nil {
		return nil, err
	}
	id, err := c.channelID(ctx, channel)
	if err != nil {
		return nil, err
	}
	oldest := fmt.Sprintf("%d.000000", max(since.Unix(), 0))
	var found []Posted
	for cursor := ""; ; {
		messages, next, err := c.page(ctx, id, threadTS, oldest, cursor)
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			if !byAnother(self, &m) && m.Metadata.EventType == metadataType && m.Metadata.EventPayload[markerKey] == marker {
				found = append(found, Posted{Channel: id, TS: m.Timestamp})
			}
		}
		if cursor = next; cursor == "" {
			return found, nil
		}
	}
}

// isUnoffered reports whether the server has no such method, as with a proxy that passes only some.
func isUnoffered(err error) bool {
	status, _ := errors.AsType[slackapi.StatusCodeError](err)
	return refusalCode(err) == "unknown_method" || status.Code == http.StatusNotFound
}

// byAnother spots a copy: anyone in the workspace can read a marker. Where authors are not known, the marker decides alone.
func byAnother(self *slackapi.AuthTestResponse, m *slackapi.Message) bool {
	bots, users := m.BotID != "" && self.BotID != "", m.User != "" && self.UserID != ""
	return (bots || users) && (!bots || m.BotID != self.BotID) && (!users || m.User != self.UserID)
}

func (c *Client) page(ctx context.Context, id, threadTS, oldest, cursor string) ([]slackapi.Message, string, error) {
	if threadTS != "" {
		messages, _, next, err := c.api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{
			ChannelID: id, Timestamp: threadTS, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		if err == nil && messages == nil {
			err = errNoAnswer
		}
		return messages, next, err
	}
	history, err := c.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{
		ChannelID: id, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err != nil {
		return nil, "", err
	}
	if !history.Ok {
		return nil, "", errNoAnswer
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}
