package domain

import (
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"strings"
	"time"
)

// Prefixes of Earshot's ids.
const (
	ReportPrefix      = "fb_"
	ObservationPrefix = "obs_"
	EvidencePrefix    = "ev_"
	ReceiptPrefix     = "rcpt_"
	ProblemPrefix     = "prb_"
	DigestPrefix      = "bul_" // Stored ids have it, from "bulletin".
	TokenPrefix       = "tok_"
)

const (
	idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	timeChars  = 9
	// Whoever holds a report or receipt id can act on it, so it carries 105 random bits.
	capabilityChars = 21
	nameChars       = 8
)

// NewID returns an id that sorts by time, which keeps index writes local and makes an id a page cursor.
func NewID(prefix string, at time.Time) string {
	n := nameChars
	if prefix == ReportPrefix || prefix == ObservationPrefix {
		n = capabilityChars
	}
	random := make([]byte, n)
	rand.Read(random)
	return spell(prefix, at, random)
}

// ProblemIDFor names the problem that a submission creates. It discloses nothing of the submission's id,
// and comes out the same when a restored database triages that submission again.
func ProblemIDFor(submissionID string, at time.Time) string {
	sum := sha256.Sum256([]byte(submissionID))
	return spell(ProblemPrefix, at, sum[:nameChars])
}

func spell(prefix string, at time.Time, tail []byte) string {
	for i, b := range tail {
		tail[i] = idAlphabet[b&31]
	}
	return FirstID(prefix, at) + string(tail)
}

// FirstID sorts before every id made at or after the given time, and after every earlier one.
func FirstID(prefix string, at time.Time) string {
	var stamp [timeChars]byte
	ms := min(max(at.UnixMilli(), 0), 1<<(5*timeChars)-1)
	for i := timeChars - 1; i >= 0; i-- {
		stamp[i] = idAlphabet[ms&31]
		ms >>= 5
	}
	return prefix + string(stamp[:])
}

// ReceiptID names the receipt of a report or observation. The two ids share their body because a
// receipt discloses its submission's id anyway, and intake is spared an index.
func ReceiptID(submissionID string) string {
	_, body, _ := strings.Cut(submissionID, "_")
	return ReceiptPrefix + body
}

// ReceiptSubjects returns the ids that a receipt's report or observation would have.
func ReceiptSubjects(receiptID string) (reportID, observationID string, ok bool) {
	body, ok := strings.CutPrefix(receiptID, ReceiptPrefix)
	return ReportPrefix + body, ObservationPrefix + body, ok && IsID(ReceiptPrefix, receiptID)
}

// WorkflowID names the workflow of a report, a problem, a digest, or a batch that begins with an observation.
func WorkflowID(id string) string {
	prefix, _, _ := strings.Cut(id, "_")
	return workflowKinds[prefix+"_"] + "/" + id
}

var workflowKinds = map[string]string{
	ReportPrefix: "report", ObservationPrefix: "observations", ProblemPrefix: "problem", DigestPrefix: "digest",
}

// IsID reports whether untrusted text has the form of an id, and so is safe to look up or log.
func IsID(prefix, text string) bool {
	body, ok := strings.CutPrefix(text, prefix)
	return ok && len(body) >= timeChars+nameChars && len(body) <= timeChars+capabilityChars &&
		strings.Trim(body, idAlphabet) == ""
}

// capability matches the ids that let their holder read a receipt or attach evidence.
var capability = regexp.MustCompile(`(?i)(fb|obs|rcpt)_[` + idAlphabet + `]{30}`)

// HideCapabilities takes the ids of reports, observations and receipts out of a text.
func HideCapabilities(text string) string { return capability.ReplaceAllString(text, "[id hidden]") }
