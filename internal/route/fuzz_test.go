package route

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// FuzzOwners reads stack traces and CODEOWNERS, since a panic would park the report.
func FuzzOwners(f *testing.F) {
	f.Add(`POST /v1/pay -> 500 {"error": "boom"}`, "* @core\npay/ @pay")
	f.Add("Traceback:\n  File \"/app/pay/charge.py\", line 3\n\tat a.b.Charge(Charge.java:7)", "**/*.py @py")
	f.Add(`C:\\app\\pay\\charge.py:12 \u002fpay`, "/docs/* a@b.example")
	f.Add("pay/charge.py:12", "* @core\n/ @root\n/")
	files := []string{"pay/charge.py", "a/b/Charge.java", "main.go"}
	f.Fuzz(func(t *testing.T, evidence, codeOwners string) {
		kind := domain.EvidenceTypes[len(evidence)%len(domain.EvidenceTypes)]
		report := domain.Submission{Evidence: []domain.Evidence{{Type: kind, Content: protocol.Storable(evidence)}}}
		repository := NewRepository(codeOwners, files)
		for _, file := range repository.framesIn(report) {
			assert.Contains(t, files, file)
			for _, owner := range repository.ownersOf(file) {
				assert.Contains(t, owner, "@")
			}
		}
	})
}
