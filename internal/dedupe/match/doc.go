// Package match decides whether two reports describe one fault. It does no I/O.
package match

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
)

const (
	// maxTerms bounds a profile. The weightiest terms are kept.
	maxTerms = 256
	// evidenceBytes is how much evidence is read, all pieces together.
	evidenceBytes = 6000
	// passageBytes is more than the local model reads.
	passageBytes = 1000
	maxStatuses  = 6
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
	// Fingerprint is the same for submissions that differ only in ids and in numbers that are not limits.
	Fingerprint string
	Profile     *Profile
	// Vague means that it says only that something failed: nothing beyond its operation and status.
	Vague bool
	// Embedding is the local model's reading of the Passage. While it is nil, words alone are compared.
	Embedding []byte

	sub domain.Submission
}

// Describe reads a submission. The gateway's record and the templates may be nil.
func Describe(sub domain.Submission, gw *domain.GatewayRecord, t *surface.Templates) *Doc {
	doc := &Doc{Operation: surface.Parse(sub.Surface, t), Status: cmp.Or(gw.Status(), surface.Status(sub)), sub: sub}
	r := readSubmission(sub, gw, doc.Status)
	p := &Profile{
		statuses: statusesOf(sub, doc.Status), implied: r.implied, settings: r.settings, wording: r.wording,
		operation: operationOf(doc.Operation.String()), api: apiOf(sub.Domain), foreign: r.foreign,
	}
	given := r.readGiven(doc.Operation, sub)
	for _, found := range r.weightiest() {
		_, found.given = given[found.hash]
		p.terms = append(p.terms, found.term)
	}
	doc.Profile, doc.Vague = p, p.isVague()
	sum := sha256.Sum256(fmt.Append(r.masked, p.operation, slices.Concat(p.api.host, p.api.product), doc.Status))
	doc.Fingerprint = hex.EncodeToString(sum[:16])
	return doc
}

var (
	// stockError is a 5xx status with the rest of its line, or the message of an error payload.
	stockError = regexp.MustCompile(`(HTTP\S* )?\b5[0-2]\d\b.*|"(message|msg|detail|title|description|error)": *"[^"]*"`)
	// address is a URL, or a method and a path, up to the query.
	address = regexp.MustCompile(`(https?://|\b(GET|POST|PUT|PATCH|DELETE) /)[^\s?]*`)
)

// Passage is the text that the local model reads. Its time goes by the word, so this leaves out what says nothing of
// the fault: ids, addresses, the status, a server's stock message and punctuation.
func (d *Doc) Passage() string {
	pieces := []string{d.sub.Title, d.sub.Summary, d.sub.Hypothesis}
	if tool := d.sub.Tool; tool != nil {
		pieces = []string{tool.Expected, tool.Actual}
	}
	for _, evidence := range d.sub.Evidence {
		if evidence.Type != domain.EvidenceScreenshot {
			text := excerpt(evidence.Content, passageBytes)
			if d.Status >= http.StatusInternalServerError && !d.Vague {
				text = stockError.ReplaceAllString(text, "")
			}
			pieces = append(pieces, text)
		}
	}
	text, status := strings.Join(pieces, " "), strconv.Itoa(cmp.Or(d.Status, -1))
	var words []string
	for tok := range tokens(address.ReplaceAllString(text[:min(len(text), passageBytes)], "")) {
		if !isNoise(tok.text) && tok.text != status {
			words = append(words, tok.text)
		}
	}
	return strings.Join(words, " ")
}

// isNoise spots keys and timestamps, and leaves amounts and codes such as 120,000 and SAVE20.
func isNoise(text string) bool {
	const longestAmount, longestCode = 4, 11
	if len(text) > maxTokenBytes || text == "REDACTED" {
		return true
	}
	if strings.Trim(text, "0123456789") == "" {
		return len(text) > longestAmount
	}
	return surface.IsID(text) && (len(text) > longestCode || strings.Contains(text, "_"))
}

func readSubmission(sub domain.Submission, gw *domain.GatewayRecord, status int) *reader {
	const usualTerms = 64
	r := &reader{
		status: strconv.Itoa(status), places: make(map[uint32]int, usualTerms), found: make([]foundTerm, 0, usualTerms),
	}
	if status == 0 {
		r.status = "no status"
	}
	if sub.Tool != nil {
		// Its title is Earshot's own, and what was expected of a tool is much the same whatever went wrong.
		sub.Title, sub.Summary, sub.Hypothesis = "", sub.Tool.Actual, sub.Tool.Expected
		r.imply(toolSymptoms[sub.Tool.Category])
	}
	r.serverError = status >= http.StatusInternalServerError
	r.foreign = isForeign(sub.Title + " " + sub.Summary + " " + sub.Hypothesis)
	if sub.Title == "" {
		r.headline = inSummary
	}
	r.read(sub.Title, inTitle)
	r.read(sub.Summary, inSummary)
	r.read(sub.Hypothesis, inHypothesis)
	if gw.Unanswered() {
		r.read(string(gw.Outcome), inTitle)
	}
	if gw != nil && gw.ErrorCode != "" {
		r.read(`"error_code": "`+gw.ErrorCode, inEvidence)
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

// isForeign reports whether prose lacks the small words of English, and is too long or too accented to do so by chance.
func isForeign(prose string) bool {
	const longEnough, rarestEnglish = 16, 16
	words, english, accented := 0, 0, false
	for tok := range tokens(prose) {
		words++
		// Most of the shorter ones are words of other languages too.
		if lower := strings.ToLower(tok.text); functionWords[lower] && len(lower) > 2 || shortEnglish[lower] {
			english++
		}
		accented = accented || strings.ContainsFunc(tok.text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) })
	}
	return english*rarestEnglish < words && (accented || english == 0 && words >= longEnough)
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

// readGiven returns the terms of the operation and the domain. The operation's become the submission's too, so that
// a search leads from a tool to its endpoint.
func (r *reader) readGiven(op surface.Operation, sub domain.Submission) map[uint32]int {
	given := &reader{places: map[uint32]int{}}
	for segment := range strings.SplitSeq(op.Path, "/") {
		if !surface.IsPlaceholder(segment) && !surface.IsBase(segment) {
			given.read(segment, inSurface)
		}
	}
	given.read(op.Name, inSurface)
	if op.Path == "" && !strings.Contains(sub.Surface, " ") {
		// Only the agent's own spelling shows where the words of listOrders part.
		given.read(sub.Surface, inSurface)
	}
	r.cursor = cursor{section: inSurface}
	for _, t := range given.found {
		r.mention(t.hash, min(t.kind, kindWord))
	}
	words, _ := domainWords(sub.Domain)
	given.read(op.Method+" "+op.Path+" "+strings.Join(words, " "), inSurface)
	return given.places
}

func statusesOf(sub domain.Submission, main int) []uint32 {
	if main == 0 {
		return nil
	}
	statuses := []uint32{uint32(main)}
	texts := []string{sub.Title, sub.Summary}
	if sub.Tool != nil {
		texts = []string{sub.Tool.Actual}
	}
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
