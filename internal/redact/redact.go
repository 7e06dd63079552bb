// Package redact replaces secrets and personal data in text with placeholders such as [REDACTED:email].
package redact

import (
	"fmt"
	"regexp"
)

var email = regexp.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}`)

// Redactor applies the built-in rules and an owner's own patterns. It is safe for concurrent use.
type Redactor struct {
	own []*regexp.Regexp
}

// For returns the redactor for an owner's patterns.
func For(patterns []string) (*Redactor, error) {
	r := &Redactor{}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("compile a redaction pattern: %w", err)
		}
		r.own = append(r.own, compiled)
	}
	return r, nil
}

// Text returns the text with its secrets replaced.
func (r *Redactor) Text(text string) string {
	for _, pattern := range r.own {
		text = pattern.ReplaceAllString(text, "[REDACTED:custom]")
	}
	return email.ReplaceAllString(text, "[REDACTED:email]")
}
