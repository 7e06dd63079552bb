// Package redact replaces secrets and personal data in text with placeholders such as [REDACTED:email].
//
// Detectors read a decoded view of the text and mark spans; the spans are then cut from the original, so that
// all else stays byte for byte. They are scanners, not regular expressions over the whole text, because Go's
// engine would cost more than all the rest of intake.
//
// Some things are known by their form: vendors' keys, cards, phone numbers, and in unnamed.go any long random word
// that is not called an id. The rest are known by a name, in three steps. names.go says what role an English name has,
// and stems.go any other. links.go, records.go and tables.go follow a structure from the name to its value, and
// nearby.go tries the words around it. value.go and personal.go judge whether a value is what the name promises. What
// only may be personal data is a suspect, and goes if other such data is near.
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
	kindAddress       kind = "address"
	kindAPIKey        kind = "api_key"
	kindAuthorization kind = "authorization"
	kindBankAccount   kind = "bank_account"
	kindBirthDate     kind = "birth_date"
	kindCard          kind = "card"
	kindCookie        kind = "cookie"
	kindCustom        kind = "custom"
	kindDomain        kind = "domain"
	kindEmail         kind = "email"
	kindJWT           kind = "jwt"
	kindName          kind = "name"
	kindNationalID    kind = "national_id"
	kindPassword      kind = "password"
	kindPhone         kind = "phone"
	kindPrivateKey    kind = "private_key"
	kindSecret        kind = "secret"
	kindTag           kind = "tag"
)

var (
	// contactKinds say how to reach someone, and personalKinds are all that tell of a person.
	contactKinds  = []kind{kindEmail, kindTag, kindDomain, kindPhone, kindName, kindAddress}
	personalKinds = slices.Concat(contactKinds, []kind{kindBirthDate, kindNationalID, kindBankAccount, kindCard})
	kinds         = slices.Concat(personalKinds, []kind{
		kindAPIKey, kindAuthorization, kindCookie, kindCustom, kindJWT, kindPassword, kindPrivateKey, kindSecret,
	})
)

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

// Text returns the text with its secrets and personal data replaced. JSON stays valid, and redacting the result
// changes nothing.
func (r *Redactor) Text(text string) string { return r.redact(text, nil) }

// Secrets is Text for what an operator writes to be read by others: it leaves e-mail addresses, phone numbers, names
// and streets, such as those of the team's own support desk.
func (r *Redactor) Secrets(text string) string { return r.redact(text, contactKinds) }

func (r *Redactor) redact(text string, kept []kind) string {
	for pass := 0; pass < maxPasses && text != ""; pass++ {
		s := scan{view: newView(text), kept: kept}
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
	kept  []kind
	found []span
	// encodings is how many layers of base64 the text was taken out of.
	encodings int
	// personal holds where personal data was found, and suspects what is such data if it stands near that.
	personal []int
	suspects []suspect
	// idNames holds where an id or an account is named, which is enough for a long number.
	idNames []int
	// tablesRead and listsRead are how far those have been read, so that none is read twice.
	tablesRead, listsRead int
	// looseNames may have a value anywhere near them.
	looseNames []field
}

// findSecrets leaves personal data alone inside base64, where it is most often the key that a cursor sorts by.
func (s *scan) findSecrets(own []*regexp.Regexp) {
	s.findPrivateKeys()
	s.findPasswordHashes()
	s.findTokens()
	if s.encodings == 0 {
		s.findCards()
	}
	s.findURLPasswords()
	s.findNamedValues()
	s.findNearby()
	s.findIdioms()
	if s.encodings == 0 {
		s.findEmails()
		s.findPersonalFormats()
		s.judgeSuspects()
	}
	s.findOwn(own)
	s.findEncoded(own)
	if s.encodings == 0 {
		s.findUnnamed()
		s.findEchoes()
	}
}

// findEchoes marks the other places where a password or key stands, since what gave it away need not be there too.
func (s *scan) findEchoes() {
	const most = 8 // Each costs a reading of the text.
	var sought []string
	for _, cut := range s.found {
		secret := s.raw[cut.start:cut.end]
		if s.offsets != nil && secret != "" {
			secret = s.text[max(s.index(cut.start), 0) : s.index(cut.end-1)+1]
		}
		if cut.kind != kindPassword && cut.kind != kindSecret || len(secret) < minSecret || len(secret) > maxKey ||
			len(sought) == most || slices.Contains(sought, secret) || isAllKnown(secret) {
			continue
		}
		sought = append(sought, secret)
		for at := range occurrences(s.text, secret) {
			if standsAlone(s.text, at-1, -1) && standsAlone(s.text, at+len(secret), 1) {
				s.mark(at, at+len(secret), cut.kind)
			}
		}
	}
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
	if secret == "" || strings.IndexByte(secret, redacted) >= 0 && !alnum.any(secret) || slices.Contains(s.kept, k) {
		return
	}
	if k == kindAddress {
		end += len(postalTown.FindString(s.ahead(end)))
	}
	if k == kindPhone || k == kindNationalID {
		end += len(numberTail.FindString(s.ahead(end)))
	}
	if slices.Contains(personalKinds, k) {
		s.personal = append(s.personal, start)
	}
	s.found = append(s.found, span{s.offset(start), s.endOffset(end), k, s.memberQuote(start, end)})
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
				s.mark(max(s.index(match[0]), 0), s.index(match[1]-1)+1, kindCustom)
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
		out.WriteString(s.raw[done:cut.start])
		out.WriteString(cut.quote + placeholderStart + string(cut.kind) + "]" + cut.quote)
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
