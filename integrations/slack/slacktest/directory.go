package slacktest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Channel is a conversation. Its zero flags describe a public channel that the bot is in.
type Channel struct {
	ID, Name                     string
	Private, Archived, NotMember bool
}

// User is a person or a bot. Its zero flags describe a full member of the app's own workspace.
type User struct {
	ID, Name string
	// Team is the workspace of someone from another organisation.
	Team                string
	Guest, Bot, Deleted bool
}

// SetChannel adds a channel, or replaces the one with its id.
func (s *Server) SetChannel(channel Channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels = append(slices.DeleteFunc(s.channels, func(c *Channel) bool { return c.ID == channel.ID }), &channel)
}

// SetUser adds a user, or replaces the one with its id.
func (s *Server) SetUser(user User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users[user.ID] = user
}

// known finds a channel by id or name.
func (s *Server) known(address string) *Channel {
	for _, c := range s.channels {
		if address != "" && (c.ID == address || c.Name == strings.TrimPrefix(address, "#")) {
			return c
		}
	}
	return nil
}

func isChannelID(address string) bool {
	return address != "" && address[0] != '#' && address == strings.ToUpper(address)
}

// visible finds the channel of a request. As in Slack, only posting accepts a name, and a private
// channel does not exist for those outside it.
func (s *Server) visible(r request) *Channel {
	address := r.args["channel"]
	if address == "" || !isChannelID(address) && r.method != PostMessage && r.method != PostEphemeral {
		return nil
	}
	channel := s.known(address)
	if channel == nil && !s.options.OnlyKnownChannels {
		channel = &Channel{ID: address, Name: strings.ToLower(strings.TrimPrefix(address, "#"))}
		if !isChannelID(address) {
			channel.ID = fmt.Sprintf("C9%07d", len(s.channels))
		}
		s.channels = append(s.channels, channel)
	}
	if channel == nil || channel.Private && channel.NotMember {
		return nil
	}
	return channel
}

// joined returns the request's channel if the bot is in it, or else the refusal.
func (s *Server) joined(r request) (*Channel, answer) {
	channel := s.visible(r)
	switch {
	case channel == nil:
		return nil, refuse("channel_not_found")
	case channel.NotMember:
		return nil, refuse("not_in_channel")
	}
	return channel, nil
}

func (c *Channel) scope(ability string) string {
	if c.Private {
		return "groups:" + ability
	}
	return "channels:" + ability
}

func (c *Channel) describe() answer {
	return answer{"id": c.ID, "name": c.Name, "is_private": c.Private, "is_archived": c.Archived, "is_member": !c.NotMember}
}

func (s *Server) channelInfo(r request) answer {
	channel := s.visible(r)
	if channel == nil {
		return refuse("channel_not_found")
	}
	if refusal := s.lacks(channel.scope("read")); refusal != nil {
		return refusal
	}
	return answer{"channel": channel.describe()}
}

func (s *Server) userChannels(r request) answer {
	var found []answer
	for kind := range strings.SplitSeq(cmp.Or(r.args["types"], "public_channel"), ",") {
		wanted := Channel{Private: kind == "private_channel"}
		if refusal := s.lacks(wanted.scope("read")); refusal != nil {
			return refusal
		}
		for _, c := range s.channels {
			if c.Private == wanted.Private && !c.NotMember {
				found = append(found, c.describe())
			}
		}
	}
	return s.page(r, "channels", "id", found)
}

func (s *Server) userInfo(r request) answer {
	if refusal := s.lacks("users:read"); refusal != nil {
		return refusal
	}
	user, ok := s.users[r.args["user"]]
	if !ok {
		return refuse("user_not_found")
	}
	return answer{"user": answer{
		"id": user.ID, "team_id": cmp.Or(user.Team, TeamID), "name": user.Name, "deleted": user.Deleted,
		"is_restricted": user.Guest, "is_bot": user.Bot, "profile": answer{"display_name": user.Name},
	}}
}

// page cuts one page from a list. A cursor is the key of the next item, so new items do not shift it.
func (s *Server) page(r request, name, key string, items []answer) answer {
	limit, err := strconv.Atoi(cmp.Or(r.args["limit"], "100"))
	if err != nil || limit < 1 || limit > 999 {
		return s.violate(r, "invalid_limit", r.args["limit"])
	}
	limit = min(limit, cmp.Or(s.options.PageSize, limit))
	if cursor := r.args["cursor"]; cursor != "" {
		start := slices.IndexFunc(items, func(item answer) bool { return item[key] == cursor })
		if start < 0 {
			return refuse("invalid_cursor")
		}
		items = items[start:]
	}
	var next any = ""
	if len(items) > limit {
		next, items = items[limit][key], items[:limit]
	}
	return answer{name: append([]answer{}, items...), "has_more": next != "", "response_metadata": answer{"next_cursor": next}}
}
