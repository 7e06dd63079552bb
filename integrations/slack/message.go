// Package slack renders problems as Slack messages and sends them. It decides nothing about when.
package slack

import slackapi "github.com/slack-go/slack"

// Message is exactly what is sent to Slack, and what is stored as its preview.
type Message struct {
	// Text is shown in notifications, and in place of blocks that Slack refuses.
	Text   string          `json:"text"`
	Blocks slackapi.Blocks `json:"blocks"`
	// Marker travels in the message's metadata, where Find looks for it.
	Marker string `json:"marker,omitempty"`
	// Broadcast shows a reply in the channel as well as in its thread.
	Broadcast bool `json:"broadcast,omitempty"`
}

// Action names a button of an alert.
type Action string

// The buttons.
const (
	ActionAccept          Action = "accept"
	ActionRequestEvidence Action = "request_evidence"
	ActionTake            Action = "take"
	ActionResolve         Action = "resolve"
	ActionIgnore          Action = "ignore"
	ActionSnooze          Action = "snooze"
	ActionReopen          Action = "reopen"
)

// Slack's limits, and the most that Earshot puts in a place, in UTF-16 units after escaping.
const (
	maxHeader  = 150
	maxSection = 3000

	maxURL  = 400
	maxName = 80
	maxLine = 200
	maxNote = 600
)

// plain is text that Slack never parses. It takes the output of escapePlain.
func plain(text string) *slackapi.TextBlockObject {
	return slackapi.NewTextBlockObject(slackapi.PlainTextType, text, false, false)
}

// markup is always verbatim, or Slack would turn bare addresses and names into links and mentions.
func markup(text string) *slackapi.TextBlockObject {
	return &slackapi.TextBlockObject{Type: slackapi.MarkdownType, Text: text, Verbatim: true}
}

func section(text *slackapi.TextBlockObject) slackapi.Block {
	return slackapi.NewSectionBlock(text, nil, nil)
}

func footnote(text string) slackapi.Block { return slackapi.NewContextBlock("", markup(text)) }

func header(text, otherwise string) slackapi.Block {
	if text = escapePlain(text, maxHeader); text == "" {
		text = otherwise
	}
	return slackapi.NewHeaderBlock(plain(text))
}

// add appends a block unless its text is empty, which Slack refuses.
func (m *Message) add(text string, build func(string) slackapi.Block) {
	if text != "" {
		m.append(build(text))
	}
}

func (m *Message) append(block slackapi.Block) { m.Blocks.BlockSet = append(m.Blocks.BlockSet, block) }

func paragraph(text string) slackapi.Block { return section(markup(text)) }
