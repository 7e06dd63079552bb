// Package match decides whether two reports describe one fault. It does no I/O.
package match

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
)

const (
	// maxTerms bounds a profile. The weightiest terms are kept.
	maxTerms = 256
	// evidenceBytes is how much evidence is read, all pieces together.
	evidenceBytes = 6000
	maxStatuses   = 6
	// weightScale turns a weight into a byte.
	weightScale = 32
	// mentionExponent keeps one repeated word from deciding a match alone.
	mentionExponent = 0.75
)

// Doc is a submission as the matcher sees it.
type Doc struct {
	Operation surface.Operation
	// Status is the HTTP status that the submission is about, or 0.
	Status int
	// Fingerprint is the same for submissions that differ only in ids and numbers.
	Fingerprint string
	Profile     *Profile
	// Vague means that it says only that something failed: nothing beyond its operation and status.
	Vague bool

	// words spells the profile's terms, in their order.
	words []string
}

// Describe reads a submission. The gateway's record and the templates may be nil.
func Describe(sub domain.Submission, gw *domain.GatewayRecord, t *surface.Templates) *Doc {
	doc := &Doc{Operation: surface.Parse(sub.Surface, t), Status: cmp.Or(gw.Status(), surface.Status(sub))}
	if doc.Operation.Name == "" && sub.Tool != nil {
		doc.Operation.Name = surface.Parse(sub.Tool.Name, nil).Name
	}
	r := readSubmission(sub, gw, doc.Status)
	doc.Profile = &Profile{
		place: placeOf(doc.Operation, sub.Domain), statuses: statusesOf(sub, doc.Status), implied: r.implied, settings: r.settings,
		wording: r.wording,
	}
	given := givenTerms(doc.Operation, sub.Domain)
	kept := r.weightiest()
	doc.Profile.terms, doc.words = make([]term, 0, len(kept)), make([]string, 0, len(kept))
	for _, found := range kept {
		_, found.given = given[found.hash]
		doc.Profile.terms = append(doc.Profile.terms, found.term)
		doc.words = append(doc.words, found.word)
	}
	doc.Vague = doc.Profile.substance() == 0
	at := doc.Profile.place
	sum := sha256.Sum256(fmt.Append(r.masked, at.method, at.path, at.key(), slices.Concat(at.host, at.product), doc.Status))
	doc.Fingerprint = hex.EncodeToString(sum[:16])
	return doc
}

func readSubmission(sub domain.Submission, gw *domain.GatewayRecord, status int) *reader {
	// A report has about this many terms, and an observation far fewer.
	room := 128
	if sub.Title == "" {
		room = 48
	}
	r := &reader{status: strconv.Itoa(status), places: make(map[uint32]int, room), found: make([]foundTerm, 0, room)}
	if status == 0 {
		r.status = "no status"
	}
	r.read(sub.Title, inTitle)
	if sub.Tool != nil {
		// What was expected of a tool is much the same whatever went wrong, so it weighs least.
		sub.Summary, sub.Hypothesis = sub.Tool.Actual, sub.Tool.Expected
	}
	r.read(sub.Summary, inSummary)
	r.read(sub.Hypothesis, inHypothesis)
	if gw != nil && (gw.Outcome == domain.OutcomeTimeout || gw.Outcome == domain.OutcomeUnreachable) {
		r.read(string(gw.Outcome), inTitle)
	}
	for _, evidence := range sub.Evidence {
		if evidence.Type != domain.EvidenceScreenshot {
			r.read(excerpt(evidence.Content, evidenceBytes/len(sub.Evidence)), inEvidence)
		}
	}
	if _, query, ok := strings.Cut(sub.Surface, "?"); ok {
		r.read(query, inSurface)
	}
	return r
}

func (r *reader) weightiest() []foundTerm {
	for i := range r.found {
		t := &r.found[i]
		t.weight = uint8(min(math.MaxUint8, weightScale*math.Pow(math.Log2(1+float64(t.mentions)), mentionExponent)))
	}
	if len(r.found) > maxTerms {
		slices.SortStableFunc(r.found, func(a, b foundTerm) int { return cmp.Compare(b.worth(), a.worth()) })
		r.found = r.found[:maxTerms]
	}
	slices.SortFunc(r.found, func(a, b foundTerm) int { return cmp.Compare(a.hash, b.hash) })
	return r.found
}

func givenTerms(op surface.Operation, domain string) map[uint32]int {
	r := &reader{places: map[uint32]int{}}
	for segment := range strings.SplitSeq(op.Path, "/") {
		if !surface.IsPlaceholder(segment) {
			r.read(segment, inSurface)
		}
	}
	words, _ := domainWords(domain)
	r.read(op.Name+" "+strings.Join(words, " "), inSurface)
	return r.places
}

func statusesOf(sub domain.Submission, main int) []uint32 {
	if main == 0 {
		return nil
	}
	statuses := []uint32{uint32(main)}
	texts := []string{sub.Title, sub.Summary}
	for _, evidence := range sub.Evidence {
		texts = append(texts, evidence.Content)
	}
	for _, text := range texts {
		for _, status := range surface.Statuses(text) {
			if len(statuses) < maxStatuses && !slices.Contains(statuses, uint32(status)) {
				statuses = append(statuses, uint32(status))
			}
		}
	}
	return statuses
}
