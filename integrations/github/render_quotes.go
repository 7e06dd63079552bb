package github

import (
	"fmt"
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
	// shortestQuote is the least room for which an unasked text is worth showing.
	shortestQuote = 200
	cutNote       = "Shortened; Earshot has the whole text."
)

// quote is one block of an agent's text.
type quote struct {
	heading, text string
	room          int
}

// quotes renders agents' texts within the given bytes. The report as filed and the answers to requests are always
// shown, and answers have first call on three quarters of the room. What nobody asked for gets only what they leave.
func quotes(card domain.Card, otherEvidence []domain.Evidence, room int) string {
	filed := filedQuotes(card.Report)
	answers := attachedQuotes(slices.Concat(card.Report.Evidence, card.Attachments), true)
	room -= quoteFrame * (len(filed) + len(answers))
	room -= divideRoom(answers, max(room*3/4, room-size(filed)))
	room -= divideRoom(filed, room)

	shown := slices.Concat(filed, answers)
	for _, extra := range [][]*quote{
		attachedQuotes(card.Report.Evidence, false), furtherQuotes(card.Further), otherEvidenceQuotes(otherEvidence),
		attachedQuotes(card.Attachments, false),
	} {
		extra = extra[:min(len(extra), room/(quoteFrame+shortestQuote))]
		room -= quoteFrame * len(extra)
		room -= divideRoom(extra, room)
		shown = append(shown, extra...)
	}
	return renderQuotes(shown)
}

func renderQuotes(shown []*quote) string {
	var blocks []string
	for _, q := range shown {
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

// attachedQuotes quotes the newest of the attachments that were wanted, or of those that were not.
func attachedQuotes(evidence []domain.Evidence, wanted bool) []*quote {
	attached := slices.DeleteFunc(slices.Clone(evidence), func(e domain.Evidence) bool {
		return !e.IsAttachment() || e.Wanted != wanted
	})
	slices.SortStableFunc(attached, func(a, b domain.Evidence) int { return a.AttachedAt.Compare(b.AttachedAt) })
	var all []*quote
	for _, e := range attached[max(len(attached)-maxAttachments, 0):] {
		all = addQuote(all, prose.Join(" ", "Attached", stamp(e.AttachedAt))+": "+evidenceName(e.Type), e.Content)
	}
	return all
}

func furtherQuotes(accounts []domain.Submission) []*quote {
	var all []*quote
	for i, account := range accounts {
		parts := []string{account.Title, account.Summary, account.Hypothesis}
		for _, e := range account.Evidence {
			parts = append(parts, e.Content)
		}
		all = addQuote(all, fmt.Sprint("Further account ", i+1), prose.Join(paragraphs, parts...))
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

// divideRoom divides room equally, passing on what short quotes do not need. It returns how much it gave out.
func divideRoom(all []*quote, room int) (given int) {
	bySize := slices.Clone(all)
	slices.SortStableFunc(bySize, func(a, b *quote) int { return len(a.text) - len(b.text) })
	for i, q := range bySize {
		q.room = min(len(q.text), (room-given)/(len(bySize)-i))
		given += q.room
	}
	return given
}
