package slack

import (
	"cmp"
	"slices"
	"strings"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

// maxAnswer is how much of an agent's answer a reply quotes.
const maxAnswer = 2800

var phrases = map[domain.EventKind]string{
	domain.EventCritical:          "Now critical",
	domain.EventCriticalAgain:     "Critical again",
	domain.EventRegressed:         "Regressed",
	domain.EventSpiked:            "Spiking",
	domain.EventWoke:              "Snooze ended",
	domain.EventEvidenceLapsed:    "The request for evidence lapsed",
	domain.EventReminded:          "Reminder",
	domain.EventSuspect:           "Suspect release",
	domain.EventWorkaround:        "Workaround set",
	domain.EventEvidenceAttached:  "Evidence attached",
	domain.EventEvidenceRequested: "Evidence requested",
}

// RenderNotice renders news for a problem's thread. If there is too much, the latest is kept.
func RenderNotice(notice domain.Notice) Message {
	lines := make([]string, len(notice.Items))
	for i, item := range notice.Items {
		lines[i] = noticeLine(item)
	}
	latestFirst := slices.Clone(lines)
	slices.Reverse(latestFirst)
	first := len(lines) - fitting(latestFirst, maxSection-maxName)
	text := prose.Join("\n", lines[first:]...)
	if first > 0 {
		text = prose.Count(int64(first), "earlier event") + " not shown\n" + text
	}
	text = prose.Join(" ", mention(notice.Mention), cmp.Or(text, "This problem changed"))
	m := Message{Marker: notice.Marker, Broadcast: notice.Loud, Text: text}
	m.add(text, paragraph)
	pieces := notice.Evidence[:min(len(notice.Evidence), domain.MaxEvidence)]
	for _, e := range pieces {
		// Plain text, which Slack never parses.
		quoted := "From the agent (" + escapePlain(string(e.Type), maxName) + "):\n" + escapePlain(e.Content, maxAnswer/len(pieces))
		m.append(section(plain(quoted)))
	}
	return m
}

func noticeLine(item domain.NoticeItem) string {
	line := phrase(item.Kind) + prose.Labelled(" by ", escapeMarkup(item.Actor, maxName)) + prose.Labelled(": ", escapeMarkup(item.Text, maxNote))
	if item.Kind.Alerts() {
		return ":rotating_light: " + line
	}
	return line
}

func phrase(kind domain.EventKind) string {
	if text, ok := phrases[kind]; ok {
		return text
	}
	words := []rune(cmp.Or(strings.ReplaceAll(string(kind), "_", " "), "changed"))
	return escapeMarkup(strings.ToUpper(string(words[:1]))+string(words[1:]), maxName)
}
