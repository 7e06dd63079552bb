package publish

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"unicode"

	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	maxFurtherAccounts = 3
	// newWordsToAdd is how many words a report must have that the accounts above it lack.
	newWordsToAdd = 3
	// furtherEvidence is how much of each piece of evidence a further account keeps, in characters.
	furtherEvidence = 1500
)

// furtherAccounts returns a few other reports that say something which the shown one does not.
func furtherAccounts(
	ctx context.Context, q *store.Queries, p *store.Problem, shown *store.Report,
) ([]domain.Submission, error) {
	if p.ReportCount < 2 {
		return nil, nil
	}
	others, err := q.ListFurtherReports(ctx, store.ListFurtherReportsParams{
		ProblemID: p.ID, ShownID: shown.ID, BestID: p.BestID,
		WantCritical: p.Criticality > domain.NotCritical && shown.Criticality == domain.NotCritical,
	})
	if err != nil {
		return nil, fmt.Errorf("read further reports: %w", err)
	}
	var accounts []domain.Submission
	said := wordsOf(abridge(shown.Body))
	for _, other := range others {
		account := abridge(other)
		if len(accounts) < maxFurtherAccounts && addsTo(said, account) {
			accounts = append(accounts, account)
		}
	}
	return accounts, nil
}

// addsTo reports whether a text has enough words that have not been said, and if so counts them as said.
func addsTo(said map[string]bool, text domain.Submission) bool {
	words := wordsOf(text)
	maps.DeleteFunc(words, func(word string, _ bool) bool { return said[word] })
	if len(words) < newWordsToAdd {
		return false
	}
	maps.Copy(said, words)
	return true
}

func abridge(report domain.Submission) domain.Submission {
	report = report.AsFiled()
	for i, e := range report.Evidence {
		report.Evidence[i].Content = domain.Shorten(e.Content, furtherEvidence)
	}
	return report
}

// wordsOf leaves out words with digits: ids and times differ between reports that say the same.
func wordsOf(report domain.Submission) map[string]bool {
	texts := []string{report.Title, report.Summary, report.Hypothesis}
	for _, e := range report.Evidence {
		texts = append(texts, e.Content)
	}
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(strings.Join(texts, " ")), domain.IsWordBreak) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			words[word] = true
		}
	}
	return words
}

// addAttachments adds what was attached to the problem's other reports, and marks the answers to requests.
func addAttachments(ctx context.Context, q *store.Queries, card *domain.Card, shownID string) error {
	reports, err := q.ListAttachedReports(ctx, card.ProblemID, shownID)
	if err != nil {
		return fmt.Errorf("read attachments: %w", err)
	}
	for _, r := range reports {
		for i, e := range r.Body.Evidence {
			e.Wanted = !e.AttachedAt.After(r.AnsweredAt)
			switch {
			case !e.IsAttachment():
			case r.ID != shownID:
				card.Attachments = append(card.Attachments, e)
			case i < len(card.Report.Evidence): // More may have been attached since the report was read.
				card.Report.Evidence[i] = e
			}
		}
	}
	return nil
}
