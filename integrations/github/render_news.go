package github

import (
	"cmp"
	"fmt"
	"strings"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

const (
	maxNoticeItems = 20
	maxSections    = 20
	// answerBytes is how much of an agent's answer a comment quotes.
	answerBytes = 8000
	// sectionFrame is the most that a section's heading and its count of further problems take.
	sectionFrame = 2 * maxInline
)

// RenderDigest returns the incident issue of a storm.
func RenderDigest(digest domain.Digest) Draft {
	text := prose.Join(paragraphs, link("From Earshot", digest.URL)+prose.Labelled(": ", words(digest.Text, maxSentence)), untrusted)
	sections := digest.Sections[:min(len(digest.Sections), maxSections)]
	for i, section := range sections {
		text += paragraphs + digestSection(section, (ownBytes-len(text))/(len(sections)-i)-sectionFrame)
	}
	heading := cmp.Or(titleText(digest.Title), "Many problems at once")
	return Draft{Title: heading, Body: wrapInMarkers(digest.Marker, heading, text)}
}

func digestSection(section domain.DigestSection, room int) string {
	var lines []string
	for _, l := range section.Lines {
		facts := prose.Join(", ", prose.Labelled("critical, ", l.Criticality.Basis()), count(l.Reports, "report"))
		line := prose.Join(" ", "-", link(words(l.ProblemID, maxInline), l.URL), code(l.Title)) + prose.Labelled(" · ", facts)
		if room -= len(line) + 1; room < 0 {
			break
		}
		lines = append(lines, line)
	}
	total := max(section.Total, int64(len(section.Lines)))
	if more := total - int64(len(lines)); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return fmt.Sprintf("### %s (%d)\n\n%s", words(section.Heading, maxInline), total, strings.Join(lines, "\n"))
}

// RenderNotice returns the comment that tells an issue's readers the news.
func RenderNotice(n domain.Notice) Comment {
	var lines []string
	for _, item := range n.Items[max(len(n.Items)-maxNoticeItems, 0):] {
		lines = append(lines, "**"+eventName(item.Kind)+"**"+prose.Labelled(" by ", words(item.Actor, maxInline))+prose.Labelled(": ", words(item.Text, maxSentence)))
	}
	var quoted []*quote
	for _, e := range n.Evidence[:min(len(n.Evidence), domain.MaxEvidence)] {
		quoted = addQuote(quoted, "From the agent: "+evidenceName(e.Type), e.Content)
	}
	divideRoom(quoted, answerBytes)
	return Comment{Body: prose.Join(paragraphs, opening(n.Marker), strings.Join(lines, paragraphs), renderQuotes(quoted))}
}

func eventName(kind domain.EventKind) string {
	name := words(strings.ReplaceAll(cmp.Or(string(kind), "news"), "_", " "), maxInline)
	return strings.ToUpper(name[:1]) + name[1:]
}
