package dashboard

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
)

// post is the part of a delivery's content that can be drawn: a chat message's blocks, or a title and a body.
// Content of any other shape is shown only as JSON.
type post struct {
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	Labels []string `json:"labels"`
	Blocks []struct {
		Type     string      `json:"type"`
		Text     *blockText  `json:"text"`
		Fields   []blockText `json:"fields"`
		Elements []struct {
			Type string `json:"type"`
			// Text is a string in a context block, and an object in a button.
			Text json.RawMessage `json:"text"`
		} `json:"elements"`
	} `json:"blocks"`
}

type blockText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// textRun is a stretch of a block's text with one look. A link is only drawn as one.
type textRun struct{ Text, Class string }

var (
	textMark = regexp.MustCompile(`\*[^*\n]+\*|<[^<>]+>|^:[a-z_]+:`)
	emoji    = map[string]string{
		":red_circle:": "●", ":large_orange_diamond:": "◆", ":white_small_square:": "▫",
		":arrow_right:": "→", ":no_bell:": "⊘", ":white_check_mark:": "✓",
	}
)

func postOf(content json.RawMessage) (p post) {
	_ = json.Unmarshal(content, &p) // Members of another shape stay empty.
	return p
}

func elementText(kind string, raw json.RawMessage) blockText {
	text := blockText{Type: kind}
	if json.Unmarshal(raw, &text.Text) != nil {
		_ = json.Unmarshal(raw, &text) // What is neither is drawn empty.
	}
	return text
}

func (t blockText) runs() []textRun {
	if t.Type != "mrkdwn" {
		return []textRun{{Text: html.UnescapeString(t.Text)}}
	}
	var runs []textRun
	rest := 0
	for _, at := range textMark.FindAllStringIndex(t.Text, -1) {
		runs, rest = append(runs, textRun{Text: t.Text[rest:at[0]]}, markedRun(t.Text[at[0]:at[1]])), at[1]
	}
	runs = append(runs, textRun{Text: t.Text[rest:]})
	for i := range runs {
		runs[i].Text = html.UnescapeString(runs[i].Text)
	}
	return runs
}

func markedRun(marked string) textRun {
	inner := marked[1 : len(marked)-1]
	target, shown, labelled := strings.Cut(inner, "|")
	switch {
	case marked[0] == '*':
		return textRun{inner, "bold"}
	case marked[0] == ':' && emoji[marked] != "":
		return textRun{Text: emoji[marked]}
	case marked[0] == ':':
		return textRun{Text: marked}
	case strings.HasPrefix(target, "!date"):
		return textRun{Text: shown}
	case labelled:
		return textRun{shown, "linked"}
	}
	return textRun{"@" + strings.TrimLeft(target, "!@"), "linked"}
}
