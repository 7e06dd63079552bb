package slack

import (
	"cmp"
	"fmt"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

const (
	maxSections = 8
	// maxListed bounds all lists together: Slack refuses a message at about 13,000 characters.
	maxListed = 8000
)

// RenderDigest renders a digest, summary or warning. Lists that are too long say how much was left out.
func RenderDigest(digest domain.Digest) Message {
	m := Message{Marker: digest.Marker}
	title := cmp.Or(oneLine(digest.Title, maxSection), "Earshot")
	intro, footer := escapeMarkup(digest.Text, 2*maxNote), links(digest.IssueURL, digest.URL)
	m.append(header(title, title))
	m.add(intro, paragraph)
	text := []string{escapeMarkup(title, maxLine), intro}
	sections := digest.Sections[:min(len(digest.Sections), maxSections)]
	for _, list := range sections {
		total := max(list.Total, int64(len(list.Lines)))
		if total == 0 {
			continue
		}
		heading := fmt.Sprintf("%s (%d)", escapeMarkup(list.Heading, maxName), total)
		text = append(text, heading)
		m.addList(heading, total, list.Lines, maxListed/len(sections))
	}
	m.add(footer, footnote)
	m.Text = prose.Join("\n", append(text, footer)...)
	return m
}

func (m *Message) addList(heading string, total int64, problems []domain.DigestLine, room int) {
	lines := []string{"*" + heading + "*"}
	room -= size(lines[0]) + 1
	for _, problem := range problems {
		line := digestLine(problem)
		if room -= size(line) + 1; room < 0 {
			break
		}
		lines = append(lines, line)
	}
	if rest := total - int64(len(lines)-1); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	for len(lines) > 0 {
		n := fitting(lines, maxSection)
		m.add(prose.Join("\n", lines[:n]...), paragraph)
		lines = lines[n:]
	}
}

// digestLine never makes the title the link: an agent would choose the words that people click.
func digestLine(line domain.DigestLine) string {
	id := escapeMarkup(line.ProblemID, maxName)
	return criticalities[line.Criticality].symbol + " " + prose.Join(" · ",
		escapeMarkup(line.Title, maxName), line.Criticality.Basis(), prose.Count(line.Reports, "report"), cmp.Or(link(line.URL, "open"), id))
}
