package redact

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The corpus has one snippet to a line, with «» around what must go. Its values are made up, and a model wrote and
// labelled it. ¦ stands for nothing: it keeps secret scanners from taking a made-up key for a real one.
var (
	corpusSigns = strings.NewReplacer("⏎", "\n", "⇥", "\t", "␍", "\r", "␛", "\x1b", "¦", "")
	corpusMarks = strings.NewReplacer("«", "", "»", "")
	marked      = regexp.MustCompile(`«[^»]*»`)
	placeholder = regexp.MustCompile(`\[REDACTED:\w+\]`)
	word        = regexp.MustCompile(`[\pL\d]+`)
)

var batch = flag.String("batch", "*", "measure only this batch of the corpus, such as 6")

func corpus(t testing.TB, pattern string) (snippets []string) {
	t.Helper()
	files, err := filepath.Glob("testdata/" + pattern + ".txt")
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range strings.Lines(string(data)) {
			if !strings.HasPrefix(line, "# ") {
				snippets = append(snippets, corpusSigns.Replace(strings.TrimSuffix(line, "\n")))
			}
		}
	}
	return snippets
}

// judge compares the words of the output with those outside the marks. One too many is a miss, even if it is only
// part of a secret. One too few spoils the snippet.
func judge(snippet, output string) (missed, spoilt bool) {
	balance := map[string]int{}
	for _, w := range word.FindAllString(placeholder.ReplaceAllString(output, " "), -1) {
		balance[w]++
	}
	for _, w := range word.FindAllString(marked.ReplaceAllString(snippet, " "), -1) {
		balance[w]--
	}
	for _, n := range balance {
		missed, spoilt = missed || n > 0, spoilt || n < 0
	}
	return missed, spoilt
}

func TestAtMostOneSnippetInFiftyIsMissedOrSpoilt(t *testing.T) {
	r := newRedactor(t)
	forms := map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"in JSON": func(text string) string { return inJSON(t, text) },
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			sensitive, harmless := corpus(t, "sensitive-"+*batch), corpus(t, "harmless-"+*batch)
			var missed, overdone, spoilt []string
			for _, snippet := range sensitive {
				output := r.Text(form(corpusMarks.Replace(snippet)))
				miss, spoil := judge(form(snippet), output)
				if miss {
					missed = append(missed, output)
				} else if spoil {
					overdone = append(overdone, output)
				}
			}
			for _, snippet := range harmless {
				if output := r.Text(form(snippet)); output != form(snippet) {
					spoilt = append(spoilt, output)
				}
			}
			assertRare(t, "sensitive snippets missed", missed, len(sensitive))
			assertRare(t, "sensitive snippets lost more than their secret", overdone, len(sensitive))
			assertRare(t, "harmless snippets spoilt", spoilt, len(harmless))
		})
	}
}

// The rates above would not notice the loss of one rule.
func TestEachRareFormatIsReadExactly(t *testing.T) {
	r := newRedactor(t)
	snippets := corpus(t, "must-*")
	require.NotEmpty(t, snippets)
	for _, snippet := range snippets {
		output := r.Text(corpusMarks.Replace(snippet))
		missed, spoilt := judge(snippet, output)
		assert.False(t, missed || spoilt, "%q became %q", snippet, output)
	}
}

func assertRare(t *testing.T, what string, faults []string, total int) {
	t.Helper()
	t.Logf("%d of %d %s", len(faults), total, what)
	for _, fault := range faults {
		t.Logf("  %q", fault)
	}
	if *batch == "*" {
		assert.GreaterOrEqual(t, total, 150)
	}
	assert.LessOrEqual(t, len(faults)*50, total, what)
}

func TestKeysThatLookLikeIDsAreFoundByTheirPlace(t *testing.T) {
	r := newRedactor(t)
	for text, want := range map[string]string{
		"Authorization: Splunk 3f8a1c72-9d4e-4b60-a5c1-7e20d9b6f843": "Authorization: Splunk [REDACTED:secret]",
		`{"routing_key": "e71c04b9d25a4f08c06b93ad7e1f5c28"}`:        `{"routing_key": "[REDACTED:api_key]"}`,
		"routing_key: orders.created":                                "routing_key: orders.created",
		"acme login 7c2e9f41ab06d835e1f7c4920b6a3d58f1e04c97":        "acme login [REDACTED:secret]",
	} {
		assert.Equal(t, want, r.Text(text))
	}
}

func TestAPlusAddressKeepsItsShape(t *testing.T) {
	r := newRedactor(t)
	assert.Equal(t, "[REDACTED:email]+[REDACTED:tag]@[REDACTED:domain] is refused", r.Text("ann+eu@example.com is refused"))
	assert.Equal(t, "?to=[REDACTED:email]%2B[REDACTED:tag]%40[REDACTED:domain]", r.Text("?to=ann%2Beu%40example.com"))
}

func TestSecretsLeavesContactDetails(t *testing.T) {
	const contacts = "Write to help@example.com or call +44 20 7946 0371, "
	assert.Equal(t, contacts+"with [REDACTED:api_key] and [REDACTED:card]",
		newRedactor(t).Secrets(contacts+"with "+stripeKey+" and "+visa))
}
