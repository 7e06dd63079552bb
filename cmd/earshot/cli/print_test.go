package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestACheckThatWasSkippedIsNotShownAsPassed(t *testing.T) {
	var s sheet
	drawFindings(&s, []domain.Finding{{Check: "Slack", OK: true, Skipped: true, Detail: "no token"}})
	assert.Equal(t, "skip\tSlack\tno token\n", s.text.String())
}

func TestAReceiptShowsAllOfItsAdvice(t *testing.T) {
	var s sheet
	drawReceipt(&s, domain.Receipt{KnownIssue: &domain.KnownIssue{PossibleWorkaround: "Use USD.", Explanation: "EUR is off."}})
	assert.Contains(t, s.text.String(), "May help\tUse USD.\nExplanation\tEUR is off.\n")
}
