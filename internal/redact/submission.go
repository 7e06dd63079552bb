package redact

import (
	"slices"

	"earshot/internal/domain"
)

// Submission returns a copy with every text field redacted.
func (r *Redactor) Submission(sub domain.Submission) domain.Submission {
	r.each(&sub.Agent.Vendor, &sub.Agent.Product, &sub.Agent.Version,
		&sub.Surface, &sub.Domain, &sub.Product, &sub.Title, &sub.Summary, &sub.Hypothesis)
	if sub.Tool != nil {
		tool := *sub.Tool
		r.each(&tool.Name, &tool.Expected, &tool.Actual)
		sub.Tool = &tool
	}
	sub.Evidence = r.Evidence(sub.Evidence)
	return sub
}

// Evidence returns a copy with each piece's content redacted.
func (r *Redactor) Evidence(evidence []domain.Evidence) []domain.Evidence {
	evidence = slices.Clone(evidence)
	for i := range evidence {
		r.each(&evidence[i].Content)
	}
	return evidence
}

func (r *Redactor) each(texts ...*string) {
	for _, text := range texts {
		*text = r.Text(*text)
	}
}
