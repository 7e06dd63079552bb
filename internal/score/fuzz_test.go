package score

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// FuzzEvidence runs everything that reads a report's words and evidence, since a panic or an unstorable result would park the report.
func FuzzEvidence(f *testing.F) {
	f.Add("POST /v1/pay", "Paying returns 500", "Expected 201, got 500.", `POST /v1/pay -> 500 {"error": "boom"}`)
	f.Add("list_orders", "Timed out", "1. Call it\n2. Wait 30 s", "Traceback:\n  File \"/app/pay/charge.py\", line 3\n\tat a.b.Charge(Charge.java:7)")
	f.Add("acme deploy", "401, not 403", "curl -H 'X: y' https://api.acme.example/v1/x", `C:\\app\\pay\\charge.py:12 \u002fpay`)
	f.Add("", "", "", "pay/charge.py:12")
	f.Fuzz(func(t *testing.T, where, title, summary, evidence string) {
		sub := domain.Submission{Surface: protocol.Storable(where), Title: protocol.Storable(title), Summary: protocol.Storable(summary), Category: domain.CategoryBug}
		sub.Evidence = []domain.Evidence{{Type: domain.EvidenceTypes[len(evidence)%len(domain.EvidenceTypes)], Content: protocol.Storable(evidence)}}

		assessment := Assess(sub, nil)
		assert.True(t, assessment.Score >= 0 && assessment.Score <= 1, "score %v", assessment.Score)
		_, err := json.Marshal(assessment)
		require.NoError(t, err)
		MissingEvidence(sub, assessment)
		assert.NotContains(t, Title("pay", sub.Title, sub.Summary), "\n")

		doc := match.Describe(sub, nil, nil)
		assert.Equal(t, protocol.Storable(doc.Operation.String()), doc.Operation.String())
		assert.False(t, strings.ContainsRune(doc.Fingerprint, 0))
		stored, err := match.Decode("", doc.Profile.Encode())
		require.NoError(t, err)
		assert.Equal(t, doc.Profile.Encode(), stored.Encode())
	})
}
