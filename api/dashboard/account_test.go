package dashboard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestASummaryIsSplitOnlyWhereItContrastsAndLosesNoWord(t *testing.T) {
	for summary, want := range map[string][2]string{
		"Expected 201. Got 500.":                           {"Expected 201.", "Got 500."},
		"I expected a list, but it was null":               {"I expected a list,", "but it was null"},
		"POST failed.\r\nEXPECTED: 1.5\r\nActual: 2\r\nOK": {"POST failed.\r\nEXPECTED: 1.5", "Actual: 2\r\nOK"},
		"It was unexpected. Got lucky.":                    {},
		"Expected nothing much.":                           {},
	} {
		expected, actual := expectedAndActual(domain.Submission{Summary: summary})
		assert.Equal(t, want, [2]string{expected, actual}, summary)
	}
}

func TestEvidenceIsLaidOutByTypeAndStaysSmall(t *testing.T) {
	assert.Equal(t,
		[]line{{"GET /x", "request"}, {"HTTP/1.1 503", "failing"}, {Text: "{"}, {Text: `  "a": 1`}, {Text: "}"}},
		evidenceLines(domain.Evidence{Type: domain.EvidenceHTTPSummary, Content: "GET /x\r\nHTTP/1.1 503\r\n{\"a\":1}\r\n"}))
	deep := strings.Repeat("[", 9000) + strings.Repeat("]", 9000)
	assert.Equal(t, []line{{Text: deep}}, evidenceLines(domain.Evidence{Type: domain.EvidenceOther, Content: deep}))
	assert.Len(t, evidenceLines(domain.Evidence{Type: domain.EvidenceLog, Content: strings.Repeat("x\n", 30_000)}), 1)

	for content, steps := range map[string][]string{
		"1. Call it\n   twice\n2) Wait": {"Call it\n   twice", "Wait"},
		`["Call it", "Wait"]`:           {"Call it", "Wait"},
		"curl -X POST \\\n- d":          nil,
	} {
		assert.Equal(t, steps, reproSteps(domain.Evidence{Type: domain.EvidenceReproSteps, Content: content}), content)
	}
}

func TestCharactersThatReorderTextAreSpeltOut(t *testing.T) {
	assert.Equal(t, "a‹U+E0041›", visible("a\U000e0041"))
	assert.Equal(t, "a‹U+202E›b‹U+001B›\n\tعربي", visible("a\u202eb\x1b\n\tعربي"))
}

func TestSlackMarkupIsDrawnAndPlainTextIsNot(t *testing.T) {
	text := "*Owner* &lt;b&gt; <https://x.example|Open> <!here> <!date^1^{time}|noon>"
	assert.Equal(t,
		[]textRun{{}, {"Owner", "bold"}, {Text: " <b> "}, {"Open", "linked"}, {Text: " "}, {"@here", "linked"}, {Text: " "}, {Text: "noon"}, {}},
		blockText{"mrkdwn", text}.runs())
	assert.Len(t, blockText{"plain_text", text}.runs(), 1)
}
