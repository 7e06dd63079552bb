package github_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"earshot/integrations/github"
	"earshot/internal/domain"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// saying returns a card with the text in every field that an agent can fill.
func saying(text string) domain.Card {
	evidence := domain.Evidence{Type: domain.EvidenceType(text), Content: text}
	card := domain.Card{
		ProblemID: "prb_1", Marker: "m1", URL: "https://earshot.example/problems/prb_1", Operation: "x" + text, Agents: []string{text, text},
		Gateway: &domain.GatewayRecord{Unverified: true, Tool: text, Path: text, Deployment: text, Outcome: domain.Outcome(text)},
		Report: domain.Submission{
			Surface: text, Domain: text, Product: text, Title: text, Summary: text, Hypothesis: text,
			Tool: &domain.ToolFeedback{Name: text, Expected: text, Actual: text},
		},
	}
	for range domain.MaxEvidence {
		card.Report.Evidence = append(card.Report.Evidence, evidence)
	}
	card.Further = []domain.Submission{card.Report}
	evidence.AttachedAt = noon
	card.Attachments = []domain.Evidence{evidence}
	return card
}

func withheld() domain.Card {
	card := saying("hidden words")
	card.Withheld = "an operator erased it"
	return card
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	tag         = regexp.MustCompile(`<(?:!-- )?/?(\w+)`)
	anyTag      = regexp.MustCompile(`<[^>]*>`)
	dialect     = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	liveInProse = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|://|www\.|\]\(|<[!/\w]`)
)

// outsideCode renders Markdown as GitHub's dialect does, and drops all code.
func outsideCode(t require.TestingT, markdown string) string {
	var page bytes.Buffer
	require.NoError(t, dialect.Convert([]byte(markdown), &page))
	return codeElement.ReplaceAllString(page.String(), "")
}

func requireInert(t require.TestingT, body string, markers int) {
	require.True(t, utf8.ValidString(body))
	require.LessOrEqual(t, len(body), 65536)
	require.True(t, strings.HasPrefix(body, "<!-- earshot:m1 -->\n"))
	require.Equal(t, markers, strings.Count(body, "<!-- earshot:")+strings.Count(body, "<!-- /earshot:"))
	page := strings.ReplaceAll(outsideCode(t, body), `<a href="https://earshot.example/problems/prb_1">`, "")
	require.Equal(t, markers, strings.Count(page, "<!--"), "a marker is inside code")
	require.NotContains(t, page, "<a ")
	for _, m := range tag.FindAllStringSubmatch(page, -1) {
		require.Contains(t, []string{"earshot", "p", "ul", "li", "strong", "h3", "h4", "pre", "blockquote", "a"}, m[1])
	}
	require.NotRegexp(t, liveInProse, anyTag.ReplaceAllString(page, " "))
}

func requireInertEverywhere(t require.TestingT, text string) {
	line := domain.DigestLine{ProblemID: "prb_1", Title: text}
	digest := domain.Digest{Marker: "m1", Title: text, Sections: []domain.DigestSection{{Heading: "Held", Lines: []domain.DigestLine{line, line}}}}
	for _, d := range []github.Draft{github.RenderCard(saying(text)), github.RenderDigest(digest)} {
		require.True(t, utf8.ValidString(d.Title))
		require.NotEmpty(t, strings.TrimSpace(d.Title))
		require.LessOrEqual(t, len(utf16.Encode([]rune(d.Title))), 256)
		require.NotRegexp(t, liveInProse, d.Title)
		require.NotContains(t, d.Title, "\n")
		requireInert(t, d.Body, 2)
	}
	item := domain.NoticeItem{Kind: domain.EventWorkaround, Actor: text, Text: text}
	answer := []domain.Evidence{{Type: domain.EvidenceType(text), Content: text}}
	requireInert(t, github.RenderNotice(domain.Notice{Marker: "m1", Items: []domain.NoticeItem{item}, Evidence: answer}).Body, 1)
}

var awkward = []string{
	"```\n#1 main() @octocat", "`", "``", "~~~", "\n", "\r", "\r\n", " ", "    ", "\t", "\\", "|", "\x00", "\xff", "\u202e", "\u2028", "\u00a0",
	"@acme/api", "acme/api#12", "GH-12", "https://example.com/a", "www.example.com", "a@example.com", "![x](https://example.com/i.png)",
	"[x]: /y", "<img src=x>", "</code></pre>", "&#64;octocat", "<!-- earshot:m1 -->", "<!-- /earshot:m1 title:a text:b -->", "<!--", "-->",
	"# ", "> ", "---", strings.Repeat("`", 300), strings.Repeat("漢", 255), strings.Repeat("😀", 129), strings.Repeat("😀 `", 4000),
}

func TestAgentTextIsInert(t *testing.T) {
	for _, text := range awkward {
		requireInertEverywhere(t, text)
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(0, 4, -1)), 0, 8).Draw(t, "pieces")
		requireInertEverywhere(t, strings.Join(pieces, ""))
	})
}

func FuzzAgentTextIsInert(f *testing.F) {
	for _, text := range awkward[:len(awkward)-1] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { requireInertEverywhere(t, text) })
}

func TestOversizeReportKeepsItsAttachments(t *testing.T) {
	card := saying(strings.Repeat("filed ", 3500))
	answer := strings.Repeat("the answer ", 1800) + "ends here"
	card.Attachments = []domain.Evidence{{Type: domain.EvidenceLog, Content: answer, AttachedAt: noon, Wanted: true}}
	card.Report.Evidence[9] = domain.Evidence{Type: domain.EvidenceLog, Content: answer + " too", AttachedAt: noon.Add(time.Hour), Wanted: true}
	body := github.RenderCard(card).Body
	requireInert(t, body, 2)
	assert.Contains(t, body, answer+"\n```")
	assert.Contains(t, body, answer+" too\n```")
	assert.Equal(t, 9, strings.Count(body, "#### Evidence"))
}

func TestLimitsHoldWithEveryFieldFull(t *testing.T) {
	long := strings.Repeat("😀`_", 7000)
	card := saying(long)
	card.Workaround, card.CriticalReason, card.FixedIn, card.MovedTo, card.Route.Team = long, long, long, long, long
	card.Criticality, card.Suspect = domain.CriticalClaimed, &domain.Suspect{Version: long}
	digest := domain.Digest{Marker: "m1", Text: long, Sections: make([]domain.DigestSection, 30)}
	notice := domain.Notice{Marker: "m1"}
	for i := range 100 {
		card.Attachments = append(card.Attachments, domain.Evidence{Content: fmt.Sprint("number ", i, long), AttachedAt: noon.Add(time.Duration(i)), Wanted: i%2 == 1})
		card.Agents, card.Route.Paths, card.Route.Owners = append(card.Agents, long), append(card.Route.Paths, long), append(card.Route.Owners, long)
		card.Suspect.Commits = append(card.Suspect.Commits, domain.Commit{Subject: long, Author: long})
		digest.Sections[i%30] = domain.DigestSection{Heading: long[:600], Lines: make([]domain.DigestLine, 2000)}
		notice.Items = append(notice.Items, domain.NoticeItem{Actor: long, Text: long})
	}
	card.Route.Labels = []string{long, long}
	d := github.RenderCard(card)
	requireInert(t, d.Body, 2)
	assert.Contains(t, d.Body, "number 99")
	require.Len(t, d.Labels, 1)
	assert.Equal(t, 50, utf8.RuneCountInString(d.Labels[0]))
	requireInert(t, github.RenderDigest(digest).Body, 2)
	requireInert(t, github.RenderNotice(notice).Body, 1)
}

func TestWithheldCardShowsNoAgentText(t *testing.T) {
	d := github.RenderCard(withheld())
	assert.NotContains(t, d.Title+d.Body, "hidden")
	assert.Contains(t, d.Body, "an operator erased it")
}

func TestIssueHasWhatAnEngineerNeeds(t *testing.T) {
	d := github.RenderCard(domain.Card{
		ProblemID: "prb_1", Marker: "m1", URL: "https://earshot.example/problems/prb_1", Status: domain.StatusOpen,
		Criticality: domain.CriticalVerified, Workaround: "Send a currency.",
		Reports: 50, Observations: 1, Sources: 7, Agents: []string{"acme/coder"}, FirstSeen: noon, LastSeen: noon.Add(time.Hour),
		Route:   domain.Route{Owners: []string{"@acme/api"}, Paths: []string{"api/pay.go"}},
		Gateway: &domain.GatewayRecord{Tool: "pay", Outcome: domain.OutcomeHTTPError, StatusCode: new(502), LatencyMS: 31},
		Suspect: &domain.Suspect{Version: "v2", Commits: []domain.Commit{{SHA: strings.Repeat("abcdef01", 5), Subject: "Round totals (#7)", Author: "dev"}}},
		Report: domain.Submission{
			Title: "Payments fail", Surface: "POST /v1/pay", Tool: &domain.ToolFeedback{Expected: "a receipt", Actual: "an error"},
			Evidence: []domain.Evidence{{ID: "ev_secret", Type: domain.EvidenceLog, Content: "trace line"}},
		},
	})
	assert.Equal(t, "Payments fail", d.Title)
	facts, claims, labelled := strings.Cut(d.Body, "Untrusted text")
	require.True(t, labelled)
	for _, want := range []string{
		"(https://earshot.example/problems/prb_1)", "verified by the gateway", "50 reports, 1 observation, 7 sources", "2026-03-04 12:00 UTC",
		"2026-03-04 13:00 UTC", "api/pay.go", "Send a currency.", "HTTP 502", "31 ms", "Suspect release", "`abcdef0` `Round totals (#7)` by `dev`",
	} {
		assert.Contains(t, facts, want)
	}
	for _, want := range []string{"POST /v1/pay", "acme/coder", "a receipt", "an error", "trace line"} {
		assert.Contains(t, claims, want)
	}
	assert.Contains(t, outsideCode(t, d.Body), "@acme/api")
	assert.NotContains(t, d.Body, "ev_secret")
}
