package score_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/sharedtest"
)

// Every report in these files describes a real fault, so nearly all should be actionable.
func TestScoreOfAgentReports(t *testing.T) {
	paths, err := filepath.Glob("../../bench/eval/testdata/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, name := range []string{"agent-reports", "deskfinch", "cartplover", "mailwren"} {
		t.Run(name, func(t *testing.T) { checkScores(t, sharedtest.Path(t, name+".jsonl")) })
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkScores(t, path) })
	}
}

func checkScores(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var scores []float64
	for line := range strings.Lines(string(data)) {
		var row struct {
			Report       json.RawMessage
			GiveFeedback json.RawMessage `json:"give_feedback"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		sub, err := protocol.ParseFeedback(row.Report)
		if row.GiveFeedback != nil {
			sub, err = protocol.ParseToolFeedback(row.GiveFeedback)
		}
		require.NoError(t, err)
		plain := scoreOf(sub)
		scores = append(scores, plain)

		sub.Evidence = append(append(sub.Evidence, sub.Evidence...), domain.Evidence{Content: sub.Summary})
		sub.Summary = strings.Repeat(sub.Summary+" ", 3) + strings.Join(filler, " ")
		if sub.Tool != nil {
			sub.Tool.Actual += "\n" + strings.Join(filler, " ")
		}
		assert.LessOrEqual(t, scoreOf(sub), plain, sub.Title)
	}
	slices.Sort(scores)
	low, _ := slices.BinarySearch(scores, domain.ActionableScore)
	t.Logf("%d reports: %d below %.1f; 10th percentile %.2f, median %.2f, 90th percentile %.2f",
		len(scores), low, domain.ActionableScore, scores[len(scores)/10], scores[len(scores)/2], scores[len(scores)*9/10])
	assert.Less(t, low, len(scores)/20)
}
