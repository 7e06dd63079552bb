package command

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/refusal"
)

// The limits on an operator's text, in characters.
const (
	MaxText = 2000
	maxName = 128
	// MaxTitle is what GitHub allows an issue.
	MaxTitle = 256
)

// normalise brings the arguments to their clean form. Operators' text reaches agents, Slack, GitHub and
// Temporal, so a secret pasted into it is removed like an agent's. A workaround with one is refused,
// since advice with a hole in it would mislead.
func (r *run) normalise() error {
	c := &r.cmd
	for _, name := range []*string{&c.ProblemID, &c.UndoID, &c.ReportID, &c.Into, &c.Workspace, &c.Role, (*string)(&c.Status), (*string)(&c.Resolution), (*string)(&c.Destination)} {
		*name = normaliseName(*name)
	}
	for _, field := range []struct {
		name  string
		text  *string
		limit int
	}{
		{"reason", &c.Reason, MaxText}, {"message", &c.Message, MaxText}, {"text", &c.Text, MaxText},
		{"version", &c.Version, maxName}, {"fixed_in", &c.FixedIn, maxName}, {"environment", &c.Environment, maxName},
		{"name", &c.Name, maxName}, {"source", &c.Source, MaxText}, {"assignee", &c.Assignee, maxName},
	} {
		text := normaliseText(*field.text)
		if utf8.RuneCountInString(text) > field.limit {
			return refusal.Invalid("%s: must be at most %d characters", field.name, field.limit)
		}
		if field.limit == maxName {
			text = strings.Join(strings.Fields(text), " ")
		}
		*field.text = text
	}
	redactor := r.cfg.Get().Redact.Redactor()
	c.Reason, c.FixedIn = redactor.Text(c.Reason), redactor.Text(c.FixedIn)
	// Any other command's version is a row of hashes, which is never stored and may happen to fit a pattern.
	if c.Action == AddRelease {
		c.Version = redactor.Text(c.Version)
	}
	// These are written for agents to act on, so the team's own address or phone number is meant to be there.
	c.Message = redactor.Secrets(c.Message)
	c.Assignee = redactor.Secrets(c.Assignee)
	if c.Action == Note {
		c.Text = redactor.Secrets(c.Text)
	}
	if c.Title != nil {
		title := strings.Join(strings.Fields(normaliseText(*c.Title)), " ")
		if utf8.RuneCountInString(title) > MaxTitle {
			return refusal.Invalid("title: must be at most %d characters", MaxTitle)
		}
		c.Title = new(redactor.Secrets(title))
	}
	if safe := redactor.Secrets(c.Text); safe != c.Text && c.Action != Note {
		return refusal.Invalid("text: holds what looks like a secret or personal data, and every agent can read a "+
			"workaround. Take it out, or write a placeholder such as <your key>. Redacted, it reads: %s", safe)
	}
	return r.normaliseTypes()
}

func (r *run) normaliseTypes() error {
	types := []domain.EvidenceType{}
	for _, name := range r.cmd.Types {
		kind, known := protocol.EvidenceType(name)
		if !known {
			return refusal.Invalid("types: each must be one of %v", domain.EvidenceTypes)
		}
		if !slices.Contains(types, kind) {
			types = append(types, kind)
		}
	}
	r.cmd.Types = types
	return nil
}

func normaliseName(name string) string { return strings.ToLower(normaliseText(name)) }

// normaliseText keeps line breaks and tabs, and no other control character.
func normaliseText(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
}
