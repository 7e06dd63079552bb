package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	maxPostText   = 40000
	maxUpdateText = 4000
)

var eventType = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// stamp returns a timestamp that is later than all before it.
func (s *Server) stamp() string {
	s.lastStamp = max(s.lastStamp+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastStamp/1e6, s.lastStamp%1e6)
}

func (s *Server) store(m Message) *Message {
	m.TS, m.At = s.stamp(), time.Now()
	s.messages = append(s.messages, &m)
	s.byTS[m.TS] = &m
	return &m
}

func (s *Server) remove(ts string) {
	delete(s.byTS, ts)
	s.messages = slices.DeleteFunc(s.messages, func(m *Message) bool { return m.TS == ts })
}

func (s *Server) lookUp(channel *Channel, ts string) *Message {
	if m := s.byTS[ts]; m != nil && m.Channel == channel.ID {
		return m
	}
	return nil
}

// writable returns the request's channel if the bot may write there, or else the refusal.
func (s *Server) writable(r request) (*Channel, answer) {
	if refusal := s.lacks("chat:write"); refusal != nil {
		return nil, refusal
	}
	channel, refusal := s.joined(r)
	if refusal == nil && channel.Archived {
		return nil, refuse("is_archived")
	}
	return channel, refusal
}

// readContent checks what a request would show.
func (s *Server) readContent(r request) (Content, answer) {
	c := Content{Text: r.args["text"], linkNames: r.flag("link_names") || r.args["parse"] == "full", autoLink: r.args["parse"] != "none"}
	if raw := r.args["blocks"]; raw != "" {
		if err := json.Unmarshal([]byte(raw), &c.blocks); err != nil {
			return c, s.violate(r, "invalid_blocks_format", err.Error())
		}
		c.Blocks = json.RawMessage(raw)
	}
	if err := checkBlocks(c.blocks, maxMessageBlocks); err != nil {
		return c, s.violate(r, "invalid_blocks", err.Error())
	}
	if total := totalLength(c.blocks); total > maxBlocksLength {
		return c, s.violate(r, "msg_blocks_too_long", strconv.Itoa(total))
	}
	if c.Text == "" && len(c.blocks) == 0 {
		return c, s.violate(r, "no_text", "neither text nor blocks")
	}
	if raw := r.args["metadata"]; raw != "" {
		if err := json.Unmarshal([]byte(raw), &c.Metadata); err != nil {
			return c, s.violate(r, "invalid_metadata_format", err.Error())
		}
		if c.Metadata != nil && !eventType.MatchString(c.Metadata.EventType) {
			s.violate(r, "invalid_metadata_schema", "the metadata was dropped, with only a warning")
			c.Metadata = nil
		}
	}
	return c, nil
}

func (s *Server) postMessage(r request) answer {
	channel, refusal := s.writable(r)
	if refusal != nil {
		return refusal
	}
	content, refusal := s.readContent(r)
	if refusal != nil {
		return refusal
	}
	if runes := []rune(content.Text); len(runes) > maxPostText {
		s.violate(r, "message_truncated", "the text was cut, with only a warning")
		content.Text = string(runes[:maxPostText])
	}
	thread := r.args["thread_ts"]
	if thread != "" && s.lookUp(channel, thread) == nil {
		// Slack puts a reply to a deleted message in the channel itself.
		thread = ""
	}
	m := s.store(Message{Channel: channel.ID, ThreadTS: thread, BotID: BotID, Broadcast: thread != "" && r.flag("reply_broadcast"), Content: content})
	return answer{"channel": m.Channel, "ts": m.TS, "message": m.describe(true)}
}

func (s *Server) postEphemeral(r request) answer {
	channel, refusal := s.writable(r)
	if refusal != nil {
		return refusal
	}
	content, refusal := s.readContent(r)
	if refusal != nil {
		return refusal
	}
	if _, ok := s.users[r.args["user"]]; !ok {
		return refuse("user_not_in_channel")
	}
	s.ephemerals = append(s.ephemerals, Ephemeral{Channel: channel.ID, User: r.args["user"], Content: content})
	return answer{"message_ts": s.stamp()}
}

// own returns the bot's message that a request names, or else the refusal.
func (s *Server) own(r request, notOurs string) (*Message, answer) {
	channel, refusal := s.writable(r)
	if refusal != nil {
		return nil, refusal
	}
	m := s.lookUp(channel, r.args["ts"])
	switch {
	case m == nil:
		return nil, refuse("message_not_found")
	case m.BotID != BotID:
		return nil, refuse(notOurs)
	}
	return m, nil
}

// update replaces text and blocks together, so text alone removes the blocks. Omitted metadata is kept.
func (s *Server) update(r request) answer {
	m, refusal := s.own(r, "cant_update_message")
	if refusal["error"] == "is_archived" {
		return refuse("is_inactive")
	}
	if refusal != nil {
		return refusal
	}
	content, refusal := s.readContent(r)
	if refusal != nil {
		return refusal
	}
	if n := length(content.Text); n > maxUpdateText {
		return s.violate(r, "msg_too_long", strconv.Itoa(n))
	}
	content.Metadata = cmp.Or(content.Metadata, m.Metadata)
	m.Content, m.Edits = content, append(m.Edits, Edit{At: time.Now(), Content: content})
	return answer{"channel": m.Channel, "ts": m.TS, "text": m.Text}
}

func (s *Server) delete(r request) answer {
	m, refusal := s.own(r, "cant_delete_message")
	if refusal != nil {
		return refusal
	}
	s.remove(m.TS)
	return answer{"channel": m.Channel, "ts": m.TS}
}

func (m *Message) describe(withMetadata bool) answer {
	described := answer{"type": "message", "ts": m.TS, "text": m.Text, "bot_id": m.BotID, "user": "U" + m.BotID[1:]}
	if m.ThreadTS != "" {
		described["thread_ts"] = m.ThreadTS
	}
	if len(m.blocks) > 0 {
		described["blocks"] = m.Blocks
	}
	if m.Metadata != nil {
		described["metadata"] = answer{"event_type": m.Metadata.EventType}
		if withMetadata {
			described["metadata"] = m.Metadata
		}
	}
	return described
}

func (s *Server) readable(r request) (*Channel, answer) {
	channel, refusal := s.joined(r)
	if refusal != nil {
		return nil, refusal
	}
	return channel, s.lacks(channel.scope("history"))
}

// listed describes the wanted messages that are new enough for the request and old enough to show, oldest first.
func (s *Server) listed(r request, wanted func(*Message) bool) []answer {
	oldest, _ := strconv.ParseFloat(r.args["oldest"], 64) // Absent means from the start.
	var found []answer
	for _, m := range s.messages {
		if wanted(m) && float64(m.At.UnixMicro())/1e6 > oldest && time.Since(m.At) >= s.options.HistoryLag {
			found = append(found, m.describe(r.flag("include_all_metadata")))
		}
	}
	return found
}

func (s *Server) history(r request) answer {
	channel, refusal := s.readable(r)
	if refusal != nil {
		return refusal
	}
	found := s.listed(r, func(m *Message) bool { return m.Channel == channel.ID && (m.ThreadTS == "" || m.Broadcast) })
	slices.Reverse(found)
	return s.page(r, "messages", "ts", found)
}

// replies starts every page with the parent, as Slack does.
func (s *Server) replies(r request) answer {
	channel, refusal := s.readable(r)
	if refusal != nil {
		return refusal
	}
	parent := s.lookUp(channel, r.args["ts"])
	if parent == nil {
		return refuse("thread_not_found")
	}
	result := s.page(r, "messages", "ts", s.listed(r, func(m *Message) bool { return m.ThreadTS == parent.TS }))
	if page, ok := result["messages"].([]answer); ok {
		result["messages"] = slices.Insert(page, 0, parent.describe(r.flag("include_all_metadata")))
	}
	return result
}
