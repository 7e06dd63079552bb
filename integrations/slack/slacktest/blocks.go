package slacktest

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf16"
)

const (
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	// maxBlocksLength is undocumented; it is where users have seen messages fail.
	maxBlocksLength = 13200
)

// The stand-in reads blocks with types of its own, so that it shares no assumption with the client's library.
type block struct {
	Type     string    `json:"type"`
	BlockID  string    `json:"block_id"`
	Text     *text     `json:"text"`
	Fields   []text    `json:"fields"`
	Elements []element `json:"elements"`
	Label    *text     `json:"label"`
	Element  *element  `json:"element"`
	Optional bool      `json:"optional"`
}

type text struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim"`
}

type element struct {
	Type     string `json:"type"`
	ActionID string `json:"action_id"`
	// Text is a string in a context block, and a text object on a button.
	Text      json.RawMessage `json:"text"`
	Verbatim  bool            `json:"verbatim"`
	Value     string          `json:"value"`
	URL       string          `json:"url"`
	MaxLength int             `json:"max_length"`
	Options   []struct {
		Value string `json:"value"`
	} `json:"options"`
}

// label is empty for a malformed element, which the checks then refuse.
func (e element) label() text {
	t := text{Type: e.Type, Verbatim: e.Verbatim}
	if json.Unmarshal(e.Text, &t.Text) != nil && json.Unmarshal(e.Text, &t) != nil {
		return text{}
	}
	return t
}

// length counts UTF-16 units. Slack does not say how it counts, and this is stricter than characters.
func length(s string) int { return len(utf16.Encode([]rune(s))) }

func texts(blocks []block) []text {
	var all []text
	for _, b := range blocks {
		if b.Text != nil {
			all = append(all, *b.Text)
		}
		all = append(all, b.Fields...)
		for _, e := range b.Elements {
			all = append(all, e.label())
		}
	}
	return all
}

func buttons(blocks []block) []element {
	var all []element
	for _, b := range blocks {
		if b.Type == "actions" {
			all = append(all, b.Elements...)
		}
	}
	return all
}

func totalLength(blocks []block) (total int) {
	for _, t := range texts(blocks) {
		total += length(t.Text)
	}
	return total
}

func within(what string, n, least, most int) error {
	if n < least || n > most {
		return fmt.Errorf("%s: %d is not within %d to %d", what, n, least, most)
	}
	return nil
}

func (t *text) check(what string, most int, plainOnly bool) error {
	if t == nil || t.Type != "plain_text" && (plainOnly || t.Type != "mrkdwn") || t.Type == "plain_text" && t.Verbatim {
		return fmt.Errorf("%s: missing, or of the wrong type", what)
	}
	return within(what, length(t.Text), 1, most)
}

func checkBlocks(blocks []block, most int) error {
	problems := []error{within("blocks", len(blocks), 0, most)}
	ids := map[string]bool{}
	for _, b := range blocks {
		if ids[b.BlockID] {
			problems = append(problems, fmt.Errorf("block_id %q is used twice", b.BlockID))
		}
		ids[b.BlockID] = b.BlockID != ""
		problems = append(problems, within("block_id", length(b.BlockID), 0, 255), b.check())
	}
	return errors.Join(problems...)
}

func (b block) check() error {
	switch b.Type {
	case "divider":
		return nil
	case "header":
		return b.Text.check("header", 150, true)
	case "section":
		return b.checkSection()
	case "context":
		problems := []error{within("context elements", len(b.Elements), 1, 10)}
		for _, e := range b.Elements {
			problems = append(problems, new(e.label()).check("context text", 3000, false))
		}
		return errors.Join(problems...)
	case "actions":
		return b.checkActions()
	case "input":
		if b.Element == nil {
			return errors.New("input: no element")
		}
		return errors.Join(b.Label.check("input label", 2000, true),
			within("max_length", b.Element.MaxLength, 0, 3000), within("options", len(b.Element.Options), 0, 10))
	}
	return fmt.Errorf("unsupported block type %q", b.Type)
}

func (b block) checkSection() error {
	problems := []error{within("section fields", len(b.Fields), 0, 10)}
	if b.Text != nil || len(b.Fields) == 0 {
		problems = append(problems, b.Text.check("section text", 3000, false))
	}
	for _, field := range b.Fields {
		problems = append(problems, field.check("section field", 2000, false))
	}
	return errors.Join(problems...)
}

func (b block) checkActions() error {
	problems := []error{within("actions elements", len(b.Elements), 1, 25)}
	ids := map[string]bool{}
	for _, e := range b.Elements {
		if ids[e.ActionID] {
			problems = append(problems, fmt.Errorf("action_id %q is used twice", e.ActionID))
		}
		ids[e.ActionID] = e.ActionID != ""
		problems = append(problems, new(e.label()).check("button text", 75, true), within("action_id", length(e.ActionID), 0, 255),
			within("button value", length(e.Value), 0, 2000), within("button url", length(e.URL), 0, 3000))
	}
	return errors.Join(problems...)
}
