package dashboard

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"

	"earshot/integrations/github"
)

// slackPreview is the part of a stored message that is drawn. Its whole JSON is shown beside it.
type slackPreview struct {
	Blocks []struct {
		Type     string      `json:"type"`
		Text     *slackText  `json:"text"`
		Fields   []slackText `json:"fields"`
		Elements []struct {
			Type string `json:"type"`
			// Text is a string in a context block, and an object in a button.
			Text json.RawMessage `json:"text"`
		} `json:"elements"`
	} `json:"blocks"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// run is a stretch of a Slack text with one look. A link is only drawn as one.
type run struct{ Text, Class string }

var (
	slackMark  = regexp.MustCompile(`\*[^*\n]+\*|<[^<>]+>|^:[a-z_]+:`)
	slackEmoji = map[string]string{
		":red_circle:": "●", ":large_orange_diamond:": "◆", ":white_small_square:": "▫",
		":arrow_right:": "→", ":no_bell:": "⊘", ":white_check_mark:": "✓",
	}
)

// decoded leaves the preview empty if the content is not of that shape.
func decoded[T slackPreview | github.Draft](content json.RawMessage) (preview T) {
	_ = json.Unmarshal(content, &preview)
	return preview
}

func elementText(kind string, raw json.RawMessage) slackText {
	text := slackText{Type: kind}
	if json.Unmarshal(raw, &text.Text) != nil {
		_ = json.Unmarshal(raw, &text) // What is neither is drawn empty.
	}
	return text
}

func (t slackText) runs() []run {
	if t.Type != "mrkdwn" {
		return []run{{Text: html.UnescapeString(t.Text)}}
	}
	var runs []run
	rest := 0
	for _, at := range slackMark.FindAllStringIndex(t.Text, -1) {
		runs, rest = append(runs, run{Text: t.Text[rest:at[0]]}, markedRun(t.Text[at[0]:at[1]])), at[1]
	}
	runs = append(runs, run{Text: t.Text[rest:]})
	for i := range runs {
		runs[i].Text = html.UnescapeString(runs[i].Text)
	}
	return runs
}

func markedRun(marked string) run {
	inner := marked[1 : len(marked)-1]
	target, shown, labelled := strings.Cut(inner, "|")
	switch {
	case marked[0] == '*':
		return run{inner, "bold"}
	case marked[0] == ':' && slackEmoji[marked] != "":
		return run{Text: slackEmoji[marked]}
	case marked[0] == ':':
		return run{Text: marked}
	case strings.HasPrefix(target, "!date"):
		return run{Text: shown}
	case labelled:
		return run{shown, "linked"}
	}
	return run{"@" + strings.TrimLeft(target, "!@"), "linked"}
}
