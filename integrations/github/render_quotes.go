package github

import (
	"slices"
	"strings"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

const (
	// maxAttachments is how many of the newest attachments an issue shows.
	maxAttachments = 30
	// quoteFrame is the most that a quote's heading, fences and note take.
	quoteFrame = 240
	cutNote    = "Shortened; Earshot has the whole text."
)

// quote is one block of an agent's text.
type quote struct {
	heading, text string
	room          int
}

// quotes renders the report's texts and then the later attachments, within the given bytes. Every block is
// shown. Attachments answer an operator's request, so they have first call on three quarters of the room.
func quotes(card domain.Card, room int) string {
	filed, later := filedQuotes(card.Report), laterQuotes(card)
	room -= quoteFrame * (len(filed) + len(later))
	room -= share(later, max(room*3/4, room-size(filed)))
	share(filed, room)

	var blocks []string
	for _, q := range slices.Concat(filed, later) {
		blocks = append(blocks, "#### "+q.heading, fence(cut(q.text, q.room)))
		if q.room < len(q.text) {
			blocks = append(blocks, cutNote)
		}
	}
	return prose.Join(paragraphs, blocks...)
}

func filedQuotes(r domain.Submission) []*quote {
	var all []*quote
	if titleText(r.Title) != r.Title {
		all = addQuote(all, "Title", r.Title)
	}
	all = addQuote(all, "Summary", r.Summary)
	if r.Tool != nil {
		all = addQuote(all, "Expected", r.Tool.Expected)
		all = addQuote(all, "Actual", r.Tool.Actual)
	}
	all = addQuote(all, "Hypothesis", r.Hypothesis)
	evidence := r.AsFiled().Evidence
	for _, e := range evidence[:min(len(evidence), domain.MaxEvidence)] {
		all = addQuote(all, "Evidence: "+evidenceName(e.Type), e.Content)
	}
	return all
}

func laterQuotes(card domain.Card) []*quote {
	own := slices.DeleteFunc(slices.Clone(card.Report.Evidence), func(e domain.Evidence) bool { return !e.IsAttachment() })
	attached := slices.Concat(own, card.Attachments)
	slices.SortStableFunc(attached, func(a, b domain.Evidence) int { return a.AttachedAt.Compare(b.AttachedAt) })
	var all []*quote
	for _, e := range attached[max(len(attached)-maxAttachments, 0):] {
		all = addQuote(all, prose.Join(" ", "Attached", stamp(e.AttachedAt))+": "+evidenceName(e.Type), e.Content)
	}
	return all
}

func evidenceName(t domain.EvidenceType) string {
	if !slices.Contains(domain.EvidenceTypes, t) {
		t = domain.EvidenceOther
	}
	return code(string(t))
}

func addQuote(all []*quote, heading, text string) []*quote {
	if strings.TrimSpace(text) == "" {
		return all
	}
	return append(all, &quote{heading: heading, text: strings.Trim(clean(text), "\n")})
}

func size(all []*quote) (bytes int) {
	for _, q := range all {
		bytes += len(q.text)
	}
	return bytes
}

// share divides room equally, passing on what short quotes do not need. It returns how much it gave out.
func share(all []*quote, room int) (given int) {
	bySize := slices.Clone(all)
	slices.SortStableFunc(bySize, func(a, b *quote) int { return len(a.text) - len(b.text) })
	for i, q := range bySize {
		q.room = min(len(q.text), (room-given)/(len(bySize)-i))
		given += q.room
	}
	return given
}
