// Package redact replaces secrets and personal data in text with placeholders such as [REDACTED:email].
//
// Detectors read a decoded view of the text and mark spans; the spans are then cut from the original, so that
// all else stays byte for byte. They are scanners, not regular expressions over the whole text, because Go's
// engine would cost more than all the rest of intake.
package redact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// kind is the word in a placeholder.
type kind string

const (
	kindAPIKey        kind = "api_key"
	kindAuthorization kind = "authorization"
	kindCard          kind = "card"
	kindCookie        kind = "cookie"
	kindCustom        kind = "custom"
	kindEmail         kind = "email"
	kindJWT           kind = "jwt"
	kindPassword      kind = "password"
	kindPrivateKey    kind = "private_key"
	kindSecret        kind = "secret"
)

var kinds = []kind{
	kindAPIKey, kindAuthorization, kindCard, kindCookie, kindCustom, kindEmail, kindJWT, kindPassword, kindPrivateKey, kindSecret,
}

const placeholderStart = "[REDACTED:"

// maxPasses bounds the work for text in which each replacement uncovers another.
const maxPasses = 4

// Redactor applies the built-in rules and an owner's own patterns. It is safe for concurrent use.
type Redactor struct {
	patterns []string
	own      []*regexp.Regexp
}

var latest atomic.Pointer[Redactor]

// For returns the redactor for an owner's patterns. Asking again for the same ones costs nothing.
func For(patterns []string) (*Redactor, error) {
	if r := latest.Load(); r != nil && slices.Equal(r.patterns, patterns) {
		return r, nil
	}
	r := &Redactor{patterns: slices.Clone(patterns)}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("compile a redaction pattern: %w", err)
		}
		r.own = append(r.own, compiled)
	}
	latest.Store(r)
	return r, nil
}

// Text returns the text with its secrets replaced. JSON stays valid, and redacting the result changes nothing.
func (r *Redactor) Text(text string) string {
	for range maxPasses {
		s := scan{view: newView(text)}
		s.findSecrets(r.own)
		redacted := s.apply()
		if redacted == text {
			break
		}
		text = redacted
	}
	return text
}

// scan is one pass over one text.
type scan struct {
	view
	found []span
	// encodings is how many layers of base64 the text was taken out of.
	encodings int
}

// findSecrets leaves personal data alone inside base64, where it is most often the key that a cursor sorts by.
func (s *scan) findSecrets(own []*regexp.Regexp) {
	s.findPrivateKeys()
	s.findTokens()
	if s.encodings == 0 {
		s.findCards()
	}
	s.findURLPasswords()
	s.findNamedValues()
	s.findIdioms()
	if s.encodings == 0 {
		s.findEmails()
	}
	s.findOwn(own)
	s.findEncoded(own)
}

// span is a part of the raw text to replace.
type span struct {
	start, end int
	kind       kind
	// quote goes around the placeholder when it replaces a JSON number.
	quote string
}

// mark notes that a part of the view is a secret, unless nothing of it is left but placeholders.
func (s *scan) mark(start, end int, k kind) {
	secret := s.text[start:end]
	if secret == "" || strings.IndexByte(secret, redacted) >= 0 && !alnum.any(secret) {
		return
	}
	s.found = append(s.found, span{start: s.offset(start), end: s.offset(end), kind: k, quote: s.memberQuote(start, end)})
}

// findOwn tries the owner's patterns on both forms of the text, since either may be what the owner had in mind.
func (s *scan) findOwn(patterns []*regexp.Regexp) {
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringIndex(s.text, -1) {
			s.mark(match[0], match[1], kindCustom)
		}
		if s.offsets == nil {
			continue
		}
		for _, match := range pattern.FindAllStringIndex(s.raw, -1) {
			if match[0] < match[1] {
				s.mark(s.index(match[0]), s.index(match[1]-1)+1, kindCustom)
			}
		}
	}
}

func (s *scan) apply() string {
	if len(s.found) == 0 {
		return s.raw
	}
	var out strings.Builder
	out.Grow(len(s.raw))
	done := 0
	for _, cut := range merge(fitToJSON(s.raw, merge(s.found))) {
		for _, part := range []string{s.raw[done:cut.start], cut.quote, placeholderStart, string(cut.kind), "]", cut.quote} {
			out.WriteString(part)
		}
		done = cut.end
	}
	out.WriteString(s.raw[done:])
	return out.String()
}

// merge orders spans and joins those that overlap. Of two that start together, the first found names the kind.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}
