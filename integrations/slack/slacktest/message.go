package slacktest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Message is a message as it now stands.
type Message struct {
	Channel, TS, ThreadTS string
	BotID                 string
	Broadcast             bool
	// At is when it was posted.
	At time.Time
	Content
	// Edits holds what each edit left, oldest first.
	Edits []Edit
}

// Edit is one chat.update.
type Edit struct {
	At time.Time
	Content
}

// Ephemeral is a message that only one user sees.
type Ephemeral struct {
	Channel, User string
	Content
}

// Content is what a message shows.
type Content struct {
	Text     string
	Blocks   json.RawMessage
	Metadata *Metadata

	blocks []block
	// linkNames and autoLink say how Slack was told to parse Text.
	linkNames, autoLink bool
}

// Metadata is the data that an app attaches to a message.
type Metadata struct {
	EventType    string         `json:"event_type"`
	EventPayload map[string]any `json:"event_payload"`
}

var unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// Shown returns the text that a reader sees, one text object a line: that of the blocks, or Text if there are none.
func (c Content) Shown() string {
	if len(c.blocks) == 0 {
		return unescape.Replace(c.Text)
	}
	var lines []string
	for _, t := range texts(c.blocks) {
		lines = append(lines, unescape.Replace(t.Text))
	}
	return strings.Join(lines, "\n")
}

// Buttons lists the labels of the buttons.
func (c Content) Buttons() []string {
	var labels []string
	for _, button := range buttons(c.blocks) {
		labels = append(labels, button.label().Text)
	}
	return labels
}

var (
	explicitMention = regexp.MustCompile(`<(?:[@#]|!(?:here|channel|everyone|group|subteam))[^>]*>`)
	bareMention     = regexp.MustCompile(`\B@\w+`)
	explicitLink    = regexp.MustCompile(`<([^@#!>|][^>|]*)[^>]*>`)
	bareLink        = regexp.MustCompile(`(?:https?://|www\.)\S+`)
	bracketed       = regexp.MustCompile(`<[^>]*>`)
)

// Mentions lists what Slack would turn into a mention, in the blocks or in Text.
func (c Content) Mentions() []string {
	return c.parsed(c.linkNames, bareMention, func(text string) []string { return explicitMention.FindAllString(text, -1) })
}

// Links lists the addresses that Slack would make clickable, in the blocks or in Text.
func (c Content) Links() []string {
	return c.parsed(c.autoLink, bareLink, func(text string) (addresses []string) {
		for _, match := range explicitLink.FindAllStringSubmatch(text, -1) {
			addresses = append(addresses, unescape.Replace(match[1]))
		}
		return addresses
	})
}

// parsed collects explicit markup wherever Slack reads markup, and bare forms wherever it was not told to leave them.
func (c Content) parsed(bareInText bool, bare *regexp.Regexp, explicit func(string) []string) []string {
	var found []string
	for _, t := range append(texts(c.blocks), text{Type: "mrkdwn", Text: c.Text, Verbatim: !bareInText}) {
		if t.Type != "mrkdwn" {
			continue
		}
		found = append(found, explicit(t.Text)...)
		if !t.Verbatim {
			found = append(found, bare.FindAllString(bracketed.ReplaceAllString(t.Text, " "), -1)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Messages lists a channel's messages outside threads, oldest first. The channel is an id or a name; "" means all.
func (s *Server) Messages(channel string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.known(channel); known != nil {
		channel = known.ID
	}
	return s.collect(func(m *Message) bool { return m.ThreadTS == "" && (channel == "" || m.Channel == channel) })
}

// Thread lists the replies to a message, oldest first.
func (s *Server) Thread(parent Message) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.collect(func(m *Message) bool { return m.ThreadTS == parent.TS })
}

// All lists every message and reply, oldest first.
func (s *Server) All() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.collect(func(*Message) bool { return true })
}

func (s *Server) collect(wanted func(*Message) bool) []Message {
	var found []Message
	for _, m := range s.messages {
		if wanted(m) {
			found = append(found, *m)
		}
	}
	return found
}

// Ephemerals lists what a user was told in private, oldest first.
func (s *Server) Ephemerals(userID string) []Ephemeral {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.ephemerals), func(e Ephemeral) bool { return e.User != userID })
}

// Remove deletes a message as a person would.
func (s *Server) Remove(m Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(m.TS)
}

// Copy posts a message again as another app would, metadata and all, and returns the copy.
func (s *Server) Copy(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.BotID, m.Edits = "B0OTHER", nil
	return *s.store(m)
}
