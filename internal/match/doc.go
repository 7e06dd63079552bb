// Package match decides whether two reports describe one fault. It does no I/O.
package match

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/surface"
)

// Doc is a submission as the matcher sees it.
type Doc struct {
	Operation surface.Operation
	// Status is the HTTP status that the submission is about, or 0.
	Status int
	// Fingerprint is the same for submissions that differ only in ids and numbers.
	Fingerprint string
}

// Describe reads a submission. The gateway's record and the templates may be nil.
func Describe(sub domain.Submission, gw *domain.GatewayRecord, t *surface.Templates) *Doc {
	doc := &Doc{Operation: surface.Parse(sub.Surface, t), Status: cmp.Or(gw.Status(), surface.Status(sub))}
	words := strings.Fields(sub.Title + " " + sub.Summary)
	for i, word := range words {
		if surface.IsID(word) {
			words[i] = "#"
		}
	}
	sum := sha256.Sum256(fmt.Append(nil, doc.Operation, doc.Status, strings.ToLower(strings.Join(words, " "))))
	doc.Fingerprint = hex.EncodeToString(sum[:16])
	return doc
}
