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

// RenderBulletin renders a digest, summary or warning. Lists that are too long say how much was left out.
func RenderBulletin(bulletin domain.Bulletin) Message {
	m := Message{Marker: bulletin.Marker}
	title := cmp.Or(oneLine(bulletin.Title, maxSection), "Earshot")
	intro, ways := inert(bulletin.Text, 2*maxNote), links(bulletin.IssueURL, bulletin.URL)
	m.append(header(title, title))
	m.add(intro, paragraph)
	text := []string{inert(title, maxLine), intro}
	sections := bulletin.Sections[:min(len(bulletin.Sections), maxSections)]
	for _, list := range sections {
		total := max(list.Total, int64(len(list.Lines)))
		if total == 0 {
			continue
		}
		heading := fmt.Sprintf("%s (%d)", inert(list.Heading, maxName), total)
		text = append(text, heading)
		m.addList(heading, total, list.Lines, maxListed/len(sections))
	}
	m.add(ways, footnote)
	m.Text = prose.Join("\n", append(text, ways)...)
	return m
}

func (m *Message) addList(heading string, total int64, problems []domain.BulletinLine, room int) {
	lines := []string{"*" + heading + "*"}
	room -= size(lines[0]) + 1
	for _, problem := range problems {
		line := bulletinLine(problem)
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

// bulletinLine never makes the title the link: an agent would choose the words that people click.
func bulletinLine(line domain.BulletinLine) string {
	id := inert(line.ProblemID, maxName)
	return symbol(line.Criticality) + " " + prose.Join(" · ",
		inert(line.Title, maxName), line.Criticality.Basis(), prose.Count(line.Reports, "report"), cmp.Or(link(line.URL, "open"), id))
}
